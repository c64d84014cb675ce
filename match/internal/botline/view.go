// Package botline is the line protocol of bots in other languages: it writes what a client sees as
// JSON, and acts on the answers. docs/bots.md describes the lines.
package botline

import (
	"encoding/json"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

const (
	// Version changes when a bot that ignores unknown fields would break.
	Version = 1
	// maxBacklog bounds the JSON of the calls that wait for a slow bot's next line. More is an error.
	maxBacklog = 16 << 20
)

type hello struct {
	Protocol int               `json:"protocol"`
	Peer     components.PeerID `json:"peer"`
	// Seed has 32 bits, which every language's JSON keeps.
	Seed     uint32          `json:"seed"`
	TickRate int             `json:"tick_rate"`
	Settings json.RawMessage `json:"settings"`
	Manifest json.RawMessage `json:"manifest"`
}

type view struct {
	Tick     components.Tick   `json:"tick"`
	Scene    string            `json:"scene"`
	Entities []entity          `json:"entities"`
	Calls    []json.RawMessage `json:"calls"`
}

type entity struct {
	ID         components.NetID           `json:"id"`
	Kind       string                     `json:"kind"`
	Owner      json.RawMessage            `json:"owner"`
	Transform  json.RawMessage            `json:"transform"`
	Components map[string]json.RawMessage `json:"components"`
}

type received struct {
	Name   string            `json:"name"`
	Entity components.NetID  `json:"entity"`
	From   components.PeerID `json:"from"`
	Tick   components.Tick   `json:"tick"`
	Args   json.RawMessage   `json:"args"`
}

// Talk is one client's side of the conversation.
type Talk struct {
	world inspect.World
	// side is for acting on the answers.
	side *engine.Side
	// calls is those received since the last view, and backlog their size.
	calls   []json.RawMessage
	backlog int
	// shown is the tick of the last view.
	shown components.Tick
}

// New starts noting the calls that a client's world receives. The game's handlers run as before.
func New(w *ecs.World) *Talk {
	t := &Talk{world: inspect.Of(w), side: engine.Of(w), calls: []json.RawMessage{}}
	t.world.Observe(inspect.Observer{OnCall: t.note})
	return t
}

func (t *Talk) note(c inspect.Call) {
	call := received{Name: c.Method.Name, Entity: c.Entity, From: c.From, Tick: c.Tick, Args: toJSON(c.Method.Args, c.Args)}
	if text, err := json.Marshal(call); err == nil && call.Args != nil && t.backlog <= maxBacklog {
		t.calls, t.backlog = append(t.calls, text), t.backlog+len(text)
	}
}

// Hello returns the first line.
func (t *Talk) Hello() ([]byte, error) {
	w, game := t.side.World, t.world.Registry()
	h := hello{
		Protocol: Version, Peer: t.side.Client.ID(), Seed: w.Rand().Uint32(), TickRate: w.TickRate(),
		Settings: json.RawMessage("{}"), Manifest: game.ManifestJSON,
	}
	if settings := game.Settings; settings != nil {
		h.Settings = toJSON(settings.Codec, t.world.Settings())
	}
	return line(h)
}

// View returns this tick's line.
func (t *Talk) View() ([]byte, error) {
	if t.backlog > maxBacklog {
		return nil, fmt.Errorf("more than %d MiB of calls were waiting for it", maxBacklog>>20)
	}
	v := view{Tick: t.side.World.Tick(), Scene: t.world.Scene(), Entities: []entity{}, Calls: t.calls}
	for e := range t.world.Entities() {
		v.Entities = append(v.Entities, t.describe(e))
	}
	t.calls, t.backlog, t.shown = t.calls[:0], 0, v.Tick
	return line(v)
}

// describe shows what a Go bot would find in its world: predicted and interpolated values.
func (t *Talk) describe(e inspect.Entity) entity {
	d := entity{ID: e.ID(), Kind: e.Kind().Name, Owner: ownerJSON(e.Owner()), Components: map[string]json.RawMessage{}}
	for i := range e.Len() {
		v := e.Value(i)
		if c := v.Component(); c.IsTransform() {
			d.Transform = toJSON(c.Codec, v.Shown())
		} else if c != t.world.Registry().Builtin.Teleports {
			d.Components[c.Name] = toJSON(c.Codec, v.Shown())
		}
	}
	return d
}

func ownerJSON(o components.Owner) json.RawMessage {
	switch peer, _ := o.Peer(); o {
	case components.Nobody():
		return json.RawMessage(`"nobody"`)
	case components.Server():
		return json.RawMessage(`"server"`)
	default:
		return fmt.Append(nil, uint64(peer))
	}
}

// toJSON returns nil for bytes that are not one value.
func toJSON(c *codec.Codec, encoded []byte) json.RawMessage {
	text, rest, err := c.Type().AppendJSON(nil, encoded)
	if err != nil || len(rest) > 0 {
		return nil
	}
	return text
}

func line[T hello | view](message T) ([]byte, error) {
	text, err := json.Marshal(message)
	return append(text, '\n'), err
}
