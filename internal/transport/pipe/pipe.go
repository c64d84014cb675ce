// Package pipe is a perfect connection within one process, for a player who also hosts the match.
package pipe

import (
	"sync"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

// maxUnreadDatagrams covers half a second at the engine's top rate. Further ones are dropped, and
// counted by the end that did not read.
const maxUnreadDatagrams = 512

// New returns the two ends of a connection. Each may be used by a goroutine of its own.
func New() (a, b netsys.Conn) {
	s := &shared{}
	x, y := &end{shared: s}, &end{shared: s}
	x.peer, y.peer = y, x
	return x, y
}

// shared holds the lock over both ends.
type shared struct {
	mu    sync.Mutex
	ended bool
}

// end is one end of the connection. Its queues hold what the other end has sent.
type end struct {
	*shared
	peer      *end
	stream    queue.FIFO[byte]
	datagrams queue.Datagrams
	lastRead  []byte // the datagram that ReadDatagram last returned
	closed    bool
	stats     netsys.Stats
}

func (e *end) Send(stream []byte, datagrams [][]byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return contract.Closed()
	}
	if e.ended {
		return e.err()
	}
	if err := contract.CheckSend(stream, datagrams, e.peer.stream.Len(), defaults.MaxBacklog); err != nil {
		return err
	}
	if len(stream) > 0 {
		e.peer.stream.Push(stream...)
		e.count(stream)
	}
	for _, d := range datagrams {
		e.count(d)
		e.stats.DatagramsSent++
		if e.peer.datagrams.Len() < maxUnreadDatagrams {
			e.peer.datagrams.Push(d)
		} else {
			e.peer.stats.DatagramsDropped++
		}
	}
	return nil
}

func (e *end) count(packet []byte) {
	e.stats.PacketsSent++
	e.stats.BytesSent += uint64(len(packet))
	e.peer.stats.BytesReceived += uint64(len(packet))
}

func (e *end) ReadStream(buf []byte) []byte {
	e.mu.Lock()
	defer e.mu.Unlock()
	return append(buf, e.stream.Pop(e.stream.Len())...)
}

func (e *end) ReadDatagram() ([]byte, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.datagrams.Len() == 0 {
		return nil, false
	}
	e.lastRead = append(e.lastRead[:0], e.datagrams.Pop()...)
	return e.lastRead, true
}

func (e *end) Stats() netsys.Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	stats := e.stats
	stats.Backlog = e.peer.stream.Len()
	return stats
}

func (e *end) Err() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err()
}

func (e *end) err() error {
	if e.ended && e.stream.Len() == 0 {
		return contract.Closed()
	}
	return nil
}

func (e *end) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed, e.ended = true, true
}

var _ contract.GoodbyeConn = (*end)(nil)

func (e *end) CloseWithGoodbye(message []byte, _ netsys.Disconnect) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.ended {
		e.peer.stream.Push(message...)
		e.count(message)
	}
	e.closed, e.ended = true, true
}

// PeerGoodbye has nothing to give: a pipe has no deadline, so the message itself always arrives.
func (e *end) PeerGoodbye() (netsys.Disconnect, bool) { return netsys.Disconnect{}, false }
