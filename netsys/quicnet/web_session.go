package quicnet

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/tickwire/tickwire/netsys"
)

// webSession is a WebTransport session. It has its QUIC connection to itself, and ends with it.
type webSession struct {
	*webtransport.Stream
	session *webtransport.Session
	conn    *quic.Conn
	inbox   *webInbox
}

// tryWrite always fails, as WebTransport has only blocking writes. Conn.flush makes those.
func (s *webSession) tryWrite([]byte) bool        { return false }
func (s *webSession) sendDatagram(p []byte) error { return s.session.SendDatagram(p) }
func (s *webSession) ended() <-chan struct{}      { return s.session.Context().Done() }
func (s *webSession) end(c closeCode, why string) { closeQUIC(s.conn, c, why) }

// Read translates the end of a session into the error that a raw QUIC connection would give.
func (s *webSession) Read(p []byte) (int, error) {
	n, err := s.Stream.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if e, ok := errors.AsType[*webtransport.SessionError](s.closeCause()); ok && e.Remote {
		return n, &quic.ApplicationError{Remote: true, ErrorCode: quic.ApplicationErrorCode(e.ErrorCode), ErrorMessage: e.Message}
	}
	err = cmp.Or(context.Cause(s.conn.Context()), err)
	if isCleanHTTPClose(err) {
		return n, &quic.ApplicationError{Remote: true, ErrorCode: quic.ApplicationErrorCode(codeFinished)}
	}
	return n, err
}

// closeCause returns why the session closed, if it has. The stream's own error may hide the cause:
// the close fails a pending write, and Conn.flush then ends the whole connection.
func (s *webSession) closeCause() error {
	_, err := s.session.OpenUniStream() // only a probe: an unwritten stream sends nothing
	return err
}

// isCleanHTTPClose reports whether the peer closed its HTTP/3 connection without an error. That close
// can arrive before the close of the session.
func isCleanHTTPClose(err error) bool {
	if e, ok := errors.AsType[*http3.Error](err); ok {
		return e.ErrorCode == http3.ErrCodeNoError
	}
	e, ok := errors.AsType[*quic.ApplicationError](err)
	return ok && e.ErrorCode == quic.ApplicationErrorCode(http3.ErrCodeNoError)
}

func (s *webSession) pollDatagram() ([]byte, bool) { return s.inbox.pop() }

func (s *webSession) pathStats() netsys.Stats {
	stats := pathStats(s.conn)
	stats.DatagramsDropped = s.inbox.dropped.Load()
	return stats
}

func (s *webSession) exchangeReceipts() { exchangeReceipts(s.session) }

// announceGoodbye uses a unidirectional stream, as a browser shows a page nothing of a connection's close.
func (s *webSession) announceGoodbye(text string) {
	// After a failure the page still has the stream's own goodbye to wait for.
	if stream, err := s.session.OpenUniStream(); err == nil {
		_, _ = io.WriteString(stream, text)
		_ = stream.Close()
	}
}
