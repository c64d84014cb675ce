package impair

import (
	"slices"
	"time"
)

// maxInFlight bounds a path's memory at over four seconds of the engine's top rate.
// Further packets are lost.
const maxInFlight = 8192

// Flight holds packets until they arrive: in order of time, then of adding. The zero value is empty.
type Flight[T any] struct {
	// Packets are added nearly in order, so a sorted slice is cheaper than a heap.
	packets []timed[T]
	head    int
}

type timed[T any] struct {
	at     time.Duration
	packet T
}

// Add holds a packet until the time at. It reports false if there is no room.
func (f *Flight[T]) Add(at time.Duration, packet T) bool {
	if len(f.packets)-f.head >= maxInFlight {
		return false
	}
	if f.head > len(f.packets)/2 {
		f.packets, f.head = slices.Delete(f.packets, 0, f.head), 0
	}
	i := len(f.packets)
	for i > f.head && f.packets[i-1].at > at {
		i--
	}
	f.packets = slices.Insert(f.packets, i, timed[T]{at, packet})
	return true
}

// Next returns the time of the next arrival, if a packet is held.
func (f *Flight[T]) Next() (time.Duration, bool) {
	if f.head == len(f.packets) {
		return 0, false
	}
	return f.packets[f.head].at, true
}

// Take removes and returns the first packet that has arrived by now.
func (f *Flight[T]) Take(now time.Duration) (packet T, ok bool) {
	if at, held := f.Next(); !held || at > now {
		return packet, false
	}
	packet = f.packets[f.head].packet
	f.packets[f.head] = timed[T]{}
	f.head++
	return packet, true
}
