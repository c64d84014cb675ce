package offload

import "golang.org/x/net/ipv4"

const (
	// maxCoalesced is the most bytes that the kernel coalesces into one read.
	maxCoalesced = 64 << 10
	// controlSize is what quic-go allows for control messages.
	controlSize = 128
)

// groReader reads packets that the kernel has coalesced (generic receive offload, GRO), and hands
// them out one by one.
type groReader struct {
	readBatch batchCall
	storage   []ipv4.Message
	// rest is the part of the last read that has not been handed out, and size its segment size.
	rest, control []byte
	size          int
}

func newGROReader(readBatch batchCall) *groReader {
	return &groReader{
		readBatch: readBatch,
		storage:   []ipv4.Message{{Buffers: [][]byte{make([]byte, maxCoalesced)}, OOB: make([]byte, controlSize)}},
	}
}

func (r *groReader) read(into []ipv4.Message) (n int, err error) {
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
