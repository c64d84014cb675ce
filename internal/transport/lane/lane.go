package lane

import (
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/transport/congestion"
	"github.com/tickwire/tickwire/internal/transport/offload"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/internal/transport/sframe"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// queueTolerance is the standing queue at which the lane backs off.
	queueTolerance = 12 * time.Millisecond
	// requestGap is the least time between two requests for a report: two ticks at 30 Hz.
	requestGap = 55 * time.Millisecond
	// The lane stops once so many requests have had no answer, and the first is so much overdue.
	stopRequests, stopAfter = 6, 400 * time.Millisecond
	// A client probes a stopped lane at each requestGap at first, and then at each slowProbeGap.
	quickProbes, slowProbeGap = 12, time.Second
	// reportWait is how long a report waits for this tick's datagrams to take it along.
	reportWait = 8 * time.Millisecond
)

// Lane is one end of one connection's lane. Any goroutine may call its methods.
type Lane struct {
	socket *Socket
	inbox  *queue.Inbox

	mu     sync.Mutex
	closed bool
	// up is set while the other side answers requests, which shows that UDP works both ways.
	up bool
	// route is nil on the server until an address has answered a challenge.
	route     *offload.Route
	challenge challenge

	out     direction
	counter uint64
	in      opener
	control congestion.Controller
	owed    owedReport
	probeAt time.Duration
	stats   netsys.Stats
}

// owedReport answers the newest request that has arrived.
type owedReport struct {
	congestion.Report
	due bool
	// noticedAt is when the connection's tick first saw it, or 0.
	arrivedAt, noticedAt time.Duration
}

// sealing is the storage for one packet. Lanes share it, which keeps it in the processor's cache.
type sealing struct {
	plaintext [maxPlaintext]byte
	frame     [sframe.MaxHeader + maxPlaintext + sframe.MaxTag]byte
}

var sealings = sync.Pool{New: func() any { return new(sealing) }}

func newLane(s *Socket, out, in direction, inbox *queue.Inbox) *Lane {
	return &Lane{socket: s, inbox: inbox, out: out, in: opener{direction: in}, control: congestion.New(queueTolerance)}
}

// Send seals and queues datagrams, and reports whether it has. A lane that is not up takes none.
// The stream's bytes share the path, so they count towards its rate.
func (l *Lane) Send(datagrams [][]byte, streamBytes int) bool {
	now := l.socket.now()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.up {
		return false
	}
	// On a slow path a datagram's own length would look like a queue, so the request goes ahead in a packet of its own.
	if (len(datagrams) == 0 || l.control.Full()) && l.control.RequestDue(now, requestGap) {
		l.sendTrain(nil, now)
	}
	if len(datagrams) > 0 {
		l.sendTrain(datagrams, now)
	}
	l.control.Sent(streamBytes)
	return true
}

// sendTrain sends a packet for each datagram, or one without. The first has the request, so that
// the round trip leaves out the train's own length. The last has the report, so that the others stay of one size.
func (l *Lane) sendTrain(datagrams [][]byte, now time.Duration) {
	storage := sealings.Get().(*sealing)
	defer sealings.Put(storage)
	for i := range max(len(datagrams), 1) {
		var p packet
		if i < len(datagrams) {
			p.flags, p.datagram = hasDatagram, datagrams[i]
		}
		if i == 0 && l.control.RequestDue(now, requestGap) {
			p.flags |= hasRequest
			l.control.Request(l.counter, now)
		}
		if i >= len(datagrams)-1 && l.owed.due {
			p.flags, p.report, l.owed.due = p.flags|hasReport, l.owed.Report, false
			p.report.Delay = now - l.owed.arrivedAt
		}
		l.write(&p, l.route, storage)
	}
	l.stats.DatagramsSent += uint64(len(datagrams))
}

func (l *Lane) write(p *packet, route *offload.Route, storage *sealing) {
	frame := l.out.key(l.counter).Seal(storage.frame[:0], l.counter, p.append(storage.plaintext[:0]), nil)
	l.counter++
	l.socket.udp.Write(frame, route)
	l.control.Sent(len(frame))
	l.stats.BytesSent += uint64(len(frame))
}

// Flush hands the kernel what all the socket's lanes have queued.
func (l *Lane) Flush() { l.socket.udp.Flush() }

// Poll reads the socket if it is time to, and does the lane's upkeep.
func (l *Lane) Poll() {
	now := l.socket.now()
	l.socket.poll(now, pollGap)
	if l.upkeep(now) && !l.socket.server {
		l.Flush()
	}
}

// upkeep stops a lane that gets no answers, and sends what cannot wait for a datagram. It reports whether there was any.
func (l *Lane) upkeep(now time.Duration) (sent bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.route == nil {
		return false
	}
	if l.control.Awaited() >= stopRequests && l.control.Overdue(now) > stopAfter+l.control.RTT() {
		l.up = false
	}
	if l.owed.due && l.owed.noticedAt == 0 {
		l.owed.noticedAt = now
	}
	reports := l.owed.due && (!l.up || now-l.owed.noticedAt >= reportWait)
	if !reports && !l.probes(now) {
		return false
	}
	l.probeAt = now
	l.sendTrain(nil, now)
	return true
}

// probes reports whether to ask for a report with no datagram to send. A server's stopped lane only
// answers, so that it sends nothing to a client that has gone.
func (l *Lane) probes(now time.Duration) bool {
	gap := requestGap
	switch {
	case l.up:
		return l.control.Overdue(now) > stopAfter/4 && now-l.probeAt >= gap && l.control.RequestDue(now, 2*gap)
	case l.socket.server:
		return false
	case l.control.Awaited() >= quickProbes:
		gap = slowProbeGap
	}
	return (l.counter == 0 || now-l.probeAt >= gap) && l.control.RequestDue(now, requestGap)
}

func (l *Lane) receive(h sframe.Header, a *offload.Arrival, at time.Duration) verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return unknownKey
	}
	newest := h.Counter >= l.in.next
	plaintext, v := l.in.open(h, a.Bytes)
	if v != accepted {
		return v
	}
	var p packet
	if !p.parse(plaintext) {
		return unreadable
	}
	l.stats.BytesReceived += uint64(len(a.Bytes))
	if p.has(hasDatagram) {
		l.inbox.Push(p.datagram)
	}
	if p.has(hasRequest) && h.Counter >= l.owed.ID {
		l.owed.Report, l.owed.arrivedAt = congestion.Report{ID: h.Counter, Received: l.in.opened - 1}, at
		if !l.owed.due {
			l.owed.due, l.owed.noticedAt = true, 0
		}
	}
	if l.socket.server {
		l.checkAddress(&p, a, newest, at)
	} else if p.has(hasChallenge) {
		l.sendToken(hasResponse, p.token, l.route)
	}
	if p.has(hasReport) && l.control.Answer(p.report, at) {
		l.up = true
	}
	return accepted
}

// Stats returns the lane's traffic, and whether it is up. Only then has it a round trip and a window.
func (l *Lane) Stats() (stats netsys.Stats, up bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats = l.stats
	stats.PacketsSent, stats.PacketsLost = l.counter, l.control.Lost()
	if l.up {
		stats.RTT, stats.Window = l.control.RTT(), l.control.Window()
	}
	return stats, l.up
}

// Close takes in what has arrived, and then forgets the lane's keys. Call it once.
func (l *Lane) Close() {
	l.socket.poll(l.socket.now(), 0)
	l.mu.Lock()
	l.closed, l.up = true, false
	l.mu.Unlock()
	l.socket.remove(l)
}
