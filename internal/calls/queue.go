package calls

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/netsys"
)

// A call past one of these limits is an error to its caller.
const (
	// The server's limits for one tick. A client's keep a tick's commit within what the server takes.
	maxServerCalls, maxServerBytes = 1 << 20, 64 << 20
	maxClientCalls, maxClientBytes = 4096, 1 << 20
	// One entity's buffer of calls for later observers.
	maxBufferedCalls, maxBufferedBytes = 256, 1 << 20
)

func (d *Draft) checkRoom(size int) error {
	out := &d.st.Outbox
	calls, bytes := uint64(maxServerCalls), maxServerBytes
	if d.st.Client != nil {
		calls, bytes = maxClientCalls, maxClientBytes
	}
	if out.Next-out.First >= calls || len(out.Args)+size > bytes {
		return d.drop(nil, netsys.DropOverLimit, "one tick holds at most %d calls and %d bytes of arguments", calls, bytes)
	}
	return nil
}

// push puts a call in its entity's RpcQueue, or in the world's queue if it has no entity.
func (d *Draft) push(e *netstate.Entity, c callqueue.Call) {
	out := &d.st.Outbox
	c.Seq, c.Method = out.Next, uint32(d.m.Index)
	out.Next++
	if e == nil {
		out.Loose.Push(c)
		return
	}
	if e.Queue.Len() == 0 {
		out.Waiting = append(out.Waiting, e)
	}
	e.Queue.Push(c)
}

func (d *Draft) toServer(e *netstate.Entity, payload []byte) error {
	c := d.st.Client
	switch {
	case c.Session == nil || c.Session.Ended() != nil:
		return d.drop(e, netsys.DropNotReady, "the client is not connected")
	case d.st.Ending:
		return d.drop(e, netsys.DropMatchEnded, "the match is over")
	case !c.Ready && !d.m.Builtin:
		return d.drop(e, netsys.DropNotReady, "the client is still loading (call from OnJoin or later)")
	case d.m.Wire == manifest.None:
		return d.drop(e, netsys.DropUnknownMethod, "the server's build does not have the method")
	}
	d.push(e, callqueue.Call{Args: payload})
	return nil
}

// toPeers fixes the receivers now. Its error names the first that is not ready; the others still get the call.
func (d *Draft) toPeers(e *netstate.Entity, c callqueue.Call, peers ...components.PeerID) error {
	out := &d.st.Outbox
	start := len(out.Receivers)
	firstAbsent := -1
	for i, id := range peers {
		if p := d.st.Server.Peer(id); p != nil && p.Ready {
			out.Receivers = append(out.Receivers, uint32(id))
		} else if firstAbsent < 0 {
			firstAbsent = i
		}
	}
	c.Args, c.To = d.args, out.Receivers[start:]
	if len(c.To) > 0 {
		d.push(e, c)
	}
	if firstAbsent < 0 {
		return nil
	}
	return d.dropTimes(len(peers)-len(c.To), e, netsys.DropNotReady, "peer %d is loading or not connected", peers[firstAbsent])
}

// broadcast queues a call for every observer, and keeps it for later ones if the method is buffered.
func (d *Draft) broadcast(e *netstate.Entity, c callqueue.Call) error {
	c.Args = d.args
	if d.m.Buffered {
		if err := d.buffer(e, c); err != nil {
			return err
		}
	}
	d.push(e, c)
	return nil
}

func (d *Draft) buffer(e *netstate.Entity, c callqueue.Call) error {
	size := len(c.Args)
	for _, kept := range e.Buffered {
		size += len(kept.Args)
	}
	if len(e.Buffered) == maxBufferedCalls || size > maxBufferedBytes {
		return d.drop(e, netsys.DropOverLimit, "entity %d buffers at most %d calls and %d bytes (remove some with ClearBuffered)",
			e.ID, maxBufferedCalls, maxBufferedBytes)
	}
	c.Seq, c.Method, c.Args = d.st.Outbox.Next, uint32(d.m.Index), slices.Clone(c.Args)
	if c.Made == 0 {
		c.Made = uint32(d.st.Server.Now)
	}
	if d.ranOnCaller {
		c.Skip = 0 // a caller that sees the entity anew needs the call again
	}
	e.Buffered = append(e.Buffered, c)
	d.st.Server.WithBuffer.Add(e.Slot)
	return nil
}

// Drain empties every queue into Outbox.Ordered, in the order in which the calls were made.
func Drain(st *netstate.State) []netstate.Queued {
	out := &st.Outbox
	n := int(out.Next - out.First)
	out.Ordered = slices.Grow(out.Ordered[:0], n)[:n]
	clear(out.Ordered)
	place := func(q *callqueue.Queue, e *netstate.Entity) {
		calls := q.Drain()
		for i := range calls {
			out.Ordered[calls[i].Seq-out.First] = netstate.Queued{Call: &calls[i], Entity: e}
		}
	}
	place(&out.Loose, nil)
	for _, e := range out.Waiting {
		place(e.Queue, e)
	}
	// A game that overwrote an RpcQueue has left holes.
	out.Ordered = slices.DeleteFunc(out.Ordered, func(q netstate.Queued) bool { return q.Call == nil })
	out.Waiting, out.Receivers = out.Waiting[:0], out.Receivers[:0]
	out.FlushedFrom, out.First = out.First, out.Next
	out.Args, out.Flushed = out.Flushed[:0], out.Args
	return out.Ordered
}
