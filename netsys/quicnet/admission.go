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
}

// admission decides who may start a handshake.
type admission struct {
	maxConns, maxHandshakes int

	mu                sync.Mutex
	conns, handshakes int
	refusals          Refusals
	recent            [recentRefusals]string
	nextRecent        int
}

// handshakeKey finds, in a connection's context, the function that frees its handshake slot.
type handshakeKey struct{}

// requireRetry reports whether a new client must prove its address with a QUIC Retry. It says so early,
// so that forged addresses can fill only a quarter of either limit.
func (a *admission) requireRetry(net.Addr) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.handshakes >= min(a.maxHandshakes, a.maxConns)/4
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
	a.conns++
	a.handshakes++
	releaseHandshake := sync.OnceFunc(func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.handshakes--
	})
	context.AfterFunc(ctx, func() {
		releaseHandshake()
		a.release(context.Cause(ctx))
	})
	return context.WithValue(ctx, handshakeKey{}, releaseHandshake), nil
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

func endHandshake(conn *quic.Conn) {
	if releaseHandshake, ok := conn.Context().Value(handshakeKey{}).(func()); ok {
		releaseHandshake()
	}
}
