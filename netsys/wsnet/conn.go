package wsnet

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/internal/transport/congestion"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/lane"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/internal/transport/sframe"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// streamWindow is how much of the stream may be on its way or unread. The sender waits for credit past it.
	streamWindow = 256 << 10
	// creditStep is how much is read before credit is given for it.
	creditStep = streamWindow / 4
	// maxUnreadDatagrams covers half a second at eight datagrams a tick. Further ones are dropped and counted.
	maxUnreadDatagrams = 128

	// tcpTolerance is the queue at which the engine is told to send less over TCP. Pongs have no
	// time of arrival from the kernel, so it leaves room for a busy peer.
	tcpTolerance = 80 * time.Millisecond
	pingGap      = 150 * time.Millisecond
	// stallAfter is how late a pong may be before datagrams are dropped.
	stallAfter = 250 * time.Millisecond
)

// Conn is one end of a WebSocket connection, and a [netsys.Conn]. It keeps one goroutine, which reads the WebSocket.
type Conn struct {
	ws         *websocket.Conn
	tcp        *tcpSocket
	side       side
	maxBacklog int
	start      time.Time
	done       chan struct{}
	inbox      queue.Inbox
	// udp is nil until a lane has been offered.
	udp atomic.Pointer[lane.Lane]

	mu sync.Mutex
	// unsent waits for credit, and credit is how many more bytes the peer takes.
	unsent queue.FIFO[byte]
	credit int
	// unread waits for ReadStream, and taken is what that has handed out since credit was last given.
	unread  queue.FIFO[byte]
	taken   int
	control congestion.Controller
	pings   uint64
	stats   netsys.Stats
	// message is the one being put together, or nil, and records counts what is in it.
	message *[]byte
	records int
	ending
}

// side is what only a server's or only a client's connection does. Each function may be nil.
type side struct {
	// started is called at the stream's first byte, and answered by the first Send.
	started, answered func()
	// onRequest and onOffer take the lane's records. Each is called at most once.
	onRequest func(suite sframe.Suite) (*lane.Lane, offer)
	onOffer   func(offer) *lane.Lane
	// reading, if set, paces the peer's messages.
	reading *rate.Limiter
	// batched is set if the lane's packets wait for the end of the tick.
	batched bool
}

func newConn(ws *websocket.Conn, tcp *tcpSocket, maxBacklog int) *Conn {
	ws.SetReadLimit(maxMessage)
	return &Conn{
		ws: ws, tcp: tcp, maxBacklog: maxBacklog, start: time.Now(), done: make(chan struct{}),
		inbox: queue.Inbox{Limit: maxUnreadDatagrams}, credit: streamWindow, control: congestion.New(tcpTolerance),
	}
}

// Send queues stream bytes and datagrams, and never waits. Over TCP, datagrams that would have to
// wait are dropped and counted. Once the peer has closed, what is sent is discarded.
func (c *Conn) Send(stream []byte, datagrams [][]byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return contract.Closed()
	case c.closing:
		return c.finalErr()
	}
	if err := contract.CheckSend(stream, datagrams, c.unsent.Len(), c.maxBacklog); err != nil {
		return err
	}
	if c.side.answered != nil {
		c.side.answered()
		c.side.answered = nil
	}
	c.unsent.Push(stream...)
	streamed := c.addStream()
	if udp := c.udp.Load(); udp == nil || !udp.Send(datagrams, streamed) {
		c.addDatagrams(datagrams)
	} else if !c.side.batched {
		defer udp.Flush() // after the stream, as a datagram may wait for its commit
	}
	c.flush()
	return nil
}

// EndTick is for the engine. It hands the kernel the UDP packets of all the listener's connections
// in a few calls. Without it they leave within five milliseconds.
func (c *Conn) EndTick() {
	if udp := c.udp.Load(); udp != nil {
		udp.Flush()
	}
}

// ReadStream appends to buf the stream bytes that have arrived.
func (c *Conn) ReadStream(buf []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.taken += c.unread.Len()
	if c.taken >= creditStep && c.err == nil {
		c.addNumber(creditRecord, uint64(c.taken))
		c.flush()
		c.taken = 0
	}
	return append(buf, c.unread.Pop(c.unread.Len())...)
}

// ReadDatagram returns the next datagram that has arrived, by either way. At least 128 can wait, and further
// ones are dropped and counted. It also drives the UDP lane, so call it in every tick.
func (c *Conn) ReadDatagram() ([]byte, bool) {
	d, ok := c.inbox.Pop()
	if udp := c.udp.Load(); !ok && udp != nil {
		udp.Poll()
		return c.inbox.Pop()
	}
	return d, ok
}

// OnUDP reports whether this end's datagrams now travel on the UDP lane.
func (c *Conn) OnUDP() bool {
	_, up := c.laneStats()
	return up
}

func (c *Conn) laneStats() (_ netsys.Stats, up bool) {
	if udp := c.udp.Load(); udp != nil {
		return udp.Stats()
	}
	return netsys.Stats{}, false
}

// Stats describes the way that datagrams now take, and the traffic so far. A WebSocket message counts
// as a packet, and its bytes leave out TLS's and the WebSocket's own.
func (c *Conn) Stats() netsys.Stats {
	stats, up := c.laneStats()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !up {
		stats.RTT, stats.Window = c.control.RTT(), c.control.Window()
	}
	stats.Backlog, stats.DatagramsDropped = c.unsent.Len(), c.stats.DatagramsDropped+c.inbox.Dropped()
	stats.BytesSent += c.stats.BytesSent
	stats.BytesReceived += c.stats.BytesReceived
	stats.PacketsSent += c.stats.PacketsSent
	stats.DatagramsSent += c.stats.DatagramsSent
	return stats
}
