// Package simnet is a simulated network, for tests and bot matches. It has no goroutines and no
// real time: [Network.Advance] moves its clock, and a seed fixes every byte. One goroutine must use
// a network and everything that comes from it, except that links share nothing: between two calls of the
// Network's methods, each link may have a goroutine of its own.
//
// [Network.Dial] makes a [Link], which has a [Path] each way. A test injects faults through them.
//
// The lanes behave as QUIC's do. Datagrams may be lost, reordered and duplicated. The stream is cut
// into packets, and a lost one delays itself and all behind it until it has been sent again. With
// no latency, what is sent can be read at once. A goodbye that the stream has not delivered within
// three seconds overtakes it, and the rest of the stream is lost.
//
// Each datagram, and each 1,150 bytes of the stream, is a packet, and is counted with 28 bytes of
// overhead. Acknowledgements and congestion control are not simulated.
package simnet

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

// Network is a server's [netsys.Transport], and the clock of all its links.
type Network struct {
	seed    uint64
	now     time.Duration
	dialled uint64
	links   []*Link
	waiting queue.FIFO[*conn]
	closed  bool
}

// New returns a network with no links.
func New(seed uint64) *Network { return &Network{seed: seed} }

// Dial connects a client, whose server end Accept returns at once. If the conditions are not valid
// or the network is closed, the client's end has failed and its Err says why.
func (n *Network) Dial(c netsys.Conditions) *Link {
	l := newLink(n, n.dialled)
	n.dialled++
	l.Set(c)
	if n.closed {
		l.fail(netsys.Shutdown, "the simulated network is closed")
	}
	if l.failure == nil {
		n.links = append(n.links, l)
		n.waiting.Push(&l.server)
	}
	return l
}

// Advance moves the clock forward by d, and delivers all that arrives by then.
func (n *Network) Advance(d time.Duration) {
	n.now += max(d, 0)
	for _, l := range n.links {
		l.deliver()
	}
	n.links = slices.DeleteFunc(n.links, (*Link).finished)
}

// Accept returns the server's end of the next link, in the order of dialling.
func (n *Network) Accept() (netsys.Conn, bool) {
	if n.closed || n.waiting.Len() == 0 {
		return nil, false
	}
	return n.waiting.Pop(1)[0], true
}

// Close closes the server's end of every link. What they have queued arrives as the network advances.
func (n *Network) Close() error {
	n.closed = true
	for _, l := range n.links {
		l.server.Close()
	}
	return nil
}
