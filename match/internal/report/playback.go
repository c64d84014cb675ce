package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/match/replay"
)

// These bound a page, and the memory of the browser that shows it, however long or large the match.
const (
	// Past maxFrames, or maxPlayback bytes of JSON, the playback takes only every few ticks.
	maxFrames, maxPlayback = 5400, 24 << 20
	// A frame leaves out the entities with the highest NetIDs, and its latest effects.
	maxEntities, maxEffects = 2000, 64
	// A value of more encoded bytes, or of more JSON, is shown by its size.
	maxValue, maxValueJSON = 1 << 10, 4 << 10
	// Further levels that cannot be drawn are not named.
	maxMissingLevels = 8
)

var errTooMuch = errors.New("a single tick's entities hold too much to show in a page")

// playback is the frames that the page's script plays.
type playback struct {
	Manifest json.RawMessage              `json:"manifest"`
	TickRate int                          `json:"tickRate"`
	Names    map[components.PeerID]string `json:"names"`
	Frames   []json.RawMessage            `json:"frames"`
	// Plans has the levels that can be drawn, by their hashes.
	Plans map[string]*floorplan.Plan `json:"plans"`

	// kinds is all that the game declared, and seen names those that are in the frames.
	kinds  []manifest.Kind
	seen   map[string]bool
	stride int
	// truncated is set if some entities were left out.
	truncated bool
}

// frame is what changed since the previous frame.
type frame struct {
	Tick    components.Tick    `json:"tick"`
	Set     []json.RawMessage  `json:"set,omitempty"`
	Gone    []components.NetID `json:"gone,omitempty"`
	Effects []effect           `json:"effects,omitempty"`
}

// entityDelta has an entity's components that changed, with null for one that was removed.
type entityDelta struct {
	ID         components.NetID        `json:"id"`
	Kind       string                  `json:"kind"`
	Owner      json.RawMessage         `json:"owner"`
	Components map[string]boundedValue `json:"components"`
}

// effect is a call that holds a point or, with no method, an entity's destruction.
type effect struct {
	Tick   components.Tick `json:"tick"`
	Method string          `json:"method,omitempty"`
	Args   boundedValue    `json:"args"`
	Entity *entityDelta    `json:"entity,omitempty"`
}

type boundedValue struct{ replay.Value }

func (v boundedValue) MarshalJSON() ([]byte, error) {
	if v.Size() <= maxValue {
		if text, err := v.Value.MarshalJSON(); err == nil && len(text) <= maxValueJSON {
			return text, nil
		}
	}
	return json.Marshal(byteSize(float64(v.Size())) + ", too large to show")
}

// sampler makes one playback, from every stride-th tick of a recording.
type sampler struct {
	*playback
	reader *replay.Reader
	// hasPoint names the methods whose arguments hold a point.
	hasPoint map[string]bool
	before   map[components.NetID]*replay.Entity
	effects  []effect
	size     int
}

// samplePlayback tries a longer stride each time, until the playback fits maxPlayback.
func (s *Survey) samplePlayback() (*playback, error) {
	header := s.reader.Header
	m, err := manifest.Parse(header.Manifest)
	if err != nil {
		return nil, err
	}
	hasPoint := map[string]bool{}
	for _, method := range m.Methods {
		hasPoint[method.Name] = holdsPoint(method.Args)
	}
	ticks := int(s.last-s.first) + 1
	for stride := (ticks + maxFrames - 1) / maxFrames; ; {
		f := &playback{Manifest: header.Manifest, TickRate: header.TickRate, Names: s.names, Frames: []json.RawMessage{}, stride: stride}
		f.kinds, f.seen = m.Kinds, map[string]bool{}
		c := sampler{playback: f, reader: s.reader, hasPoint: hasPoint}
		if s.last == 0 {
			return f, nil
		}
		if err := c.run(s.first, s.last); err != nil || c.size <= maxPlayback {
			return f, err
		}
		if stride >= ticks {
			return nil, errTooMuch
		}
		reached := int(s.reader.Tick().Number-s.first) + 1
		stride = min(ticks, stride*(ticks/reached+1))
	}
}

// addPlans takes the plans of the levels that are in the frames, and returns the kinds whose levels this build lacks.
func (f *playback) addPlans(levels floorplan.Levels) (missing []manifest.Kind) {
	f.Plans = map[string]*floorplan.Plan{}
	for _, kind := range f.kinds {
		if kind.Level == "" || !f.seen[kind.Name] {
			continue
		}
		if plan, has := levels[kind.Level]; has {
			f.Plans[kind.Level] = plan()
		} else if len(missing) < maxMissingLevels {
			missing = append(missing, manifest.Kind{Name: clip(kind.Name), Level: clip(kind.Level)})
		}
	}
	return missing
}

func holdsPoint(t *codec.Type) bool {
	return t.Kind == codec.Vec3 && !t.Unit || slices.ContainsFunc(t.Fields, func(f codec.Field) bool { return holdsPoint(f.Type) })
}

// run stops early if the playback grows too large.
func (c *sampler) run(first, last components.Tick) error {
	if err := c.reader.SeekTick(first); err != nil {
		return err
	}
	for {
		t := c.reader.Tick()
		c.noteEffects(t)
		if int(t.Number-first)%c.stride == 0 || t.Number == last {
			if err := c.takeFrame(t.Number); err != nil {
				return err
			}
		}
		if t.Number == last || c.size > maxPlayback || !c.reader.Next() {
			return c.reader.Err()
		}
	}
}

func (c *sampler) noteEffects(t replay.Tick) {
	for _, e := range t.Destroyed {
		if len(c.effects) < maxEffects {
			c.effects = append(c.effects, effect{Tick: t.Number, Entity: transformOnly(e)})
		}
	}
	for call := range t.Calls() {
		if len(c.effects) < maxEffects && c.hasPoint[call.Method] && !call.Reply {
			c.effects = append(c.effects, effect{t.Number, call.Method, boundedValue{call.Args}, transformOnly(c.reader.Entity(call.Entity))})
		}
	}
}

func (c *sampler) takeFrame(tick components.Tick) error {
	f, entities := frame{Tick: tick, Effects: c.effects}, c.reader.Entities()
	c.truncated = c.truncated || len(entities) > maxEntities
	now, size := map[components.NetID]*replay.Entity{}, 0
	for _, e := range entities[:min(len(entities), maxEntities)] {
		now[e.ID] = e
		if c.before[e.ID] != e {
			c.seen[e.Kind] = true
			text, err := json.Marshal(changed(c.before[e.ID], e))
			f.Set, size = append(f.Set, text), size+len(text)
			if err != nil || size > maxPlayback {
				return cmp.Or(err, errTooMuch)
			}
		}
		delete(c.before, e.ID)
	}
	f.Gone = slices.Sorted(maps.Keys(c.before))
	text, err := json.Marshal(f)
	c.Frames, c.before, c.effects, c.size = append(c.Frames, text), now, nil, c.size+len(text)
	return err
}

func newEntityDelta(e *replay.Entity) entityDelta {
	a := entityDelta{ID: e.ID, Kind: e.Kind, Owner: []byte(`"nobody"`), Components: map[string]boundedValue{}}
	if peer, ok := e.Owner.Peer(); ok {
		a.Owner = strconv.AppendUint(nil, uint64(peer), 10)
	} else if e.Owner == components.Server() {
		a.Owner = []byte(`"server"`)
	}
	return a
}

// transformOnly returns an entity with only its Transform.
func transformOnly(e *replay.Entity) *entityDelta {
	if e == nil {
		return nil
	}
	a, transform := newEntityDelta(e), e.Components()[0]
	a.Components[transform.Name()] = boundedValue{transform}
	return &a
}

func changed(was, now *replay.Entity) entityDelta {
	a, old := newEntityDelta(now), map[string]replay.Value{}
	if was != nil {
		for _, v := range was.Components() {
			old[v.Name()], a.Components[v.Name()] = v, boundedValue{}
		}
	}
	for _, v := range now.Components() {
		a.Components[v.Name()] = boundedValue{v}
		if v.Equal(old[v.Name()]) {
			delete(a.Components, v.Name())
		}
	}
	return a
}
