package quicnet

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"

	"github.com/quic-go/quic-go"
)

// recentRefusals is how many refused addresses are remembered. A client's attempt is several packets,
// each of which is refused, and should count once. With more clients at once, one may count twice.
const recentRefusals = 64

// Refusals counts the connections that a [Listener] turned away, by cause.
type Refusals struct {
	// Full counts those past MaxConns.
	Full uint64
	// Busy counts those past MaxHandshakes, or that came faster than they could be accepted.
	Busy uint64
	// Unfit counts those that opened no stream in time, or don't support datagrams.
	Unfit uint64
	// Address counts those past MaxAddressPending or MaxAddressDials.
	Address uint64
}

// admission decides who may start a handshake.
type admission struct {
	maxConns, maxHandshakes int

	mu                sync.Mutex
	conns, handshakes int
	addresses         addressLimits
	refusals          Refusals
	recent            [recentRefusals]string
	nextRecent        int
}

// slots frees what a connection holds only while it joins. Each function has an effect once.
type slots struct{ endHandshake, endPending func() }

// slotsKey finds a connection's slots in its context.
type slotsKey struct{}

func slotsOf(conn *quic.Conn) slots { return conn.Context().Value(slotsKey{}).(slots) }

// requireRetry reports whether a new client must prove its address with a QUIC Retry. It says so early,
// so that forged addresses can fill only a quarter of any limit, that of the address itself included.
func (a *admission) requireRetry(from net.Addr) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.handshakes >= min(a.maxHandshakes, a.maxConns)/4 || a.addresses.pastQuarter(from)
}

// admit reserves a slot for a connection until its context ends. unaccepted is the number of
// connections that wait for Accept. It is checked too, as those that have ended hold no slot.
func (a *admission) admit(ctx context.Context, from net.Addr, unaccepted int) (context.Context, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if max(a.conns, unaccepted) >= a.maxConns {
		return nil, a.refuse(from, &a.refusals.Full)
	}
	if a.handshakes >= a.maxHandshakes {
		return nil, a.refuse(from, &a.refusals.Busy)
	}
	use := a.addresses.charge(from)
	if use == nil {
		return nil, a.refuse(from, &a.refusals.Address)
	}
	a.conns++
	a.handshakes++
	held := slots{endHandshake: a.decrementOnce(&a.handshakes), endPending: a.decrementOnce(&use.pending)}
	context.AfterFunc(ctx, func() {
		held.endHandshake()
		held.endPending()
		a.release(context.Cause(ctx))
	})
	return context.WithValue(ctx, slotsKey{}, held), nil
}

func (a *admission) decrementOnce(count *int) func() {
	return sync.OnceFunc(func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		*count--
	})
}

// release frees the slot of a connection that has ended.
func (a *admission) release(cause error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.conns--
	// quic-go refuses a finished handshake when its own accept queue is full.
	if e, ok := errors.AsType[*quic.TransportError](cause); ok && !e.Remote && e.ErrorCode == quic.ConnectionRefused {
		a.refusals.Busy++
	}
}

// refuse counts a refusal, unless the address was refused recently. The caller holds a.mu.
func (a *admission) refuse(from net.Addr, counter *uint64) error {
	if addr := from.String(); !slices.Contains(a.recent[:], addr) {
		a.recent[a.nextRecent] = addr
		a.nextRecent = (a.nextRecent + 1) % recentRefusals
		*counter++
	}
	return errors.New("no room")
}

func (a *admission) countUnfit() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refusals.Unfit++
}
