package impair

import (
	"bytes"
	"net"
	"sync"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxPacket is larger than any packet that a transport sends. A longer one would be cut short.
	maxPacket = 1500
	// maxLinger is how long a closed socket goes on sending its delayed packets. Later ones are lost.
	maxLinger = time.Second
)

type packet struct {
	data []byte
	addr net.Addr
}

type impairedSocket struct {
	net.PacketConn
	out, in *delayLine
	workers sync.WaitGroup
}

// NewSocket passes the packets of both directions through a model of a bad link, on the real clock.
// Read deadlines are not supported: Close ends a read, and closes socket.
func NewSocket(socket net.PacketConn, c netsys.Conditions, seed uint64) net.PacketConn {
	s := &impairedSocket{PacketConn: socket, out: newDelayLine(c, seed, 0), in: newDelayLine(c, seed, 1)}
	s.workers.Go(func() {
		for p, ok := s.out.take(); ok; p, ok = s.out.take() {
			_, _ = socket.WriteTo(p.data, p.addr) // a failed write is one more lost packet
		}
		_ = socket.Close()
	})
	s.workers.Go(func() {
		defer s.in.close(0)
		for buf := make([]byte, maxPacket); ; {
			n, addr, err := socket.ReadFrom(buf)
			if err != nil {
				return
			}
			s.in.put(buf[:n], addr)
		}
	})
	return s
}

func (s *impairedSocket) WriteTo(p []byte, addr net.Addr) (int, error) {
	s.out.put(p, addr)
	return len(p), nil
}

func (s *impairedSocket) ReadFrom(buf []byte) (int, net.Addr, error) {
	p, ok := s.in.take()
	if !ok {
		return 0, nil, net.ErrClosed
	}
	return copy(buf, p.data), p.addr, nil
}

// Close waits for the packets on their way out, the last of which tells the peer of the close.
func (s *impairedSocket) Close() error {
	s.out.close(maxLinger)
	s.workers.Wait()
	return nil
}

// delayLine delays and loses the packets of one direction, on the real clock. Only one goroutine
// may call take.
type delayLine struct {
	start   time.Time
	changed chan struct{}

	mu       sync.Mutex
	model    *Model
	inFlight DelayQueue[packet]
	closed   bool
	endAt    time.Duration
}

func newDelayLine(c netsys.Conditions, seed, stream uint64) *delayLine {
	return &delayLine{start: time.Now(), changed: make(chan struct{}, 1), model: New(c, seed, stream)}
}

func (l *delayLine) put(data []byte, addr net.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	outcome := l.model.Send(time.Since(l.start), len(data))
	for _, at := range outcome.At[:outcome.Copies] {
		l.inFlight.Add(at, packet{bytes.Clone(data), addr})
	}
	l.wake()
}

// close ends the line. Packets that are due within linger are still delivered.
func (l *delayLine) close(linger time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed, l.endAt = true, time.Since(l.start)+linger
	l.wake()
}

// wake makes take look again, without waiting for it.
func (l *delayLine) wake() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// take waits for the next packet. It reports false once the line is closed and drained.
func (l *delayLine) take() (packet, bool) {
	for {
		l.mu.Lock()
		now := time.Since(l.start)
		p, arrived := l.inFlight.Take(now)
		next, pending := l.inFlight.Next()
		drained := l.closed && (!pending || next > l.endAt)
		l.mu.Unlock()
		if arrived || drained {
			return p, arrived
		}
		var due <-chan time.Time
		if pending {
			due = time.After(next - now)
		}
		select {
		case <-due:
		case <-l.changed:
		}
	}
}
