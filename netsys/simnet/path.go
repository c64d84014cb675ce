package simnet

import (
	"time"

	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/netsys"
)

// packetOverhead is what QUIC adds to a typical packet: a short header (7 bytes), a frame header (5)
// and an authentication tag (16).
const packetOverhead = 28

// Path is one direction of a [Link]. Its methods inject faults, on top of the link's conditions.
type Path struct {
	link      *Link
	model     *impair.Model
	stream    streamLane
	datagrams datagramLane
	tap       func(stream []byte, datagrams [][]byte)
	// sender and receiver hold the counters of the two ends for this direction.
	sender, receiver netsys.Stats
}

// HoldStream stops stream bytes from arriving. They count toward the sender's backlog.
func (p *Path) HoldStream() { p.stream.held = true }

// ReleaseStream lets the stream go on.
func (p *Path) ReleaseStream() {
	p.stream.held = false
	p.link.deliver()
}

// HoldDatagrams keeps back datagrams as they arrive, up to 512. Further ones are lost.
func (p *Path) HoldDatagrams() { p.datagrams.holding = true }

// ReleaseDatagrams stops holding. The held datagrams arrive at once, in the order in which they were held.
func (p *Path) ReleaseDatagrams() {
	p.datagrams.holding = false
	held := &p.datagrams.held
	for _, d := range held.Pop(held.Len()) {
		p.arrive(d)
	}
}

// DropDatagrams loses the next n datagrams that are sent.
func (p *Path) DropDatagrams(n int) { p.datagrams.toDrop = n }

// LoseDatagrams loses every datagram that is sent while it is on.
func (p *Path) LoseDatagrams(on bool) { p.datagrams.losing = on }

// Tap shows f each Send that this path takes, before any loss. f must copy what it keeps.
// It replaces the last tap, and nil removes it.
func (p *Path) Tap(f func(stream []byte, datagrams [][]byte)) { p.tap = f }

func (p *Path) now() time.Duration { return p.link.network.now }

func (p *Path) deliver() {
	p.advanceStream()
	for {
		d, ok := p.datagrams.inFlight.Take(p.now())
		if !ok {
			return
		}
		p.arrive(d)
	}
}

func (p *Path) countPacket(payload int) {
	p.sender.PacketsSent++
	p.sender.BytesSent += uint64(payload + packetOverhead)
}
