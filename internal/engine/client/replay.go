package client

import (
	"cmp"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// restart takes the server's state as an entity's at the end of a tick, and runs the later ticks up to another.
func (c *Client) restart(e *entity, tick, upTo components.Tick) {
	assumed := c.saveAssumed(e)
	acted := e.prediction.at(tick)
	for _, b := range e.Inputs {
		if x := e.currentExact(); x != nil {
			b.Acted = actedOn(x.Running, b.Input)
		} else if acted != nil {
			b.Acted = actedOn(acted.Acted, b.Input)
		}
	}
	c.rewind(e)
	c.remember(e, tick)
	c.replay(e, tick, upTo)
	for _, kept := range assumed {
		c.load(e, kept.value, kept.codec, kept.bytes)
	}
}

// replay runs again an entity's ticks after one, and up to another.
func (c *Client) replay(e *entity, after, upTo components.Tick) {
	wasReplaying := c.replaying()
	c.Outbox.Muted = true
	c.doubtSpawns(e)
	oldest := upTo - min(upTo, components.Tick(timeline.History(c.World.TickRate())-1))
	for tick := max(after, oldest) + 1; tick <= upTo && !e.Dead; tick++ {
		c.simulate(e, tick, upTo)
	}
	c.Outbox.Muted = wasReplaying
}

// rewind gives an entity the predicted components that the server has, with the server's values.
// It leaves out what the game has assumed, unless a prediction goes on from here.
func (c *Client) rewind(e *entity) {
	exact := e.currentExact()
	for i, component := range e.Kind.Predicts {
		switch v := e.Value(component); {
		case e.Dead:
		case v == nil:
			component.Storage.Remove(c.World, e.Handle)
		case e.prediction == nil && e.assumed(v):
		case e.prediction != nil && exact != nil && component.Exact != nil:
			c.load(e, v, component.Exact, exact.Part(i))
		default:
			c.load(e, v, v.Codec, v.Bytes())
		}
	}
}

// savedValue is a game's component, to be loaded again.
type savedValue struct {
	value *core.Value
	codec *codec.Codec
	bytes []byte
}

// saveAssumed returns the predicted components that the game has set ahead of the server.
func (c *Client) saveAssumed(e *entity) (saved []savedValue) {
	for _, o := range e.has().overrides {
		if v := o.value; o.assumed > 0 && v.Game != nil && e.predicts(v.Component) {
			exact := cmp.Or(v.Exact, v.Codec)
			if b, err := exact.Append(nil, v.Game); err == nil {
				saved = append(saved, savedValue{v, exact, b})
			}
		}
	}
	return saved
}
