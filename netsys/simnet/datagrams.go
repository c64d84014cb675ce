package simnet

import (
	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/internal/transport/queue"
)

const (
	// maxHeldDatagrams covers a two-second hold at eight datagrams a tick. Further ones are lost.
	maxHeldDatagrams = 512
	// maxUnreadDatagrams has room for a full release on top of ordinary traffic. Further ones are
	// dropped, and counted by the end that did not read.
	maxUnreadDatagrams = 2 * maxHeldDatagrams
)

type datagramLane struct {
	flight          impair.Flight[[]byte]
	held, unread    queue.FIFO[[]byte]
	lent            []byte
	toDrop          int
	holding, losing bool
}

func (p *Path) sendDatagram(d []byte) {
	p.countPacket(len(d))
	p.sender.DatagramsSent++
	var fate impair.Fate
	if p.datagrams.toDrop > 0 {
		p.datagrams.toDrop--
	} else if !p.datagrams.losing && !p.link.cut {
		fate = p.model.Send(p.now(), len(d)+packetOverhead)
	}
	if fate.Copies == 0 {
		p.sender.PacketsLost++
	}
	for _, at := range fate.At[:fate.Copies] {
		if buf := p.link.network.clone(d); !p.datagrams.flight.Add(at, buf) {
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
		p.link.network.recycle(d)
	default:
		p.receiver.BytesReceived += uint64(len(d) + packetOverhead)
		lane.unread.Push(d)
	}
}

func (p *Path) lose(d []byte) {
	p.sender.PacketsLost++
	p.link.network.recycle(d)
}

func (p *Path) readDatagram() ([]byte, bool) {
	lane := &p.datagrams
	if lane.lent != nil {
		p.link.network.recycle(lane.lent)
		lane.lent = nil
	}
	if lane.unread.Len() == 0 {
		return nil, false
	}
	lane.lent = lane.unread.Pop(1)[0]
	return lane.lent, true
}
