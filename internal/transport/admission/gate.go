// Package admission decides who may start a handshake with a listener, and counts those refused.
package admission

import (
	"errors"
	"net"
	"slices"
	"sync"
)

// recentRefusals is how many refused addresses are remembered. A client's attempt is several packets,
// each of which is refused, and should count once. With more clients at once, one may count twice.
const recentRefusals = 64

// errNoRoom is what Admit refuses with. [Gate.Refusals] tells the causes apart.
var errNoRoom = errors.New("no room")

// Refusals counts the connections that were turned away, by cause.
type Refusals struct {
	// Full counts those past MaxConns.
	Full uint64
	// Busy counts those past MaxHandshakes, or that came faster than they could be accepted.
	Busy uint64
	// Unfit counts those that were admitted, and then did not do what the transport requires.
	Unfit uint64
	// Address counts those past MaxAddressPending or MaxAddressDials.
	Address uint64
}

// Gate holds one listener to its limits. Any goroutine may call its methods, and its tickets'.
type Gate struct {
	maxConns, maxHandshakes int

	mu                sync.Mutex
	conns, handshakes int
	addresses         addressLimits
	refusals          Refusals
	recent            [recentRefusals]string
	nextRecent        int
}

// New returns a gate for limits whose defaults have been applied.
func New(l Limits) *Gate {
	return &Gate{
		maxConns: l.MaxConns, maxHandshakes: l.MaxHandshakes,
		addresses: addressLimits{maxPending: l.MaxAddressPending, dialsPerMinute: l.MaxAddressDials, uses: map[string]*addressUse{}},
	}
}

// PastQuarter reports whether a quarter of any limit is in use, those of the address included.
func (g *Gate) PastQuarter(from net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.handshakes >= min(g.maxHandshakes, g.maxConns)/4 || g.addresses.pastQuarter(from)
}

// Admit reserves room for a connection until its ticket is released. unaccepted is the number of
// connections that wait for Accept. It is checked too, as those that have ended hold no ticket.
func (g *Gate) Admit(from net.Addr, unaccepted int) (*Ticket, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if max(g.conns, unaccepted) >= g.maxConns {
		return nil, g.refuse(from, &g.refusals.Full)
	}
	if g.handshakes >= g.maxHandshakes {
		return nil, g.refuse(from, &g.refusals.Busy)
	}
	use := g.addresses.charge(from)
	if use == nil {
		return nil, g.refuse(from, &g.refusals.Address)
	}
	g.conns++
	g.handshakes++
	return &Ticket{gate: g, conns: &g.conns, handshakes: &g.handshakes, pending: &use.pending}, nil
}

// refuse counts a refusal, unless the address was refused recently. The caller holds g.mu.
func (g *Gate) refuse(from net.Addr, counter *uint64) error {
	if addr := from.String(); !slices.Contains(g.recent[:], addr) {
		g.recent[g.nextRecent] = addr
		g.nextRecent = (g.nextRecent + 1) % recentRefusals
		*counter++
	}
	return errNoRoom
}

// CountUnfit counts an admitted connection that the transport then turned away.
func (g *Gate) CountUnfit() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusals.Unfit++
}

// CountBusy counts an admitted connection that the transport had no room to queue.
func (g *Gate) CountBusy() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusals.Busy++
}

// Refusals returns the numbers of connections turned away so far.
func (g *Gate) Refusals() Refusals {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusals
}

// Ticket is one connection's share of the limits. Each method has an effect once.
type Ticket struct {
	gate *Gate
	// Each points to a count that includes this connection, or is nil once it no longer does.
	conns, handshakes, pending *int
}

// EndHandshake frees the connection's share of MaxHandshakes.
func (t *Ticket) EndHandshake() { t.leave(&t.handshakes) }

// EndPending frees the connection's share of MaxAddressPending, once the server has answered it.
func (t *Ticket) EndPending() { t.leave(&t.pending) }

// Release frees all that the connection still holds.
func (t *Ticket) Release() {
	t.EndHandshake()
	t.EndPending()
	t.leave(&t.conns)
}

func (t *Ticket) leave(count **int) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	if *count != nil {
		**count--
		*count = nil
	}
}
