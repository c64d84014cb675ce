package wsnet

import (
	"bufio"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/internal/transport/admission"
	"github.com/tickwire/tickwire/internal/transport/trust"
)

const (
	// handshakeTimeout is for TLS and the request together, and then again for the stream's first byte.
	// Past it the connection is closed, however much it has trickled in.
	handshakeTimeout = 5 * time.Second
	// maxHeader is many times what a browser sends. A larger request is refused.
	maxHeader = 8 << 10
)

// handshake is an admitted TCP connection on its way to becoming a [Conn].
type handshake struct {
	*tcpSocket
	ticket   *admission.Ticket
	deadline *time.Timer
	finished atomic.Bool
}

// handshakeKey finds a request's handshake in its context.
type handshakeKey struct{}

func (h *handshake) finish() {
	h.finished.Store(true)
	h.deadline.Stop()
}

// gatedListener admits or refuses a connection before any work is spent on it.
type gatedListener struct {
	net.Listener
	owner *Listener
}

func (g gatedListener) Accept() (net.Conn, error) {
	l := g.owner
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		ticket, err := l.gate.Admit(conn.RemoteAddr(), l.unaccepted())
		if err != nil {
			_ = conn.Close()
			continue
		}
		h := &handshake{tcpSocket: newTCPSocket(conn), ticket: ticket}
		l.workers.Add(1)
		h.mu.Lock() // the deadline may pass at once, in principle
		h.deadline = time.AfterFunc(handshakeTimeout, func() { _ = h.Close() })
		h.onGone = func() {
			h.deadline.Stop()
			if !h.finished.Load() && l.open.Err() == nil {
				l.gate.CountUnfit()
			}
			ticket.Release()
			l.workers.Done()
		}
		h.mu.Unlock()
		return h, nil
	}
}

func (l *Listener) serveHTTP() {
	var listener net.Listener = gatedListener{l.tcp, l}
	if l.certificates != nil {
		config := l.certificates.ServerTLS()
		// Unity and older Windows have no TLS 1.3.
		config.MinVersion, config.DynamicRecordSizingDisabled = tls.VersionTLS12, true
		listener = tls.NewListener(listener, config)
	}
	l.http = &http.Server{
		Handler: http.HandlerFunc(l.upgrade), MaxHeaderBytes: maxHeader, ReadHeaderTimeout: handshakeTimeout,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), // failed handshakes are counted
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			if secure, ok := conn.(*tls.Conn); ok {
				conn = secure.NetConn()
			}
			return context.WithValue(ctx, handshakeKey{}, conn)
		},
	}
	l.http.SetKeepAlivesEnabled(false)
	l.workers.Go(func() { _ = l.http.Serve(listener) })
}

// unbuffered gives the WebSocket a write buffer that holds little more than a frame's header. A
// message then goes straight to TLS, and not through memory of its own that has left the cache.
type unbuffered struct{ http.ResponseWriter }

func (u unbuffered) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	const size = 256
	conn, buffers, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err == nil {
		buffers.Writer = bufio.NewWriterSize(conn, size)
	}
	return conn, buffers, err
}

func (l *Listener) upgrade(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path != path:
		http.Error(w, "this is a game server: ask for a WebSocket at "+path, http.StatusNotFound)
		return
	case !trust.AllowsOrigin(l.origins, r.Header.Get("Origin")):
		http.Error(w, "pages of this origin may not join", http.StatusForbidden)
		return
	}
	ws, err := websocket.Accept(unbuffered{w}, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the origin has been checked
	if err != nil {
		return
	}
	h := r.Context().Value(handshakeKey{}).(*handshake)
	h.ticket.EndHandshake()
	// While the socket is open it counts among the workers, so Close cannot be done waiting for them.
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closing {
		go func() { _ = ws.CloseNow() }()
		return
	}
	h.deadline.Reset(handshakeTimeout)
	l.workers.Go(func() { l.serve(ws, h) }) // on a small stack, and without the request's memory
}
