package wstest

import (
	"bytes"
	"net"
	"net/netip"
	"sync"
	"time"
)

// socketQueue is how many packets may wait in a socket. Further ones are lost.
const socketQueue = 4096

// Packet is a UDP packet on its way.
type Packet struct {
	From, To netip.AddrPort
	Bytes    []byte
}

// Router carries UDP packets between sockets.
type Router struct {
	mu      sync.Mutex
	sockets map[netip.AddrPort]*socket
	route   func(Packet)
}

func newRouter() *Router { return &Router{sockets: map[netip.AddrPort]*socket{}} }

// Intercept has a function take every packet that is sent, one at a time. It passes one on with
// [Router.Deliver], or not. With nil, every packet is delivered at once.
func (r *Router) Intercept(route func(Packet)) {
	var turn sync.Mutex
	r.mu.Lock()
	defer r.mu.Unlock()
	r.route = nil
	if route != nil {
		r.route = func(p Packet) {
			turn.Lock()
			defer turn.Unlock()
			route(p)
		}
	}
}

// Deliver puts a copy of a packet in the socket that it is addressed to, if there is one.
func (r *Router) Deliver(p Packet) {
	r.mu.Lock()
	to := r.sockets[p.To]
	r.mu.Unlock()
	if to == nil {
		return
	}
	p.Bytes = bytes.Clone(p.Bytes)
	select {
	case to.packets <- p:
	default:
	}
}

// Socket opens a UDP socket.
func (r *Router) Socket(addr netip.AddrPort) net.PacketConn {
	s := &socket{router: r, addr: addr, packets: make(chan Packet, socketQueue), closed: make(chan struct{})}
	s.close = sync.OnceFunc(func() { close(s.closed) })
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sockets[addr] = s
	return s
}

type socket struct {
	router  *Router
	addr    netip.AddrPort
	packets chan Packet
	closed  chan struct{}
	close   func()
}

func (s *socket) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case p := <-s.packets:
		return copy(b, p.Bytes), net.UDPAddrFromAddrPort(p.From), nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *socket) WriteTo(b []byte, to net.Addr) (int, error) {
	remote := to.(*net.UDPAddr).AddrPort()
	s.router.mu.Lock()
	route := s.router.route
	s.router.mu.Unlock()
	if route == nil {
		route = s.router.Deliver
	}
	route(Packet{s.addr, netip.AddrPortFrom(remote.Addr().Unmap(), remote.Port()), bytes.Clone(b)})
	return len(b), nil
}

func (s *socket) Close() error {
	s.close()
	return nil
}

func (s *socket) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(s.addr) }

func (*socket) SetDeadline(time.Time) error      { return nil }
func (*socket) SetReadDeadline(time.Time) error  { return nil }
func (*socket) SetWriteDeadline(time.Time) error { return nil }
