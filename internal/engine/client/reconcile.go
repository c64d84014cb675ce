package client

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Correction is a prediction that was wrong. It has the fields of replica.Correction.
type Correction struct {
	Entity            ecs.Entity
	Tick              components.Tick
	Component         string
	Predicted, Actual string
}

const (
	// The two sides can show a parent slightly differently, since the client lacks its lost samples.
	// So a pose on a parent counts as right within half the kind's precision, though at least
	// minPoseTolerance, and within about half a degree. What a rider spawns inherits that doubt.
	minPoseTolerance = 0.002
	sameRotation     = 0.99999
)

// reconcile checks the prediction for the tick of the server's newest state of an entity.
func (c *Client) reconcile(e *entity) {
	p := e.prediction
	if p == nil || e.ID == 0 || e.Tick <= p.checked && !p.stale {
		return
	}
	tick := max(e.Tick, p.start)
	wrong, isWrong := c.findError(e, p.at(tick))
	if isWrong && e.Tick > p.checked {
		c.counts.Corrections++
		c.reportCorrection(e, tick, wrong)
	}
	if isWrong || p.stale {
		c.noteJump(e)
		c.restart(e, tick, c.lastPredicted)
	}
	p.checked, p.stale = e.Tick, false
}

// mistake is one of a kind's Predicts by its place, or the presses.
type mistake int

const wrongPresses mistake = -1

// findError returns the first thing in which an outcome differs from the server's state. The outcome may be nil.
func (c *Client) findError(e *entity, predicted *outcome) (_ mistake, found bool) {
	actual := &c.actual
	actual.TakeServerValues(&e.Entity)
	if predicted == nil {
		return 0, true
	}
	attached, step := actual.Attached(e.Kind) || predicted.Attached(e.Kind), float32(e.Kind.Step)
	for i, component := range e.Kind.Predicts {
		same := bytes.Equal(predicted.Part(i), actual.Part(i))
		switch {
		case same, component.IsTransform() && attached, e.assumed(e.Value(component)):
		case component == c.Registry.Builtin.Attachment &&
			samePose(predicted.placement.Local, c.ServerLocal(&e.Entity), max(step/2, minPoseTolerance)):
		case component.IsTransform() && e.fromRider &&
			samePose(timeline.Pose{Transform: predicted.placement.World}, timeline.Pose{Transform: e.serverTransform()}, 2*step):
		default:
			return mistake(i), true
		}
	}
	x := e.currentExact()
	return wrongPresses, x != nil && slices.ContainsFunc(x.Running, func(a core.Acted) bool { return a.Presses != actedOn(predicted.Acted, a.Input) })
}

func samePose(a, b timeline.Pose, tolerance float32) bool {
	turn := a.Rotation.Unit().Inverse().Mul(b.Rotation)
	return a.Parent == b.Parent && max(turn.W, -turn.W) > sameRotation &&
		a.Position.Distance(b.Position) <= tolerance
}

func (e *entity) serverTransform() components.Transform {
	return registry.Decode[components.Transform](e.Kind.Transform.Codec, e.Values[0].Bytes())
}

func actedOn(list []core.Acted, in *core.Input) timeline.Presses {
	if i := slices.IndexFunc(list, func(a core.Acted) bool { return a.Input == in }); i >= 0 {
		return list[i].Presses
	}
	return timeline.Presses{}
}

// currentExact returns the exact state that goes with the server's values, or nil.
func (e *entity) currentExact() *core.Exact {
	if e.has().exact == nil || e.has().exact.Tick != e.Tick {
		return nil
	}
	return e.has().exact
}

func (c *Client) reportCorrection(e *entity, tick components.Tick, wrong mistake) {
	if len(c.Hooks.OnCorrection) == 0 {
		return
	}
	report, predicted := Correction{Entity: e.Handle, Tick: tick, Predicted: "null"}, e.prediction.at(tick)
	if wrong == wrongPresses {
		report.Component, report.Predicted, report.Actual = "presses", pressesAsJSON(predicted.Acted), pressesAsJSON(e.has().exact.Running)
	} else {
		component := e.Kind.Predicts[wrong]
		report.Component, report.Actual = component.Name, asJSON(component, &c.actual, wrong)
		if component.IsTransform() {
			report.Component = "Transform"
		}
		if predicted != nil {
			report.Predicted = asJSON(component, &predicted.Snapshot, wrong)
		}
	}
	c.later(func() {
		for _, f := range c.Hooks.OnCorrection {
			c.Notify("OnCorrection", func() { f(report) })
		}
	})
}

func asJSON(component *registry.Component, in *core.Snapshot, at mistake) string {
	value, present := in.Value(int(at))
	text, _, err := component.Codec.Type().AppendJSON(nil, value)
	if !present || err != nil {
		return "null"
	}
	return string(text)
}

func pressesAsJSON(list []core.Acted) string {
	counts := map[string]uint8{}
	for _, a := range list {
		for i, button := range a.Input.Buttons {
			counts[button.Name] = a.Presses[i]
		}
	}
	text, _ := json.Marshal(counts)
	return string(text)
}
