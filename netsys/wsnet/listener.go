package wsnet

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/internal/transport/admission"
	"github.com/tickwire/tickwire/internal/transport/lane"
	"github.com/tickwire/tickwire/internal/transport/sframe"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/netsys"
)

// Listener is a WebSocket server with its UDP lane, and a [netsys.Transport]. Any goroutine may call its methods.
type Listener struct {
	tcp  net.Listener
	http *http.Server
	// udp is nil without the lane. lanePort is what an offer names.
	udp      *lane.Socket
	lanePort uint16
	// certificates is nil without TLS.
	certificates *trust.Source
	origins      []string
	maxBacklog   int
	gate         *admission.Gate
	// open is cancelled when the listener starts to close.
	open context.Context
	stop context.CancelFunc
	// workers counts the HTTP server, each TCP connection and each Conn.
	workers   sync.WaitGroup
	closeOnce sync.Once
	closeErr  error

	mu      sync.Mutex
	waiting []*Conn
}

func newListener(c *ServerConfig, certificates *trust.Source, limits admission.Limits, origins []string) *Listener {
	l := &Listener{tcp: c.Listener, certificates: certificates, origins: origins, maxBacklog: limits.MaxBacklog, gate: admission.New(limits)}
	l.open, l.stop = context.WithCancel(context.Background())
	switch {
	case c.NoUDP && c.Socket != nil:
		_ = c.Socket.Close()
	case !c.NoUDP:
		// Without a proxy the client keeps to the port that it dialled, which survives a mapping of ports.
		if addr, ok := c.Socket.LocalAddr().(*net.UDPAddr); ok && (c.Plain || addr.Port != portOf(c.Listener.Addr())) {
			l.lanePort = uint16(addr.Port)
		}
		l.udp = lane.Listen(c.Socket)
	}
	l.serveHTTP()
	return l
}

func portOf(addr net.Addr) int {
	a, _ := netip.ParseAddrPort(addr.String())
	return int(a.Port())
}

// Addr returns the TCP address that the listener is bound to.
func (l *Listener) Addr() net.Addr { return l.tcp.Addr() }

// Fingerprint returns the SHA-256 hash of the leaf certificate in hexadecimal, for clients to pin. Without TLS it is empty.
func (l *Listener) Fingerprint() string {
	if l.certificates == nil {
		return ""
	}
	return l.certificates.Fingerprint()
}

// Refusals counts the connections that a [Listener] turned away, by cause.
type Refusals struct {
	// Full counts those past MaxConns, and Busy those past MaxHandshakes.
	Full, Busy uint64
	// Unfit counts those that did not become a WebSocket and begin its stream in time.
	Unfit uint64
	// Address counts those past MaxAddressPending or MaxAddressDials.
	Address uint64
}

// Refusals returns the numbers of connections turned away so far.
func (l *Listener) Refusals() Refusals { return Refusals(l.gate.Refusals()) }

// Ignored counts the UDP packets that a [Listener] has passed over without an answer, by cause.
type Ignored struct {
	// Unreadable counts those with no whole header, and authentic ones that are not the protocol.
	Unreadable uint64
	// UnknownKey counts those for a key that no connection has.
	UnknownKey uint64
	// Forged counts those that did not open: made up, changed or cut short.
	Forged uint64
	// Replayed counts those that had come before, or are too old to tell.
	Replayed uint64
}

// Ignored returns the numbers of packets passed over so far.
func (l *Listener) Ignored() Ignored {
	if l.udp == nil {
		return Ignored{}
	}
	return Ignored(l.udp.Ignored())
}

// Accept returns the next connection whose client has begun its stream, if there is one.
func (l *Listener) Accept() (netsys.Conn, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 || l.open.Err() != nil {
		return nil, false
	}
	conn := l.waiting[0]
	l.waiting[0], l.waiting = nil, l.waiting[1:]
	return conn, true
}

// Close stops accepting and closes every connection. It waits for peers to take what was sent to
// them, for about three seconds in all, and then frees the ports.
func (l *Listener) Close() error {
	l.closeOnce.Do(func() {
		l.stop()
		l.closeErr = l.http.Close()
		l.workers.Wait()
		if l.udp != nil {
			l.closeErr = errors.Join(l.closeErr, l.udp.Close())
		}
	})
	return l.closeErr
}

// serve offers a WebSocket to Accept once its stream has begun, and runs it to its end.
func (l *Listener) serve(ws *websocket.Conn, h *handshake) {
	c := newConn(ws, h.tcpSocket, l.maxBacklog)
	c.side = side{batched: true, reading: rate.NewLimiter(readRate, readBurst), answered: h.ticket.EndPending, started: func() {
		h.finish()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.waiting = append(l.waiting, c)
	}}
	if l.udp != nil {
		c.side.onRequest = func(suite sframe.Suite) (*lane.Lane, offer) {
			udp, keys := l.udp.Add(suite, &c.inbox)
			return udp, offer{keys, l.lanePort}
		}
	}
	forget := context.AfterFunc(l.open, c.Close)
	c.run(func() { forget() })
}

func (l *Listener) unaccepted() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}
