package simnet

import (
	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxHeldDatagrams covers a two-second hold at eight datagrams a tick. Further ones are lost.
	maxHeldDatagrams = 512
	// maxUnreadDatagrams has room for all that ReleaseDatagrams delivers at once, on top of ordinary
	// traffic. Further ones are dropped, and counted by the end that did not read.
	maxUnreadDatagrams = 2 * maxHeldDatagrams
)

// datagramLane holds one direction's datagrams: in flight, held by HoldDatagrams, or unread.
type datagramLane struct {
	inFlight        impair.DelayQueue[[]byte]
	held, unread    queue.FIFO[[]byte]
	lastRead        []byte   // recycled by the next read
	free            [][]byte // buffers to use again
	toDrop          int
	holding, losing bool
}

func (p *Path) sendDatagram(d []byte) {
	p.countPacket(len(d))
	p.sender.DatagramsSent++
	var outcome impair.Outcome
	if p.datagrams.toDrop > 0 {
		p.datagrams.toDrop--
	} else if !p.datagrams.losing && !p.link.cut {
		outcome = p.model.Send(p.now(), len(d)+packetOverhead)
	}
	if outcome.Copies == 0 {
		p.sender.PacketsLost++
	}
	for _, at := range outcome.At[:outcome.Copies] {
		buf := p.datagrams.clone(d)
		if !p.datagrams.inFlight.Add(at, buf) {
			p.lose(buf)
		}
	}
}

func (p *Path) arrive(d []byte) {
	lane := &p.datagrams
	switch {
	case p.link.cut, lane.holding && lane.held.Len() >= maxHeldDatagrams:
		p.lose(d)
	case lane.holding:
		lane.held.Push(d)
	case lane.unread.Len() >= maxUnreadDatagrams:
		p.receiver.BytesReceived += uint64(len(d) + packetOverhead)
		p.receiver.DatagramsDropped++
		p.datagrams.recycle(d)
	default:
		p.receiver.BytesReceived += uint64(len(d) + packetOverhead)
		lane.unread.Push(d)
	}
}

func (p *Path) lose(d []byte) {
	p.sender.PacketsLost++
	p.datagrams.recycle(d)
}

func (p *Path) readDatagram() ([]byte, bool) {
	lane := &p.datagrams
	if lane.lastRead != nil {
		p.datagrams.recycle(lane.lastRead)
		lane.lastRead = nil
	}
	if lane.unread.Len() == 0 {
		return nil, false
	}
	lane.lastRead = lane.unread.Pop(1)[0]
	return lane.lastRead, true
}

// clone copies a datagram into a buffer, which recycle takes back.
func (l *datagramLane) clone(datagram []byte) []byte {
	var buf []byte
	if last := len(l.free) - 1; last >= 0 {
		buf, l.free = l.free[last], l.free[:last]
	} else {
		buf = make([]byte, 0, netsys.MaxDatagram)
	}
	return append(buf[:0], datagram...)
}

func (l *datagramLane) recycle(buf []byte) { l.free = append(l.free, buf) }
