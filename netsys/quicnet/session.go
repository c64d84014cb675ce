package quicnet

import (
	"context"
	"io"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/netsys"
)

const (
	alpn = "tickwire/1"
	// handshakeTimeout is how long a silent peer may hold up the handshake, or the opening of the
	// stream. Past it, the connection is closed.
	handshakeTimeout = 5 * time.Second
	// idleTimeout ends a connection on which nothing arrives. It spans three keep-alives.
	idleTimeout = 10 * time.Second
	keepAlive   = 3 * time.Second
	// receiveWindow bounds the stream bytes that quic-go holds for us. Past it, the peer waits.
	receiveWindow = 256 << 10
	// smallestPacket is the size that every QUIC path carries, and that netsys.MaxDatagram fits.
	smallestPacket = 1200
)

// closeCode tells the peer how a connection ended.
type closeCode uint32

const (
	// codeFinished is an orderly close.
	codeFinished closeCode = iota
	// codeTimedOut says that the peer did not open or finish its stream in time.
	codeTimedOut
	// codeProtocol says that the peer broke the rules in the package's documentation.
	codeProtocol
	// codePageClosed comes from a browser page that sent its goodbye and could not wait for it to arrive.
	codePageClosed
)

// session is what a Conn needs of the protocol beneath it: raw QUIC, or a WebTransport session.
type session interface {
	// Read and Write use the stream and may wait. Close finishes its sending half.
	io.ReadWriteCloser
	// tryWrite queues all of p or none of it, and never waits.
	tryWrite(p []byte) bool
	// sendDatagram waits while the protocol's own queue is full.
	sendDatagram(p []byte) error
	// pollDatagram returns a datagram that has arrived, and never waits.
	pollDatagram() ([]byte, bool)
	// exchangeReceipts tells the peer that its stream was read to the end. It then waits until the
	// peer says the same, or the session ends.
	exchangeReceipts()
	// announceGoodbye is for a peer that will not see why the session is ended. It sends the text
	// apart from the stream, and may wait.
	announceGoodbye(text string)
	// pathStats fills the fields that only the protocol knows.
	pathStats() netsys.Stats
	// end closes the session at once. Only the first call has an effect.
	end(code closeCode, why string)
	// ended returns a channel that is closed when the session has ended.
	ended() <-chan struct{}
}

func newQUICConfig(incomingStreams int64) *quic.Config {
	return &quic.Config{
		HandshakeIdleTimeout:           handshakeTimeout,
		MaxIdleTimeout:                 idleTimeout,
		KeepAlivePeriod:                keepAlive,
		InitialStreamReceiveWindow:     receiveWindow,
		MaxStreamReceiveWindow:         receiveWindow,
		InitialConnectionReceiveWindow: receiveWindow,
		MaxConnectionReceiveWindow:     receiveWindow,
		MaxIncomingStreams:             incomingStreams,
		MaxIncomingUniStreams:          1, // the receipt
		RequireStreamCreditRelease:     true,
		InitialPacketSize:              smallestPacket,
		EnableDatagrams:                true,
		// quic-go never lowers an MTU that it has found, so a path that narrows would lose every full packet.
		DisablePathMTUDiscovery: true,
	}
}

// rawSession is a session on a QUIC connection of its own.
type rawSession struct {
	*quic.Stream
	conn *quic.Conn
	poll context.Context
}

func newRawSession(conn *quic.Conn, stream *quic.Stream) *rawSession {
	return &rawSession{Stream: stream, conn: conn, poll: newPollContext()}
}

func (s *rawSession) tryWrite(p []byte) bool      { return s.TryWriteAll(p) == nil }
func (s *rawSession) sendDatagram(p []byte) error { return s.conn.SendDatagram(p) }
func (s *rawSession) ended() <-chan struct{}      { return s.conn.Context().Done() }
func (s *rawSession) end(c closeCode, why string) { closeQUIC(s.conn, c, why) }

func (s *rawSession) pollDatagram() ([]byte, bool) {
	d, _ := s.conn.ReceiveDatagram(s.poll) // the stream's reader reports how a connection ends
	return d, d != nil
}

// announceGoodbye does nothing, as the close of a QUIC connection carries the text.
func (s *rawSession) announceGoodbye(string) {}

func (s *rawSession) exchangeReceipts() { exchangeReceipts(s.conn) }

// uniStreams is a QUIC connection or a WebTransport session, whose streams differ in type.
type uniStreams[Out io.Closer, In any] interface {
	OpenUniStream() (Out, error)
	AcceptUniStream(context.Context) (In, error)
	Context() context.Context
}

func exchangeReceipts[Out io.Closer, In any](s uniStreams[Out, In]) {
	// Without our receipt the peer closes at its deadline, so a failure here loses nothing.
	if receipt, err := s.OpenUniStream(); err == nil {
		_ = receipt.Close()
	}
	_, _ = s.AcceptUniStream(s.Context())
}

func (s *rawSession) pathStats() netsys.Stats { return pathStats(s.conn) }

func pathStats(conn *quic.Conn) netsys.Stats {
	q := conn.ConnectionStats()
	return netsys.Stats{
		RTT: q.SmoothedRTT, Window: int(q.CongestionWindow),
		BytesSent: q.BytesSent, BytesReceived: q.BytesReceived,
		PacketsSent: q.PacketsSent, PacketsLost: q.PacketsLost,
	}
}

func closeQUIC(conn *quic.Conn, code closeCode, why string) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(code), why) // always nil
}

// pollContext makes ReceiveDatagram non-blocking: Done is closed, but Err is nil. That saves a
// goroutine for each connection and a wake-up for each datagram. A cancelled context would not do,
// as quic-go checks Err before it looks at its queue.
type pollContext struct {
	context.Context
	closed chan struct{}
}

func newPollContext() pollContext {
	closed := make(chan struct{})
	close(closed)
	return pollContext{context.Background(), closed}
}

func (p pollContext) Done() <-chan struct{} { return p.closed }
