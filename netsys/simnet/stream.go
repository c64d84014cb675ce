package simnet

import (
	"time"

	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxStreamPackets is how many packets may be in flight, about the 256 KiB of quicnet's window.
	// Further bytes wait at the sender.
	maxStreamPackets = 228
	// lossDetection is the time, beyond a round trip, that a sender takes to notice a loss.
	lossDetection = 10 * time.Millisecond
)

// streamLane holds each byte from Send until it is read: first the arrived ones, then those in
// packets, then the unsent ones.
type streamLane struct {
	bytes           queue.FIFO[byte]
	packets         queue.FIFO[streamPacket]
	arrived, unsent int
	// nextSend is when the next packet may leave. It is behind the clock only while paced is set,
	// which means that a packet is waiting for the bandwidth cap.
	nextSend time.Duration
	paced    bool
	held     bool
	// A close goes through three steps: closing (asked for), endSent (sent as an empty packet) and
	// ended (that packet arrived). abandoned means that nothing more will arrive, not even the end.
	closing, endSent, ended, abandoned bool
}

// streamPacket is a packet in flight. at is when it arrives or, if it is lost, when it is sent again.
type streamPacket struct {
	size int
	at   time.Duration
	lost bool
}

func (p *Path) streamStalled() bool { return p.stream.held || p.stream.abandoned || p.link.cut }

// backlog counts the stream bytes that are unsent or unread. Those in flight count only while the
// stream is stalled.
func (p *Path) backlog() int {
	if p.streamStalled() {
		return p.stream.bytes.Len()
	}
	return p.stream.arrived + p.stream.unsent
}

func (p *Path) advanceStream() {
	if p.streamStalled() {
		p.stream.paced = false
		return
	}
	p.receivePackets()
	for p.sendPacket() {
		p.receivePackets()
	}
}

// sendPacket sends the next packet if there is one and it may leave by now.
func (p *Path) sendPacket() bool {
	s := &p.stream
	if s.unsent == 0 && (!s.closing || s.endSent) || s.packets.Len() >= maxStreamPackets {
		s.paced = false
		return false
	}
	if !s.paced {
		s.nextSend = max(s.nextSend, p.now())
	}
	s.paced = true
	if s.nextSend > p.now() {
		return false
	}
	size := min(s.unsent, netsys.MaxDatagram)
	s.unsent -= size
	s.endSent = size == 0
	s.packets.Push(p.transmit(s.nextSend, size))
	s.nextSend = max(s.nextSend, p.model.FreeAt())
	return true
}

func (p *Path) transmit(at time.Duration, size int) streamPacket {
	p.countPacket(size)
	if outcome := p.model.SendPaced(at, size+packetOverhead); outcome.Copies > 0 {
		return streamPacket{size: size, at: outcome.At[0]}
	}
	p.sender.PacketsLost++
	return streamPacket{size: size, at: max(at, p.model.FreeAt()) + p.link.rtt + lossDetection, lost: true}
}

// receivePackets makes packets readable in order, so a late one holds up those behind it.
func (p *Path) receivePackets() {
	s := &p.stream
	for s.packets.Len() > 0 {
		first := &s.packets.Items()[0]
		if first.at > p.now() {
			return
		}
		if first.lost {
			*first = p.transmit(first.at, first.size)
			continue
		}
		s.arrived += first.size
		s.ended = first.size == 0
		p.receiver.BytesReceived += uint64(first.size + packetOverhead)
		s.packets.Pop(1)
	}
}
