package offload

import (
	"time"

	"golang.org/x/net/ipv4"
)

// readDelay is how long a busy server sleeps before a read, so that packets collect in the socket.
// An otherwise idle Go process rounds it up to a millisecond.
const readDelay = 250 * time.Microsecond

// batchReader reads a server's packets many at a time, as waking up for a packet costs more than reading it.
// A quiet server, whose packets come singly, reads each at once.
type batchReader struct {
	readBatch batchCall
	// streak counts the packets since the socket was last empty.
	streak int
	// busy is set when a read has emptied the socket after more than one packet.
	busy bool
}

func (r *batchReader) read(into []ipv4.Message) (int, error) {
	if r.busy {
		time.Sleep(readDelay)
	}
	n, err := r.readBatch(into)
	r.streak, r.busy = r.streak+n, false
	if n < len(into) {
		r.streak, r.busy = 0, r.streak > 1
	}
	return n, err
}
