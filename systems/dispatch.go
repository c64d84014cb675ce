package systems

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// maxClaimSeconds is how far back a client may date a call. An older claim is moved up to it.
const maxClaimSeconds = 1

// Dispatch applies the frames that are due and runs their calls' handlers.
func Dispatch(w *ecs.World) error {
	st := netstate.Of(w)
	if st.Client != nil {
		applyFrames(st)
	} else {
		dispatchPeers(st)
	}
	st.ExpireRequests()
	return nil
}

func dispatchPeers(st *netstate.State) {
	sv := st.Server
	// The first turn rotates, so that no peer always wins a race within a tick.
	for i, n := 0, len(sv.Peers); i < n; i++ {
		dispatchPeer(st, sv.Peers[(i+int(sv.Now))%n])
	}
	st.Depart()
	for slot := range sv.Held.All() {
		if e := sv.Slots[slot]; e.Kind.IdleTicks > 0 && sv.Now > e.HeldUntil {
			st.SetHolder(e, 0)
		}
	}
}

func dispatchPeer(st *netstate.State, p *netstate.Peer) {
	for p.Connected() {
		f, ok := p.Session.Next()
		if !ok {
			break
		}
		p.Agreed = true
		if err := dispatchFrame(st, p, f); err != nil {
			p.Part(netsys.Malformed, err.Error())
		}
	}
	if p.Connected() {
		enforceLimits(st, p)
	}
}

func enforceLimits(st *netstate.State, p *netstate.Peer) {
	limits := st.Server.Limits
	p.Bytes -= p.Session.Received()
	switch {
	case p.Bytes < 0:
		p.Part(netsys.OverLimit, fmt.Sprintf("it sent more than %d bytes a second", limits.BytesPerSecond))
	case p.LoadingSince != 0 && int(st.Server.Now-p.LoadingSince) > limits.MaxLoading:
		p.Part(netsys.TooSlow, fmt.Sprintf("it did not load the scene within %d s", limits.MaxLoading/st.World.TickRate()))
	}
}

// dispatchFrame takes a client's frame: inputs at once, and at the gate its writes and then its calls.
func dispatchFrame(st *netstate.State, p *netstate.Peer, f *session.Frame) (err error) {
	now := st.Server.Now
	tick, lag := now, uint32(0)
	if clock := f.Sections[wire.Clock]; len(clock) > 0 {
		if tick, lag, err = wire.ParseClock(clock); err != nil {
			return fmt.Errorf("bad clock: %w", err)
		}
		if !f.Commit && len(st.Inputs) > 0 {
			p.Arrived = max(p.Arrived, f.Stamp)
		}
	}
	oldEpoch := p.Told.Scene == 0 || f.Seen < p.Told.Scene
	if !oldEpoch {
		if err := takeInputs(st, p, f.Sections[wire.Inputs], tick); err != nil {
			return err
		}
	}
	if f.Early {
		return nil
	}
	if !oldEpoch {
		if err := takeWrites(st, p, f); err != nil {
			return err
		}
	}
	st.SetViewTime(p, tick, lag)
	oldest := now - min(now-1, components.Tick(maxClaimSeconds*st.World.TickRate()))
	return calls.Deliver(st, f.Sections[wire.Calls], calls.Arrival{
		Peer: p, Stamp: f.Stamp, Tick: min(max(tick, oldest), now), Commit: f.Commit, OldEpoch: oldEpoch,
	})
}
