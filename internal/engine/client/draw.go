package client

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

const (
	// easingSeconds is the time in which what is left of a jump shrinks to a third.
	easingSeconds = 0.06
	// maxEased is the longest jump that is eased. A longer one is drawn at once, as a teleport is.
	maxEased = 10
)

// drawing is the state of a client whose game draws between steps. Other clients keep none of it.
type drawing struct {
	draws bool
	// fraction is how far after the last step the game last drew.
	fraction float32
	// calledAtView is what the game was drawing when it made calls before this step, or 0.
	calledAtView timeline.Time
	// eased lists the entities that have an easing and were drawn or controlled before this step.
	eased []*entity
}

// easing is how an entity that the client controls is drawn between two steps.
type easing struct {
	// from is the placement before the ticks of the step fromStep.
	from     core.Placement
	fromStep components.Tick
	// last is where the entity would have been drawn at the start of the step lastStep, and teleports
	// its count then. Jumped is set if its state has been replaced since.
	last      components.Transform
	lastStep  components.Tick
	teleports uint8
	jumped    bool
	// lastParent is what it stood on then, or nil, and lastOn where that would have been drawn.
	lastParent *core.Entity
	lastOn     components.Transform
	// offset is what was left of its jumps at the step offsetStep.
	offset     components.Transform
	offsetStep components.Tick
}

// ViewBetweenSteps returns the time that the game last drew, or 0 inside a step.
func (c *Client) ViewBetweenSteps() timeline.Time {
	if c.inStep {
		return 0
	}
	return c.clock.View + timeline.Time(c.fraction*timeline.Fraction+0.5)
}

// Draw returns an entity's Transform some fraction of a tick after the last step.
func (c *Client) Draw(e *core.Entity, fraction float32) components.Transform {
	c.draws, c.fraction = true, clampFraction(fraction)
	return c.drawn(c.record(e), c.fraction, c.clock.Steps, 0)
}

func clampFraction(f float32) float32 {
	if f > 0 {
		return min(f, 1)
	}
	return 0
}

// drawn follows the view forward for others' entities. The client's own go from where the step
// found them to where it left them.
func (c *Client) drawn(e *entity, fraction float32, step components.Tick, depth int) components.Transform {
	p, ease := c.placement(e, c.clock.View, fraction), e.has().easing
	if ease != nil && ease.fromStep == step && c.controlsTransform(e) {
		p.World = timeline.Between(&timeline.Pose{Transform: ease.from.World}, &timeline.Pose{Transform: p.World}, fraction).Transform
		p.Local = timeline.Between(&ease.from.Local, &p.Local, fraction)
	}
	at := p.World
	// Placements of different times can make a cycle.
	if parent := c.ParentIn(p); parent != nil && depth < len(c.slots.All) {
		at = c.drawn(c.record(parent), fraction, step, depth+1).ToWorld(p.Local.Transform)
	}
	if ease == nil || ease.offsetStep == 0 {
		return at
	}
	seconds := (float32(step-ease.offsetStep) + fraction) * c.World.Dt()
	left := float32(math.Exp(float64(-seconds / easingSeconds)))
	at.Position = at.Position.Add(ease.offset.Position.Scale(left))
	at.Rotation = components.Quat{}.Lerp(ease.offset.Rotation, left).Mul(at.Rotation)
	return at
}

// leaveFrame notes, before a step changes anything, where the client's own entities were about to be drawn.
func (c *Client) leaveFrame() {
	c.calledAtView = 0
	if c.Outbox.HasCalls() {
		c.calledAtView = c.ViewBetweenSteps()
	}
	c.fraction, c.eased = 0, c.eased[:0]
	if !c.draws {
		return
	}
	for _, e := range c.Stepped {
		if !e.Dead {
			c.noteLast(c.record(e), c.clock.Steps)
		}
	}
	for _, e := range c.writable {
		if !e.Dead {
			c.noteLast(e, c.clock.Steps)
		}
	}
}

func (c *Client) noteLast(e *entity, step components.Tick) {
	if e.has().easing == nil {
		e.keep().easing = &easing{}
	}
	if ease := e.has().easing; ease.lastStep != step+1 {
		ease.last, ease.lastStep, ease.teleports, ease.jumped = c.drawn(e, 1, step, 0), step+1, c.teleports(e), false
		ease.lastParent = c.Parent(&e.Entity)
		if ease.lastParent != nil {
			ease.lastOn = c.drawn(c.record(ease.lastParent), 1, step, 0)
		}
		c.eased = append(c.eased, e)
	}
}

// noteJump precedes a correction or a change of owner.
func (c *Client) noteJump(e *entity) {
	if c.draws {
		c.noteLast(e, c.clock.Steps-1)
		e.has().easing.jumped = true
	}
}

// beginFrames follows a step's corrections, and precedes its ticks.
func (c *Client) beginFrames() {
	for _, e := range c.eased {
		c.beginFrame(e)
	}
}

// beginFrame sets where an entity's frames start, and turns a jump into an offset that fades.
func (c *Client) beginFrame(e *entity) {
	ease, step := e.has().easing, c.clock.Steps
	if ease == nil || e.Dead || ease.lastStep != step {
		return
	}
	ease.from, ease.fromStep = e.Present(), step
	if !ease.jumped {
		return
	}
	ease.offsetStep = 0
	now := c.drawn(e, 0, step, 0)
	if parent := c.Parent(&e.Entity); parent != nil && parent == ease.lastParent {
		// The parent's own jump is no part of the child's.
		on := c.drawn(c.record(parent), 0, step, 0)
		ease.last, ease.lastOn = on.ToWorld(ease.lastOn.ToLocal(ease.last)), on
	}
	if c.teleports(e) == ease.teleports && ease.last.Position.Distance(now.Position) <= maxEased {
		ease.offset = components.Transform{
			Position: ease.last.Position.Sub(now.Position), Rotation: ease.last.Rotation.Mul(now.Rotation.Unit().Inverse()),
		}
		ease.offsetStep = step
	}
}

func (c *Client) teleports(e *entity) uint8 {
	if v := e.Value(c.Registry.Builtin.Teleports); v != nil {
		return v.Bytes()[0]
	}
	return 0
}
