package quicnet

import (
	"errors"
	"net"
	"sync/atomic"
	"syscall"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/offload"
)

// quieten wraps a socket so that quic-go does not print a warning when the system grants smaller
// buffers than it asks for, which it does for most users. Nil stays nil.
func quieten(socket net.PacketConn) net.PacketConn {
	switch s := socket.(type) {
	case *net.UDPConn:
		return &quietUDP{UDPConn: s}
	case nil, interface{ SetReadBuffer(int) error }:
		return socket
	default:
		return bufferless{socket}
	}
}

// accelerate puts one of package offload's sockets beneath QUIC, if the socket is a plain UDP one.
func accelerate(socket net.PacketConn, wrap func(offload.Socket, *net.UDPConn) offload.Socket) net.PacketConn {
	if s, ok := socket.(*quietUDP); ok {
		return wrap(s, s.UDPConn)
	}
	return socket
}

// quietUDP hides its descriptor until quic-go has sized both buffers, so that it cannot check the
// result. From then on it is a plain socket, with batched reads and offloads.
type quietUDP struct {
	*net.UDPConn
	sized atomic.Bool
}

var _ quic.OOBCapablePacketConn = (*quietUDP)(nil)

func (s *quietUDP) SyscallConn() (syscall.RawConn, error) {
	if !s.sized.Load() {
		return nil, errors.New("the socket's buffers have not been sized")
	}
	return s.UDPConn.SyscallConn()
}

func (s *quietUDP) SetReadBuffer(size int) error {
	growBuffer(size, s.UDPConn.SetReadBuffer)
	forceBuffers(s.UDPConn, size)
	return nil
}

func (s *quietUDP) SetWriteBuffer(size int) error {
	growBuffer(size, s.UDPConn.SetWriteBuffer)
	forceBuffers(s.UDPConn, size)
	s.sized.Store(true)
	return nil
}

// growBuffer asks for less and less, as the BSDs refuse a size where Linux trims it.
func growBuffer(size int, set func(int) error) {
	const usualDefault = 256 << 10
	for size > usualDefault && set(size) != nil {
		size /= 2
	}
}

// bufferless is a socket with no buffers to size.
type bufferless struct{ net.PacketConn }

func (bufferless) SetReadBuffer(int) error  { return nil }
func (bufferless) SetWriteBuffer(int) error { return nil }

// closeTransport closes the socket first, which ends the transport's read without a deadline.
func closeTransport(t *quic.Transport) error {
	return errors.Join(t.Conn.Close(), t.Close())
}
