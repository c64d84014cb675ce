package core

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Outbox orders the calls of one tick across all the RpcQueues, and holds their arguments.
type Outbox struct {
	// MaxCalls and MaxBytes bound one tick. A call past either is an error to its caller.
	MaxCalls, MaxBytes int
	// Muted makes new calls do nothing, without an error.
	Muted bool
	// Drained is the calls of the last [Outbox.Drain], in the order made.
	Drained []Queued

	// entityless is the queue for messages and requests. nonEmpty lists the entities with queued calls.
	entityless callqueue.Queue
	nonEmpty   []*Entity
	// first is the sequence number of the oldest queued call, and next that of the next to be made.
	first, next uint64
	// args holds the queued calls' arguments, and drainedArgs those of Drained.
	args, drainedArgs []byte
	// depth counts the handlers that are running inside a Call.
	depth int
}

// Queued is a call with its entity, or nil.
type Queued struct {
	*callqueue.Call
	Entity *Entity
}

// NextSeq returns the sequence number that the next call will have.
func (o *Outbox) NextSeq() uint64 { return o.next }

// Store copies arguments to memory that lasts until the calls have been sent.
func (o *Outbox) Store(args []byte) []byte {
	start := len(o.args)
	o.args = append(o.args, args...)
	return o.args[start:len(o.args):len(o.args)]
}

// Prefix puts bytes before the newest draft's arguments, which it moves, and returns the two joined.
func (o *Outbox) Prefix(prefix, newest []byte) []byte {
	start := len(o.args) - len(newest)
	o.args = slices.Insert(o.args, start, prefix...)
	return o.args[start:len(o.args):len(o.args)]
}

// Drain empties every queue, and returns the calls in the order in which they were made.
func (o *Outbox) Drain() []Queued {
	n := int(o.next - o.first)
	o.Drained = slices.Grow(o.Drained[:0], n)[:n]
	clear(o.Drained)
	place := func(q *callqueue.Queue, e *Entity) {
		calls := q.Drain()
		for i := range calls {
			o.Drained[calls[i].Seq-o.first] = Queued{Call: &calls[i], Entity: e}
		}
	}
	place(&o.entityless, nil)
	for _, e := range o.nonEmpty {
		place(e.Queue, e)
	}
	// A game that overwrote an RpcQueue has left holes.
	o.Drained = slices.DeleteFunc(o.Drained, func(q Queued) bool { return q.Call == nil })
	o.nonEmpty, o.first = o.nonEmpty[:0], o.next
	o.args, o.drainedArgs = o.drainedArgs[:0], o.args
	return o.Drained
}

// Recall returns a drained call that was not sent, for dropping it or pushing it again.
func (s *State) Recall(q Queued) RPC {
	return RPC{state: s, Method: &s.Methods[q.Method], Args: slices.Clone(q.Args), From: s.Self, callerAbsent: true}
}

// OnWire returns a queued call as it travels.
func (s *State) OnWire(q Queued) wire.Call {
	return wire.Call{
		Method: uint32(s.Methods[q.Method].Wire), Entity: IDOf(q.Entity), Args: q.Args,
		Origin: components.PeerID(q.Origin), Made: components.Tick(q.Made),
	}
}

// HasCalls reports whether any call waits to be drained.
func (o *Outbox) HasCalls() bool { return o.next != o.first }
