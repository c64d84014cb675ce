// Package queue holds the queues of the transports. They reuse their storage, so that a steady tick
// allocates nothing.
package queue

// maxIdleItems is the most storage that an empty FIFO keeps. More is released, so that one burst
// does not cost memory for the rest of a match.
const maxIdleItems = 256 << 10

// FIFO is a queue that grows on demand and reuses its storage. The zero value is empty.
// The caller must bound its length and do any locking.
type FIFO[T any] struct {
	items []T
	head  int
}

// Len returns the number of items queued.
func (q *FIFO[T]) Len() int { return len(q.items) - q.head }

// Items returns the queued items, oldest first. They are valid until the next Push.
func (q *FIFO[T]) Items() []T { return q.items[q.head:] }

// Push copies items to the back.
func (q *FIFO[T]) Push(items ...T) {
	if q.head > q.Len() {
		q.items, q.head = q.items[:copy(q.items, q.Items())], 0
	}
	q.items = append(q.items, items...)
}

// Pop removes and returns the oldest n items. They are valid until the next Push.
func (q *FIFO[T]) Pop(n int) []T {
	items := q.items[q.head : q.head+n : q.head+n]
	q.head += n
	if q.Len() == 0 && cap(q.items) > maxIdleItems {
		*q = FIFO[T]{}
	}
	return items
}
