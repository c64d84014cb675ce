package offload

import (
	"time"

	"golang.org/x/net/ipv4"
)

// pause is how long a busy server leaves its socket to fill. An idle Go process rounds it up to a
// millisecond.
const pause = 250 * time.Microsecond

// gatherer reads a server's packets many at a time, as waking for one costs more than reading it.
// A quiet server, whose packets come singly, reads each at once.
type gatherer struct {
	readBatch batchCall
	// streak counts the packets since the socket was last empty.
	streak int
	busy   bool
}

func (g *gatherer) read(into []ipv4.Message) (int, error) {
	if g.busy {
		time.Sleep(pause)
	}
	n, err := g.readBatch(into)
	g.streak, g.busy = g.streak+n, false
	if n < len(into) {
		g.streak, g.busy = 0, g.streak > 1
	}
	return n, err
}
