package impair

import (
	"slices"
	"time"
)

// maxInFlight bounds a path's memory at over four seconds of the engine's top rate.
// Further packets are lost.
const maxInFlight = 8192

// DelayQueue holds packets until they arrive: in order of arrival time, and then in the order added.
// The zero value is empty.
type DelayQueue[T any] struct {
	// Packets are added nearly in order, so a sorted slice is cheaper than a heap.
	packets []timed[T]
	head    int
}

type timed[T any] struct {
	at     time.Duration
	packet T
}

// Add holds a packet until the time at. It reports false if there is no room.
func (q *DelayQueue[T]) Add(at time.Duration, packet T) bool {
	if len(q.packets)-q.head >= maxInFlight {
		return false
	}
	if q.head > len(q.packets)/2 {
		q.packets, q.head = slices.Delete(q.packets, 0, q.head), 0
	}
	i := len(q.packets)
	for i > q.head && q.packets[i-1].at > at {
		i--
	}
	q.packets = slices.Insert(q.packets, i, timed[T]{at, packet})
	return true
}

// Next returns the time of the next arrival, if a packet is held.
func (q *DelayQueue[T]) Next() (time.Duration, bool) {
	if q.head == len(q.packets) {
		return 0, false
	}
	return q.packets[q.head].at, true
}

// Take removes and returns the first packet that has arrived by now.
func (q *DelayQueue[T]) Take(now time.Duration) (packet T, ok bool) {
	if at, held := q.Next(); !held || at > now {
		return packet, false
	}
	packet = q.packets[q.head].packet
	q.packets[q.head] = timed[T]{}
	q.head++
	return packet, true
}
