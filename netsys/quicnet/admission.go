package quicnet

import (
	"context"
	"errors"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/admission"
)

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

// ticketKey finds a connection's ticket in its context.
type ticketKey struct{}

func ticketOf(conn *quic.Conn) *admission.Ticket {
	return conn.Context().Value(ticketKey{}).(*admission.Ticket)
}

// holdTicket returns a connection's context with its ticket, which is released when the context ends.
func holdTicket(ctx context.Context, gate *admission.Gate, ticket *admission.Ticket) context.Context {
	context.AfterFunc(ctx, func() {
		// quic-go refuses a finished handshake when its own accept queue is full.
		if e, ok := errors.AsType[*quic.TransportError](context.Cause(ctx)); ok && !e.Remote && e.ErrorCode == quic.ConnectionRefused {
			gate.CountBusy()
		}
		ticket.Release()
	})
	return context.WithValue(ctx, ticketKey{}, ticket)
}
