package systems

import (
	"bytes"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/netstate"
)

// predictedState is storage for one entity's predicted components, encoded one after another.
type predictedState struct{ bytes []byte }

// Predict steps a client's own entities with this tick's inputs, ahead of the server.
func Predict(w *ecs.World) error {
	st, tick := netstate.Of(w), w.Tick()
	st.Client.Ran = tick
	for _, e := range st.Driven {
		if e.Dead || len(e.Drives) == 0 {
			continue
		}
		takeNext(e, tick, st.Client.Lag(tick))
		if !e.Kind.Predicted {
			continue
		}
		if e.Prediction == nil {
			// The server starts from its own values too, whatever this side has been showing.
			e.Prediction = &timeline.Prediction{Start: tick - 1, Checked: e.Tick}
			e.Prediction.Put(tick-1, serverState(st, e))
			rewind(st, e)
		}
		predict(st, e, tick)
		st.Counts.Predicted++
	}
	return nil
}

func predict(st *netstate.State, e *netstate.Entity, tick components.Tick) {
	st.Simulate(e, tick)
	if e.Dead {
		return
	}
	e.Prediction.Put(tick, encodePredicted(st, e, func(v *netstate.Value) []byte {
		if v.Game != nil {
			if encoded, ok := st.Encode(e, v); ok {
				return encoded
			}
		}
		return nil
	}))
}

// Reconcile compares what a client predicted with the server's newest state. Where they differ it
// goes back to the server's and runs the later ticks again.
func Reconcile(w *ecs.World) error {
	st := netstate.Of(w)
	for _, e := range st.Driven {
		p := e.Prediction
		if e.Dead || p == nil || e.Tick <= p.Checked {
			continue
		}
		p.Checked = e.Tick
		tick := max(e.Tick, p.Start)
		actual := serverState(st, e)
		predicted, known := p.Get(tick)
		if known && bytes.Equal(predicted, actual) {
			continue
		}
		st.Counts.Corrections++
		p.Put(tick, actual)
		rewind(st, e)
		replay(st, e, tick)
	}
	return nil
}

// replay runs the ticks after one, up to the last that Predict has had.
func replay(st *netstate.State, e *netstate.Entity, after components.Tick) {
	last := st.Client.Ran
	st.Replaying = true
	for tick := max(after, last-min(last, timeline.History-1)) + 1; tick <= last && !e.Dead; tick++ {
		predict(st, e, tick)
	}
	st.Replaying = false
}

// stopPredicting takes back the ticks that an ending server will never run.
func stopPredicting(st *netstate.State) {
	for _, e := range st.Driven {
		e.Drives, e.Prediction = nil, nil
		rewind(st, e)
	}
}

func rewind(st *netstate.State, e *netstate.Entity) {
	for _, v := range e.Values {
		if e.Kind.IsPredicted(v.Component) {
			st.Load(e, v, v.Bytes)
		}
	}
}

func serverState(st *netstate.State, e *netstate.Entity) []byte {
	return encodePredicted(st, e, func(v *netstate.Value) []byte { return v.Bytes })
}

func encodePredicted(st *netstate.State, e *netstate.Entity, encode func(*netstate.Value) []byte) []byte {
	state := ecs.Resource[predictedState](st.World)
	state.bytes = state.bytes[:0]
	for _, v := range e.Values {
		if e.Kind.IsPredicted(v.Component) {
			state.bytes = append(state.bytes, encode(v)...)
		}
	}
	return state.bytes
}
