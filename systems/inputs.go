package systems

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// ApplyInputs steps on the server each entity that has inputs, once, with this tick's.
func ApplyInputs(w *ecs.World) error {
	st := netstate.Of(w)
	for _, e := range st.Driven {
		if !e.Dead {
			takeNext(e, w.Tick(), 0)
			st.Simulate(e, w.Tick())
		}
	}
	return nil
}

// takeNext makes the inputs that this side's game has set those of a tick.
func takeNext(e *netstate.Entity, tick components.Tick, lag uint32) {
	for _, d := range e.Drives {
		if d.HasNext {
			d.Put(tick, d.Next, lag)
			d.HasNext = false
		}
	}
}

// takeInputs stores on the server the inputs of a client's datagram, each under its tick.
func takeInputs(st *netstate.State, p *netstate.Peer, section []byte, clientTick components.Tick) error {
	if len(section) == 0 || st.Ending {
		return nil
	}
	track := ecs.Resource[wire.InputTrack](st.World)
	r := wire.ReadInputs(section, clientTick)
	for r.Next(track) {
		if uint64(track.Type) >= uint64(len(st.Inputs)) {
			return fmt.Errorf("input type %d is unknown", track.Type)
		}
		e, in := st.Find(track.ID), &st.Inputs[track.Type]
		if e == nil || !e.OwnedBy(p.ID) {
			continue // it changed hands on the way
		}
		for _, input := range track.Inputs {
			if !in.Codec.Valid(input.Bytes) {
				return fmt.Errorf("its input %s does not decode", in.Name)
			}
			storeInput(st, st.Drive(e, in), input)
		}
	}
	return sectionError("inputs", r.Err())
}

func storeInput(st *netstate.State, d *netstate.Drive, input wire.Input) {
	switch now := st.Server.Now; {
	case input.Tick < now:
		if input.Tick > 0 && d.PutLate(input.Tick, input.Bytes, input.Lag) {
			st.Counts.LateInputs++
		}
	case input.Tick-now < timeline.History:
		d.Put(input.Tick, input.Bytes, input.Lag)
	}
}

// unacknowledged fills track with a client's inputs for the ticks that the server, for all it has
// heard, has not run yet.
func unacknowledged(st *netstate.State, e *netstate.Entity, d *netstate.Drive, track *wire.InputTrack) {
	*track = wire.InputTrack{ID: e.ID, Type: uint32(d.Index), Inputs: track.Inputs[:0]}
	now := st.World.Tick()
	first := max(min(st.Client.Clock.Newest+1, now), now-min(now, wire.MaxInputRepeats-1), 1)
	for tick := first; tick <= now; tick++ {
		if entry := d.Given(tick); entry != nil {
			track.Inputs = append(track.Inputs, wire.Input{Tick: tick, Lag: entry.Lag, Bytes: entry.Bytes})
		}
	}
}
