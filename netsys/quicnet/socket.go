package quicnet

import (
	"errors"
	"net"
	"sync/atomic"
	"syscall"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/offload"
)

// muteBufferWarning wraps a socket so that quic-go prints no warning when the system grants smaller
// buffers than quic-go asks for, as most systems do. A nil socket stays nil.
func muteBufferWarning(socket net.PacketConn) net.PacketConn {
	switch s := socket.(type) {
	case *net.UDPConn:
		return &mutedUDP{UDPConn: s}
	case nil, interface{ SetReadBuffer(int) error }:
		return socket
	default:
		return bufferlessSocket{socket}
	}
}

// quic-go silently falls back to plain reads and writes on a socket that lacks this interface.
var _ quic.OOBCapablePacketConn = offload.Socket(nil)

// withOffload wraps a plain UDP socket in one of package offload's. It returns any other unchanged.
func withOffload(socket net.PacketConn, wrap func(offload.Socket, *net.UDPConn) offload.Socket) net.PacketConn {
	if s, ok := socket.(*mutedUDP); ok {
		return wrap(s, s.UDPConn)
	}
	return socket
}

// mutedUDP hides its file descriptor until quic-go has set both buffer sizes, so that quic-go cannot
// read the sizes back and warn. From then on it is a plain socket, with batched reads and offloads.
type mutedUDP struct {
	*net.UDPConn
	sized atomic.Bool
}

var _ quic.OOBCapablePacketConn = (*mutedUDP)(nil)

func (s *mutedUDP) SyscallConn() (syscall.RawConn, error) {
	if !s.sized.Load() {
		return nil, errors.New("the socket's buffers have not been sized")
	}
	return s.UDPConn.SyscallConn()
}

func (s *mutedUDP) SetReadBuffer(size int) error {
	offload.GrowBuffers(s.UDPConn, size)
	return nil
}

func (s *mutedUDP) SetWriteBuffer(size int) error {
	offload.GrowBuffers(s.UDPConn, size)
	s.sized.Store(true)
	return nil
}

// bufferlessSocket is a socket with no buffers to size.
type bufferlessSocket struct{ net.PacketConn }

func (bufferlessSocket) SetReadBuffer(int) error  { return nil }
func (bufferlessSocket) SetWriteBuffer(int) error { return nil }

// closeTransport closes the socket first, which ends the transport's read without a deadline.
func closeTransport(t *quic.Transport) error {
	return errors.Join(t.Conn.Close(), t.Close())
}
