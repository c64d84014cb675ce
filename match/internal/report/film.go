package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/match/replay"
)

// These bound a page, and the memory of the browser that shows it, however long or large the match.
const (
	// Past maxFrames, or maxFilm bytes of JSON, the film takes only every few ticks.
	maxFrames, maxFilm = 5400, 24 << 20
	// A frame leaves out the entities with the highest NetIDs, and its latest effects.
	maxEntities, maxEffects = 2000, 64
	// A value of more encoded bytes, or of more JSON, is shown by its size.
	maxValue, maxValueJSON = 1 << 10, 4 << 10
)

var errTooMuch = errors.New("a single tick's entities hold too much to show in a page")

// film is the data of the page's player.
type film struct {
	Manifest json.RawMessage              `json:"manifest"`
	TickRate int                          `json:"tickRate"`
	Names    map[components.PeerID]string `json:"names"`
	Frames   []json.RawMessage            `json:"frames"`

	stride int
	// crowded is set if some entities were left out.
	crowded bool
}

// frame is what changed since the one before.
type frame struct {
	Tick    components.Tick    `json:"tick"`
	Set     []json.RawMessage  `json:"set,omitempty"`
	Gone    []components.NetID `json:"gone,omitempty"`
	Effects []effect           `json:"effects,omitempty"`
}

// actor has the components that changed, with null for one that was removed.
type actor struct {
	ID         components.NetID `json:"id"`
	Kind       string           `json:"kind"`
	Owner      json.RawMessage  `json:"owner"`
	Components map[string]shown `json:"components"`
}

// effect is a call that holds a point or, with no method, an entity's destruction.
type effect struct {
	Tick   components.Tick `json:"tick"`
	Method string          `json:"method,omitempty"`
	Args   shown           `json:"args"`
	Entity *actor          `json:"entity,omitempty"`
}

type shown struct{ replay.Value }

func (v shown) MarshalJSON() ([]byte, error) {
	if v.Size() <= maxValue {
		if text, err := v.Value.MarshalJSON(); err == nil && len(text) <= maxValueJSON {
			return text, nil
		}
	}
	return json.Marshal(byteSize(float64(v.Size())) + ", too large to show")
}

// camera takes one film.
type camera struct {
	*film
	reader *replay.Reader
	// aimed names the methods whose arguments hold a point.
	aimed   map[string]bool
	before  map[components.NetID]*replay.Entity
	effects []effect
	size    int
}

// shoot takes a thinner film each time, until one fits.
func (s *Survey) shoot() (*film, error) {
	header := s.reader.Header
	m, err := manifest.Parse(header.Manifest)
	if err != nil {
		return nil, err
	}
	aimed := map[string]bool{}
	for _, method := range m.Methods {
		aimed[method.Name] = holdsPoint(method.Args)
	}
	ticks := int(s.last-s.first) + 1
	for stride := (ticks + maxFrames - 1) / maxFrames; ; {
		f := &film{Manifest: header.Manifest, TickRate: header.TickRate, Names: s.names, Frames: []json.RawMessage{}, stride: stride}
		c := camera{film: f, reader: s.reader, aimed: aimed}
		if s.last == 0 {
			return f, nil
		}
		if err := c.run(s.first, s.last); err != nil || c.size <= maxFilm {
			return f, err
		}
		if stride >= ticks {
			return nil, errTooMuch
		}
		reached := int(s.reader.Tick().Number-s.first) + 1
		stride = min(ticks, stride*(ticks/reached+1))
	}
}

func holdsPoint(t *codec.Type) bool {
	return t.Kind == codec.Vec3 && !t.Unit || slices.ContainsFunc(t.Fields, func(f codec.Field) bool { return holdsPoint(f.Type) })
}

// run stops early if the film grows too large.
func (c *camera) run(first, last components.Tick) error {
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
		if t.Number == last || c.size > maxFilm || !c.reader.Next() {
			return c.reader.Err()
		}
	}
}

func (c *camera) noteEffects(t replay.Tick) {
	for _, e := range t.Destroyed {
		if len(c.effects) < maxEffects {
			c.effects = append(c.effects, effect{Tick: t.Number, Entity: placed(e)})
		}
	}
	for call := range t.Calls() {
		if len(c.effects) < maxEffects && c.aimed[call.Method] && !call.Reply {
			c.effects = append(c.effects, effect{t.Number, call.Method, shown{call.Args}, placed(c.reader.Entity(call.Entity))})
		}
	}
}

func (c *camera) takeFrame(tick components.Tick) error {
	f, entities := frame{Tick: tick, Effects: c.effects}, c.reader.Entities()
	c.crowded = c.crowded || len(entities) > maxEntities
	now, size := map[components.NetID]*replay.Entity{}, 0
	for _, e := range entities[:min(len(entities), maxEntities)] {
		now[e.ID] = e
		if c.before[e.ID] != e {
			text, err := json.Marshal(changed(c.before[e.ID], e))
			f.Set, size = append(f.Set, text), size+len(text)
			if err != nil || size > maxFilm {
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

func newActor(e *replay.Entity) actor {
	a := actor{ID: e.ID, Kind: e.Kind, Owner: []byte(`"nobody"`), Components: map[string]shown{}}
	if peer, ok := e.Owner.Peer(); ok {
		a.Owner = strconv.AppendUint(nil, uint64(peer), 10)
	} else if e.Owner == components.Server() {
		a.Owner = []byte(`"server"`)
	}
	return a
}

// placed returns an entity with only its Transform.
func placed(e *replay.Entity) *actor {
	if e == nil {
		return nil
	}
	a, transform := newActor(e), e.Components()[0]
	a.Components[transform.Name()] = shown{transform}
	return &a
}

func changed(was, now *replay.Entity) actor {
	a, old := newActor(now), map[string]replay.Value{}
	if was != nil {
		for _, v := range was.Components() {
			old[v.Name()], a.Components[v.Name()] = v, shown{}
		}
	}
	for _, v := range now.Components() {
		a.Components[v.Name()] = shown{v}
		if v.Equal(old[v.Name()]) {
			delete(a.Components, v.Name())
		}
	}
	return a
}
