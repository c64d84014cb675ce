package offload

import "golang.org/x/net/ipv4"

const (
	// maxJoined is the most that the kernel hands over as one.
	maxJoined = 64 << 10
	// controlSize is what quic-go allows for control messages.
	controlSize = 128
)

// receiver reads packets that the kernel has joined, and hands them out one by one.
type receiver struct {
	readBatch batchCall
	storage   []ipv4.Message
	// rest is what is left of the last read.
	rest, control []byte
	size          int
}

func newReceiver(readBatch batchCall) *receiver {
	return &receiver{
		readBatch: readBatch,
		storage:   []ipv4.Message{{Buffers: [][]byte{make([]byte, maxJoined)}, OOB: make([]byte, controlSize)}},
	}
}

func (r *receiver) read(into []ipv4.Message) (n int, err error) {
	for len(r.rest) == 0 {
		if _, err := r.readBatch(r.storage); err != nil {
			return 0, err
		}
		m := &r.storage[0]
		r.rest = m.Buffers[0][:m.N]
		r.control, r.size = splitSegmentSize(m.OOB[:m.NN], m.N)
	}
	for ; n < len(into) && len(r.rest) > 0; n++ {
		size, m := min(r.size, len(r.rest)), &into[n]
		m.N, m.NN, m.Addr = copy(m.Buffers[0], r.rest[:size]), copy(m.OOB, r.control), r.storage[0].Addr
		r.rest = r.rest[size:]
	}
	return n, nil
}
