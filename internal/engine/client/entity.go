package client

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// entity is a client's record of an entity.
type entity struct {
	core.Entity
	// prediction is set while the client predicts the entity.
	prediction *prediction
	// extras is nil for most entities. [entity.has] reads it, and [entity.keep] writes it.
	extras *extras
	baselines
	// wasControlled says whether the client controlled the Transform when the last sample came.
	wasControlled bool
	// apart is set once it is in the client's list of that name.
	apart bool
	// wasShown is set once the game has seen the entity at the time of the view.
	wasShown bool
	// fromRider is set for a predicted spawn that an attached entity has made.
	fromRider bool
	// unannounced is set until its spawn callbacks run.
	unannounced bool
	// dismissed is set when the engine despawns the entity, and not the game.
	dismissed bool
}

// extras is what a client keeps for only a few entities.
type extras struct {
	// overrides has a record for each value that this client writes or has assumed.
	overrides []*override
	// exact is the last exact state that the server has sent, or nil.
	exact *core.Exact
	// series has the history of each number that its items have lately had.
	series []*series
	// blends has a series for each component that the game interpolates.
	blends []blend
	// easing is set once the entity has been drawn while the client controlled it.
	easing *easing
	// streamedAt is the last commit that had a streamed record for it.
	streamedAt components.Tick
	// calledAt is the last step in which a reliable call on the entity left.
	calledAt components.Tick
}

var noExtras extras

// has returns the entity's extras, which must not be written.
func (e *entity) has() *extras { return cmp.Or(e.extras, &noExtras) }

// keep returns the entity's extras, to be written.
func (e *entity) keep() *extras {
	if e.extras == nil {
		e.extras = &extras{}
	}
	return e.extras
}

// override is a client's record of a value that it may show differently from the server's.
type override struct {
	value *core.Value
	// written is the client's last write in the present period of writing, or nil.
	written []byte
	// assumed counts the unconfirmed calls that have set the value ahead of the server, and
	// frozen those that have given up writing it.
	assumed, frozen int
}

// record returns the client's record of a live entity.
func (c *Client) record(e *core.Entity) *entity { return c.slots.All[e.Slot] }

// override returns the record for a value, which it starts if need be.
func (e *entity) override(v *core.Value) *override {
	o := e.findOverride(v)
	if o == nil {
		o = &override{value: v}
		e.keep().overrides = append(e.keep().overrides, o)
	}
	return o
}

func (e *entity) findOverride(v *core.Value) *override {
	for _, o := range e.has().overrides {
		if o.value == v {
			return o
		}
	}
	return nil
}

// assumed reports whether the client has set a value ahead of the server.
func (e *entity) assumed(v *core.Value) bool {
	o := e.findOverride(v)
	return o != nil && o.assumed > 0
}

func (e *entity) addValue(c *registry.Component) *core.Value {
	v := new(core.Value)
	v.Init(c, c.Neutral)
	e.Insert(v)
	return v
}

func (e *entity) removeValue(v *core.Value) {
	e.Remove(v)
	if x := e.extras; x != nil {
		x.overrides = slices.DeleteFunc(x.overrides, func(o *override) bool { return o.value == v })
	}
}

// locallyControlled reports whether the game sees the client's own value of a component and not
// the server's: because the client writes it, predicts it, or has assumed it.
func (c *Client) locallyControlled(e *entity, v *core.Value) bool {
	return c.mayControl(e) && c.controls(e, v)
}

// controlsTransform is locallyControlled for the Transform.
func (c *Client) controlsTransform(e *entity) bool {
	return c.mayControl(e) && c.controls(e, e.Values[0])
}

// mayControl is false for most entities, which are others', without a look at any value.
func (c *Client) mayControl(e *entity) bool {
	return e.Owner == c.Self || e.Holder != 0 || e.has().overrides != nil
}

func (c *Client) controls(e *entity, v *core.Value) bool {
	return e.assumed(v) || e.Writer(v) == c.id || e.predicts(v.Component)
}

func (e *entity) predicts(c *registry.Component) bool {
	return e.prediction != nil && e.Kind.IsPredicted(c)
}

// refresh shows the game the server's value, unless the client controls it.
func (c *Client) refresh(e *entity, v *core.Value) {
	if !c.locallyControlled(e, v) {
		c.load(e, v, v.Codec, v.Bytes())
	}
}

// load gives the game a value in the encoding of some codec.
func (c *Client) load(e *entity, v *core.Value, from *codec.Codec, b []byte) {
	c.LoadAs(&e.Entity, v, from, b)
	if e.Rig != nil {
		c.Relink(&e.Entity)
	}
}

func (c *Client) watchWorld() {
	c.World.OnDespawn(c.despawning)
	for _, component := range c.Registry.Components[1:] {
		// A component that the game adds for itself has no value here, and is left alone.
		component.Storage.Watch(c.World, func(handle ecs.Entity, game unsafe.Pointer) {
			if e := c.Entity(handle); e != nil && e.Value(component) != nil {
				e.Value(component).Game = game
			}
		})
	}
}

func (c *Client) despawn(e *core.Entity, why core.DespawnReason) {
	if !e.Dead && why != core.Withdrawn {
		c.endPrediction(c.record(e)) // the callbacks are promised the final state
	}
	if !e.Dead {
		c.record(e).dismissed = true
		c.Despawn(e, why)
	}
}

func (c *Client) despawning(handle ecs.Entity) {
	e := c.Entity(handle)
	if e == nil {
		return
	}
	if !c.record(e).dismissed {
		c.Fault("Despawning a "+e.Kind.Name, fmt.Errorf("entity %d is now missing from this client's replica: only the server despawns, so ask it with a call", e.ID))
	}
	c.NotifyDespawn(e)
	c.Retire(e)
	c.apartDied = c.apartDied || c.record(e).apart
	c.moves.history.forget(&c.record(e).baselines)
	c.slots.Free(e.Slot)
}

// clearReplica despawns every entity, and ends what waited on them.
func (c *Client) clearReplica(why func(*core.Entity) core.DespawnReason) {
	c.showNewest()
	c.withdrawAll()
	for _, e := range c.Entities() {
		c.despawn(e, why(e))
	}
	c.runCallbacks(0)
}
