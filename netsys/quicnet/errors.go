package quicnet

import (
	"errors"
	"io"
	"net"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/netsys"
)

// noCommonProtocol is TLS's alert no_application_protocol, as a QUIC error code.
const noCommonProtocol quic.TransportErrorCode = 0x100 + 120

// toDisconnect turns the end of a connection or of a handshake into a *netsys.Disconnect. Text that may
// come from the peer is quoted and cut short.
func toDisconnect(err error) error {
	if errors.Is(err, io.EOF) {
		return contract.Closed()
	}
	if e, ok := errors.AsType[*quic.ApplicationError](err); ok {
		return closeToDisconnect(e)
	}
	if why, ok := trust.Untrusted(err); ok {
		return why
	}
	if e, ok := errors.AsType[*quic.TransportError](err); ok {
		switch e.ErrorCode {
		case quic.ConnectionRefused:
			return contract.Disconnectf(netsys.Full, "the server refused the connection: it is full or closing, or has too many from this address; try again later")
		case noCommonProtocol:
			return contract.Disconnectf(netsys.WrongVersion, "the server speaks QUIC but not %s: check the address and the version", alpn)
		}
	}
	if _, ok := errors.AsType[*quic.StatelessResetError](err); ok {
		return contract.Disconnectf(netsys.LinkFailed, "the server no longer knows this connection: it has restarted, or has given the connection up")
	}
	if isTimeout(err) {
		return contract.Disconnectf(netsys.TimedOut, "nothing arrived from the peer for %v", idleTimeout)
	}
	return contract.Disconnectf(netsys.LinkFailed, "%.300q", err)
}

func closeToDisconnect(e *quic.ApplicationError) error {
	switch {
	case e.ErrorCode == quic.ApplicationErrorCode(codeFinished):
		return contract.Closed()
	case e.ErrorCode == quic.ApplicationErrorCode(codePageClosed):
		return contract.ErrPageClosed
	case e.ErrorCode != quic.ApplicationErrorCode(codeTimedOut):
		return contract.Disconnectf(netsys.LinkFailed, "closed with code %d: %.300q", e.ErrorCode, e.ErrorMessage)
	case e.Remote:
		return contract.Disconnectf(netsys.TimedOut, "the peer stopped waiting: %.300q", e.ErrorMessage)
	default:
		return contract.Disconnectf(netsys.Left, "the connection was closed, and the peer did not answer within %v", contract.CloseWait)
	}
}

func isTimeout(err error) bool {
	e, ok := errors.AsType[net.Error](err)
	return ok && e.Timeout()
}
