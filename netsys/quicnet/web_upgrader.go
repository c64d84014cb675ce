package quicnet

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/tickwire/tickwire/internal/transport/trust"
)

const (
	// webPath is where a WebTransport session is asked for. Like the ALPN, it names the version.
	webPath = "/" + alpn
	// webStreams allows two bidirectional streams: the session's request and the engine's stream.
	// A peer that opens more has to wait.
	webStreams = 2
	// webUniStreams allows HTTP/3's own three unidirectional streams, one of a reserved type that
	// HTTP/3 lets a client add, and the receipt. A peer that opens more has to wait.
	webUniStreams = 5
	// maxWebHeader is many times what a browser sends. A larger request is refused.
	maxWebHeader = 8 << 10
)

// webUpgrader turns one HTTP/3 connection into one WebTransport session.
type webUpgrader struct {
	conn      *quic.Conn
	server    *webtransport.Server
	origins   []string
	requested atomic.Bool
	session   chan *webtransport.Session
}

func newWebUpgrader(conn *quic.Conn, origins []string) *webUpgrader {
	u := &webUpgrader{conn: conn, origins: origins, session: make(chan *webtransport.Session, 1)}
	u.server = &webtransport.Server{
		H3: &http3.Server{Handler: u, MaxHeaderBytes: maxWebHeader},
		// Safari is reported to refuse a server that states no limits. QUIC's own are the ones that bind.
		Config:      &webtransport.Config{MaxIncomingStreams: webStreams, MaxIncomingUniStreams: webUniStreams, MaxIncomingData: receiveWindow},
		CheckOrigin: func(*http.Request) bool { return true }, // ServeHTTP checks it, and explains a refusal
	}
	return u
}

// ServeHTTP answers a connection's one request. A second request closes the connection, as no limit
// of the engine would count that work.
func (u *webUpgrader) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if u.requested.Swap(true) {
		closeQUIC(u.conn, codeProtocol, "a connection carries one request")
		return
	}
	if r.URL.Path != webPath {
		http.Error(w, "this is a game server: ask for a WebTransport session at "+webPath, http.StatusNotFound)
		return
	}
	if !trust.AllowsOrigin(u.origins, r.Header.Get("Origin")) {
		http.Error(w, "pages of this origin may not join", http.StatusForbidden)
		return
	}
	s, err := u.server.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	u.session <- s
}

// serve speaks HTTP/3 until the connection ends.
func (u *webUpgrader) serve() {
	if err := u.server.ServeQUICConn(u.conn); err != nil {
		closeQUIC(u.conn, codeProtocol, "HTTP/3 could not start")
	}
}

// accept waits for the session and its stream.
func (u *webUpgrader) accept(ctx context.Context) (session, error) {
	select {
	case s := <-u.session:
		inbox := webInboxOf(u.conn)
		inbox.attach(s)
		stream, err := s.AcceptStream(ctx)
		if err != nil {
			return nil, err
		}
		return &webSession{Stream: stream, session: s, conn: u.conn, inbox: inbox}, nil
	case <-u.conn.Context().Done():
		return nil, context.Cause(u.conn.Context())
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
