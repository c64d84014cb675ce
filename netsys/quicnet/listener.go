package quicnet

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/admission"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/netsys"
)

// Listener is a QUIC server, and a [netsys.Transport]. Any goroutine may call its methods.
type Listener struct {
	transport    *quic.Transport
	quic         *quic.Listener
	certificates *trust.Source
	webOrigins   []string
	maxBacklog   int
	gate         *admission.Gate
	writer       *sharedWriter
	// open is cancelled when the listener starts to close.
	open      context.Context
	stop      context.CancelFunc
	workers   sync.WaitGroup
	closeOnce sync.Once
	closeErr  error

	mu      sync.Mutex
	waiting []*Conn
}

// Addr returns the address that the listener is bound to.
func (l *Listener) Addr() net.Addr { return l.quic.Addr() }

// Certificate returns the certificate that a handshake would use now. The caller must not change it.
// As a wsnet.ServerConfig's GetCertificate, it lets one fingerprint pin both listeners.
func (l *Listener) Certificate() *tls.Certificate { return l.certificates.Certificate() }

// Fingerprint returns the SHA-256 hash of the present leaf certificate in hexadecimal, for clients to pin.
func (l *Listener) Fingerprint() string { return l.certificates.Fingerprint() }

// PinnedUntil returns when browsers stop accepting the certificate by its fingerprint. It is the zero
// time for a certificate that browsers never accept that way, and verify by its authority instead.
func (l *Listener) PinnedUntil() time.Time { return trust.PinnedUntil(l.Certificate().Certificate[0]) }

// Refusals returns the numbers of connections turned away so far.
func (l *Listener) Refusals() Refusals { return Refusals(l.gate.Refusals()) }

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
// them, for three seconds in all, and then frees the port.
func (l *Listener) Close() error {
	l.closeOnce.Do(func() {
		l.stop()
		err := l.quic.Close()
		l.workers.Wait()
		l.closeErr = errors.Join(err, closeTransport(l.transport))
	})
	return l.closeErr
}

// admit is called by quic-go before each handshake. An error refuses the client.
func (l *Listener) admit(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ticket, err := l.gate.Admit(client.RemoteAddr, len(l.waiting))
	if err != nil {
		return nil, err
	}
	ctx = holdTicket(ctx, l.gate, ticket)
	// quic-go refuses a finished handshake if 32 others wait in its accept queue, which happens when a
	// crowd joins a busy server. So each handshake starts a goroutine that accepts one connection, and
	// the queue stays empty. That goroutine may accept any connection, and gives up when the connection
	// that started it ends. acceptAll picks up the connections that are then left over.
	l.workers.Go(func() { l.acceptOne(ctx) })
	return ctx, nil
}

func (l *Listener) acceptAll() {
	for l.acceptOne(context.Background()) {
	}
}

func (l *Listener) acceptOne(ctx context.Context) (accepted bool) {
	raw, err := l.quic.Accept(ctx)
	if err != nil {
		return false
	}
	ticketOf(raw).EndHandshake()
	l.workers.Go(func() {
		if s := l.acceptSession(raw); s != nil {
			l.serve(s, ticketOf(raw).EndPending)
		}
	})
	return true
}

// acceptSession waits for the client's stream. If none comes, it closes the connection and returns nil.
func (l *Listener) acceptSession(raw *quic.Conn) session {
	if !raw.ConnectionState().SupportsDatagrams.Remote {
		l.gate.CountUnfit()
		closeQUIC(raw, codeProtocol, "QUIC datagrams are required")
		return nil
	}
	ctx, cancel := context.WithTimeout(l.open, handshakeTimeout)
	defer cancel()
	s, err := l.awaitStream(ctx, raw)
	if err == nil {
		return s
	}
	if errors.Is(err, context.DeadlineExceeded) {
		l.gate.CountUnfit()
		closeQUIC(raw, codeTimedOut, "the client sent nothing on its stream within "+handshakeTimeout.String())
	} else {
		closeQUIC(raw, codeFinished, "")
	}
	return nil
}

func (l *Listener) awaitStream(ctx context.Context, raw *quic.Conn) (session, error) {
	if raw.ConnectionState().TLS.NegotiatedProtocol != alpn {
		upgrader := newWebUpgrader(raw, l.webOrigins)
		l.workers.Go(upgrader.serve)
		return upgrader.accept(ctx)
	}
	stream, err := raw.AcceptStream(ctx)
	if err != nil {
		return nil, err
	}
	return newRawSession(raw, stream), nil
}

// serve offers a session to Accept, and runs it to its end.
func (l *Listener) serve(s session, answered func()) {
	conn := newConn(s, l.maxBacklog, l.writer)
	conn.answered = answered
	l.mu.Lock()
	l.waiting = append(l.waiting, conn)
	l.mu.Unlock()
	forget := context.AfterFunc(l.open, conn.Close)
	conn.run(func() { forget() })
}
