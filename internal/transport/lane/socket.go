package lane

import (
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/internal/transport/offload"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/internal/transport/sframe"
)

const (
	// pollGap keeps one tick's connections from each reading the socket again.
	pollGap = 4 * time.Millisecond
	// A tick reads at most so many packets, which takes a few milliseconds. The rest wait in the socket.
	serverBudget, clientBudget = 2048, 512

	// A server's socket is also read apart from any tick, after a pause that shortens while that
	// finds more than sweepTarget packets. So its buffer cannot fill while ticks are slow or absent.
	minSweepPause, maxSweepPause = time.Millisecond, 40 * time.Millisecond
	sweepTarget                  = 128

	// socketBuffer holds a tick's packets for a thousand clients, if the system grants it.
	socketBuffer = 8 << 20
)

// Ignored counts the packets that a socket has passed over, by cause.
type Ignored struct{ Unreadable, UnknownKey, Forged, Replayed uint64 }

// Socket is the UDP socket of a server's lanes, or of a client's one. Any goroutine may call its methods.
type Socket struct {
	udp    offload.Polled
	server bool
	start  time.Time
	// polledAt is the last time that the socket was read, and lately counts the packets since the last sweep.
	polledAt, lately atomic.Int64
	verdicts         [verdicts]atomic.Uint64

	mu    sync.Mutex
	lanes map[uint32]*Lane

	stop    chan struct{}
	sweeper sync.WaitGroup
}

// Listen takes over a socket for a server.
func Listen(conn net.PacketConn) *Socket {
	if udp, ok := conn.(*net.UDPConn); ok {
		offload.GrowBuffers(udp, socketBuffer)
	}
	s := newSocket(true)
	s.open(conn, offload.ManyPeers)
	s.sweeper.Go(s.sweep)
	return s
}

// Connect takes over a socket for a client's lane, whose datagrams go to an inbox. Closing the lane closes the socket.
func Connect(conn net.PacketConn, server netip.AddrPort, keys Keys, inbox *queue.Inbox) *Lane {
	s := newSocket(false)
	l := newLane(s, keys.up(), keys.down(), inbox)
	l.route, s.lanes[0] = offload.NewRoute(server, netip.Addr{}), l
	s.open(conn, offload.OnePeer)
	return l
}

func newSocket(server bool) *Socket {
	return &Socket{server: server, start: time.Now(), lanes: map[uint32]*Lane{}, stop: make(chan struct{})}
}

func (s *Socket) open(conn net.PacketConn, side offload.Side) {
	s.mu.Lock() // a packet may come at once, and its answer needs s.udp
	defer s.mu.Unlock()
	s.udp = offload.NewPolled(conn, side, s.receive)
}

// Add makes a lane with fresh keys for one of the server's clients. The suite must be a known one.
func (s *Socket) Add(suite sframe.Suite, inbox *queue.Inbox) (*Lane, Keys) {
	s.mu.Lock()
	defer s.mu.Unlock()
	keys := newKeys(suite)
	for s.lanes[keys.ID] != nil {
		keys = newKeys(suite)
	}
	l := newLane(s, keys.down(), keys.up(), inbox)
	s.lanes[keys.ID] = l
	return l, keys
}

// Ignored returns the counts so far.
func (s *Socket) Ignored() Ignored {
	v := &s.verdicts
	return Ignored{v[unreadable].Load(), v[unknownKey].Load(), v[forged].Load(), v[replayed].Load()}
}

// Close sends what is queued and frees the port. Call it once.
func (s *Socket) Close() error {
	close(s.stop)
	s.sweeper.Wait()
	return s.udp.Close()
}

func (s *Socket) now() time.Duration { return time.Since(s.start) }

// poll reads the socket, unless that has been done within a gap.
func (s *Socket) poll(now, gap time.Duration) {
	if last := s.polledAt.Load(); now-time.Duration(last) < gap && last != 0 {
		return
	}
	budget := clientBudget
	if s.server {
		budget = serverBudget
	}
	s.lately.Add(int64(s.udp.Poll(budget)))
	s.polledAt.Store(int64(s.now()))
}

func (s *Socket) sweep() {
	pause := maxSweepPause
	timer := time.NewTimer(pause)
	defer timer.Stop()
	for ; ; timer.Reset(pause) {
		select {
		case <-s.stop:
			return
		case <-timer.C:
		}
		s.poll(s.now(), pause/2)
		packets := time.Duration(s.lately.Swap(0))
		pause = min(max(pause*sweepTarget/max(packets, sweepTarget/2), minSweepPause), maxSweepPause)
	}
}

func (s *Socket) receive(a *offload.Arrival) {
	if v := s.deliver(a); v != accepted {
		s.verdicts[v].Add(1)
	}
}

func (s *Socket) deliver(a *offload.Arrival) verdict {
	h, size := sframe.ParseHeader(a.Bytes)
	if size == 0 {
		return unreadable
	}
	var id uint32
	if s.server {
		id = uint32(h.KeyID)
	}
	s.mu.Lock()
	l := s.lanes[id]
	s.mu.Unlock()
	if l == nil {
		return unknownKey
	}
	return l.receive(h, a, a.At.Sub(s.start))
}

// remove forgets a lane that is closing.
func (s *Socket) remove(l *Lane) {
	if !s.server {
		_ = s.Close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.lanes, uint32(l.in.id))
}
