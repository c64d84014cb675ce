package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// FlushRPCs drains every RpcQueue in the order in which the calls were made, and packs for each
// connection those that it may see. Connections that see the same calls share the bytes.
func FlushRPCs(w *ecs.World) error {
	st := netstate.Of(w)
	plan := &st.Outbox.Plan
	plan.Reset()
	for _, q := range calls.Drain(st) {
		if st.Client != nil {
			planForServer(st, q)
		} else {
			planForClients(st, q)
		}
	}
	if st.Client != nil {
		st.Client.Pack = plan.For(nil, nil, nil)
		return nil
	}
	for _, p := range st.Server.Peers {
		p.Pack = nil
		if p.Ready {
			p.Pack = plan.For(p.View.Visible, p.Gets, p.Skips)
		}
		p.Gets, p.Skips = p.Gets[:0], p.Skips[:0]
	}
	return nil
}

func planned(st *netstate.State, q netstate.Queued) fanout.Call {
	return fanout.Call{Call: onWire(st, q), Slot: fanout.NoSlot, InCommit: st.Methods[q.Method].Reliable}
}

func onWire(st *netstate.State, q netstate.Queued) wire.Call {
	c := wire.Call{Method: uint32(st.Methods[q.Method].Wire), Args: q.Args, Origin: components.PeerID(q.Origin), Made: components.Tick(q.Made)}
	if q.Entity != nil {
		c.Entity = q.Entity.ID
	}
	return c
}

func planForServer(st *netstate.State, q netstate.Queued) {
	c, client := planned(st, q), st.Client
	st.Outbox.Plan.Add(c, true)
	switch {
	case c.InCommit && q.Entity != nil:
		q.Entity.CalledAt = client.Clock.Steps
	case st.Methods[q.Method].Method == st.Registry.Builtin.Done:
		// The last word of each write must be in before the server compares replicas.
		for _, e := range client.Writable {
			e.CalledAt = client.Clock.Steps
		}
	}
}

func planForClients(st *netstate.State, q netstate.Queued) {
	c, e := planned(st, q), q.Entity
	if e != nil {
		// A datagram could arrive after the despawn, so a dying entity's calls all go in the commit.
		c.Slot, c.InCommit = e.Slot, c.InCommit || e.Dead
	}
	index := st.Outbox.Plan.Add(c, q.To == nil)
	if p := st.Server.Peer(components.PeerID(q.Skip)); p != nil {
		p.Skips = append(p.Skips, index)
	}
	if q.To != nil {
		address(st, q, index)
	}
}

// address gives the plan's call to those of its chosen receivers that can take it.
func address(st *netstate.State, q netstate.Queued, index int) {
	absent := netstate.Dropped{Method: &st.Methods[q.Method], From: netstate.Sender(components.PeerID(q.Origin)), Reason: netsys.DropNotReady}
	if q.Entity != nil {
		absent.Entity = q.Entity.ID
	}
	blind := absent
	blind.Reason = netsys.DropNotObserver
	var lastAbsent, lastBlind uint32
	for _, id := range q.To {
		switch p := st.Server.Peer(components.PeerID(id)); {
		case p == nil || !p.Ready:
			absent.Count++
			lastAbsent = id
		case q.Entity != nil && !p.View.Visible.Has(q.Entity.Slot):
			blind.Count++
			lastBlind = id
		default:
			p.Gets = append(p.Gets, index)
		}
	}
	if absent.Count > 0 {
		st.Drop(absent, "peer %d is loading or not connected", lastAbsent)
	}
	if blind.Count > 0 {
		st.Drop(blind, "peer %d does not observe entity %d", lastBlind, blind.Entity)
	}
}
