package queue

// Datagrams is a FIFO of datagrams, stored end to end.
type Datagrams struct {
	data  FIFO[byte]
	sizes FIFO[int]
}

// Len returns the number of datagrams queued.
func (q *Datagrams) Len() int { return q.sizes.Len() }

// Push copies a datagram to the back.
func (q *Datagrams) Push(datagram []byte) {
	q.data.Push(datagram...)
	q.sizes.Push(len(datagram))
}

// Pop removes and returns the oldest datagram, which must exist. It is valid until the next Push.
func (q *Datagrams) Pop() []byte { return q.data.Pop(q.sizes.Pop(1)[0]) }
