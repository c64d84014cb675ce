package offload

import (
	"errors"
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

// Arrival is a packet that has been read. Its bytes may be changed, and are good only while it is being handled.
type Arrival struct {
	Bytes []byte
	From  netip.AddrPort
	// Local is the address that it was sent to, if the socket has several.
	Local netip.Addr
	At    time.Time
}

// Route is where packets go, and from which of the socket's addresses.
type Route struct {
	Remote  netip.AddrPort
	to      *net.UDPAddr
	control []byte
}

// NewRoute returns the way to an address. Local may be the zero address.
func NewRoute(remote netip.AddrPort, local netip.Addr) *Route {
	return &Route{Remote: remote, to: net.UDPAddrFromAddrPort(remote), control: sourceControl(local)}
}

// Polled is a UDP socket for a program that ticks. On Linux no goroutine waits on it, and no packet
// wakes the process. Any goroutine may call its methods.
type Polled interface {
	// Poll hands up to about so many waiting packets to the socket's handler, and returns how many.
	// It never waits, not even for another call that is under way.
	Poll(budget int) int
	// Write queues a copy of a packet. Like the network, it may lose it.
	Write(packet []byte, route *Route)
	// Flush sends what is queued. Without it that leaves within a few milliseconds.
	Flush()
	Close() error
}

// Side says whom a socket talks to, which decides how it reads.
type Side bool

// The sides.
const (
	ManyPeers Side = true
	OnePeer   Side = false
)

// maxPacket is larger than any packet that is handled. A longer one is cut short.
const maxPacket = 1500

// NewPolled takes over a socket. The handler is called by one goroutine at a time.
func NewPolled(socket net.PacketConn, side Side, handle func(*Arrival)) Polled {
	if udp, ok := socket.(*net.UDPConn); ok {
		if s, ok := newRawSocket(udp, side, handle); ok {
			return s
		}
	}
	s := &plainSocket{PacketConn: socket, done: make(chan struct{})}
	go s.read(handle)
	return s
}

// plainSocket has a goroutine that handles each packet as it comes, and sends each at once.
type plainSocket struct {
	net.PacketConn
	closed atomic.Bool
	done   chan struct{}
}

func (s *plainSocket) read(handle func(*Arrival)) {
	defer close(s.done)
	var a Arrival
	// Other errors are about one packet, such as Windows's for a port that was unreachable.
	for buf := make([]byte, maxPacket); !s.closed.Load(); {
		n, from, err := s.ReadFrom(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if udp, ok := from.(*net.UDPAddr); ok && err == nil {
			a = Arrival{Bytes: buf[:n], From: unmapped(udp.AddrPort()), At: time.Now()}
			handle(&a)
		}
	}
}

func unmapped(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

func (*plainSocket) Poll(int) int { return 0 }

func (s *plainSocket) Write(packet []byte, route *Route) { _, _ = s.WriteTo(packet, route.to) }

func (*plainSocket) Flush() {}

func (s *plainSocket) Close() error {
	s.closed.Store(true)
	err := s.PacketConn.Close()
	<-s.done
	return err
}

func writeNothing([]byte) int { return 0 }
