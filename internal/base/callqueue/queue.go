// Package callqueue is the storage behind components.RpcQueue. It is a package of its own so that
// the engine can fill and drain a queue while games can only ask for its length.
package callqueue

// Call is one encoded call that waits for the end of the tick. Peers are plain numbers here,
// because the components package imports this one.
type Call struct {
	// Seq orders the calls of a world across all its queues.
	Seq uint64
	// Args is the encoded arguments. The world owns the bytes until the flush.
	Args []byte
	// To lists the receivers. Nil means every observer.
	To []uint32
	// Method is an index into the world's own schema.
	Method uint32
	// Skip is an observer that does not receive the call, or 0.
	Skip uint32
	// Origin is the client on whose behalf the server relays the call, or 0.
	Origin uint32
	// Made is the tick of a relayed or buffered call, which may leave later. Otherwise it is 0.
	Made uint32
	// Excess marks an unreliable call that a peer caused beyond its share. A tight link drops it first.
	Excess bool
}

// Queue holds an entity's calls in the order made.
type Queue struct {
	calls []Call
}

// Len returns the number of waiting calls.
func (q *Queue) Len() int { return len(q.calls) }

// Push adds a call.
func (q *Queue) Push(c Call) { q.calls = append(q.calls, c) }

// Drain empties the queue. The result is good until the next Push.
func (q *Queue) Drain() []Call {
	calls := q.calls
	q.calls = q.calls[:0]
	return calls
}
