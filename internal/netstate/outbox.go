package netstate

import (
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/fanout"
)

// Outbox is the calls of this tick.
type Outbox struct {
	// Loose is the queue for calls without an entity, and Waiting the entities whose queue is not empty.
	Loose   callqueue.Queue
	Waiting []*Entity
	// First is the sequence number of the oldest waiting call, and Next that of the next to be made.
	First, Next uint64
	// Args holds the waiting calls' arguments, and Flushed those of the last flush.
	Args, Flushed []byte
	// Receivers holds the waiting calls' lists of peers.
	Receivers []uint32
	// Ordered is the last flush's calls in the order made, and Plan their way to the connections.
	Ordered []Queued
	Plan    fanout.Plan
	// FlushedFrom is the sequence number at which the last flush began.
	FlushedFrom uint64
	// Depth counts the handlers that are running inside Call.
	Depth int
}

// Queued is a call with its entity, or nil.
type Queued struct {
	*callqueue.Call
	Entity *Entity
}
