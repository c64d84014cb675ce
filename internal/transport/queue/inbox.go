package queue

import "sync"

// Inbox passes datagrams from any goroutines to one reader.
type Inbox struct {
	// Limit is how many may wait. Further ones are dropped and counted.
	Limit int

	mu      sync.Mutex
	arrived Datagrams
	dropped uint64
	// reading is the reader's own, so that a datagram stays as it is while others arrive.
	reading Datagrams
}

// Push copies a datagram.
func (b *Inbox) Push(datagram []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.arrived.Len() >= b.Limit {
		b.dropped++
		return
	}
	b.arrived.Push(datagram)
}

// Pop returns the oldest datagram, if there is one. It is valid until the next call.
func (b *Inbox) Pop() ([]byte, bool) {
	if b.reading.Len() == 0 {
		b.mu.Lock()
		if b.arrived.Len() > 0 {
			b.arrived, b.reading = b.reading, b.arrived
		}
		b.mu.Unlock()
	}
	if b.reading.Len() == 0 {
		return nil, false
	}
	return b.reading.Pop(), true
}

// Dropped returns how many datagrams have found no room.
func (b *Inbox) Dropped() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.dropped
}
