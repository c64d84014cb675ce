package wsnet

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/transport/offload"
)

const (
	// maxUnwritten is well above the stream's window and a tick's datagrams, so only a peer that pings
	// and never reads can reach it. Its connection is then closed.
	maxUnwritten = 1 << 20
	// lastWriteWait is how long a closed socket goes on writing what it holds.
	lastWriteWait = time.Second
)

// writes is storage that sockets share, which keeps it in the processor's cache.
var writes = sync.Pool{New: func() any { return new(make([]byte, 0, maxMessage)) }}

var errUnwritten = errors.New("the peer does not read what it asks for")

// tcpSocket lies beneath TLS, and makes Write return at once. What the kernel does not take waits
// here for a goroutine, so the tick itself can write, and usually wakes nobody.
type tcpSocket struct {
	net.Conn
	tryWrite func([]byte) int
	// Once the socket is closed, onGone is called if it is set, and then gone is closed.
	onGone func()
	gone   chan struct{}

	mu sync.Mutex
	// unwritten lies in borrowed storage until it has to wait for the goroutine.
	unwritten []byte
	borrowed  *[]byte
	// corked is set while several writes collect for one system call, and draining while the goroutine runs.
	corked, draining, closing bool
	err                       error
}

func newTCPSocket(conn net.Conn) *tcpSocket {
	return &tcpSocket{Conn: conn, tryWrite: offload.TryWriter(conn), gone: make(chan struct{})}
}

func (s *tcpSocket) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closing:
		return 0, net.ErrClosed
	case s.err == nil && len(s.unwritten)+len(b) > maxUnwritten:
		s.err = errUnwritten
		_ = s.Conn.Close()
	}
	if s.err != nil {
		return 0, s.err
	}
	if s.unwritten == nil {
		s.borrowed = writes.Get().(*[]byte)
		s.unwritten = *s.borrowed
	}
	s.unwritten = append(s.unwritten, b...)
	s.push()
	return len(b), nil
}

// cork holds writes back, or with false lets them go together.
func (s *tcpSocket) cork(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.corked = on
	s.push()
}

func (s *tcpSocket) push() {
	if s.corked || s.draining || len(s.unwritten) == 0 || s.err != nil {
		return
	}
	rest := s.unwritten[s.tryWrite(s.unwritten):]
	s.unwritten = nil
	if len(rest) > 0 {
		s.unwritten, s.draining = slices.Clone(rest), true
		go s.drain()
	}
	writes.Put(s.borrowed)
}

func (s *tcpSocket) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.unwritten) > 0 && s.err == nil {
		b := s.unwritten // appending leaves these bytes as they are
		s.mu.Unlock()
		_, err := s.Conn.Write(b)
		s.mu.Lock()
		s.unwritten, s.err = s.unwritten[len(b):], cmp.Or(s.err, err)
	}
	s.unwritten, s.draining = nil, false
	if s.closing {
		s.finish()
	}
}

// blocked reports whether the kernel has left more than a tick's datagrams waiting.
func (s *tcpSocket) blocked() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.draining && len(s.unwritten) > maxMessage
}

// SetDeadline and SetWriteDeadline leave writing alone: no Write waits, and TLS would cut off its own last bytes.
func (s *tcpSocket) SetDeadline(t time.Time) error { return s.SetReadDeadline(t) }

func (s *tcpSocket) SetWriteDeadline(time.Time) error { return nil }

// Close ends reading at once, and writing when all has been written or lastWriteWait is over.
func (s *tcpSocket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return nil
	}
	s.corked = false
	s.push()
	s.closing = true
	if !s.draining {
		s.finish()
		return nil
	}
	return errors.Join(s.SetReadDeadline(time.Now()), s.Conn.SetWriteDeadline(time.Now().Add(lastWriteWait)))
}

func (s *tcpSocket) finish() {
	_ = s.Conn.Close()
	if s.onGone != nil {
		s.onGone()
	}
	close(s.gone)
}
