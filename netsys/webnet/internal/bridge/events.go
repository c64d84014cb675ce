package bridge

import (
	"encoding/binary"
	"strings"

	"github.com/tickwire/tickwire/netsys"
)

// event is the first number of something that the page is told.
type event uint64

// The events, each with what follows its number.
const (
	welcomeEvent  event = iota // peer tick rate, and sized: settings resume manifest
	statusEvent                // ready newest view master predicted corrections
	streamEvent                // sized
	datagramEvent              // sized
	loadEvent                  // sized scene
	readyEvent                 // sized scene
	tickEvent                  // tick
	entityEvent                // key kind creator owner holder count, and for each component: index changed [sized]
	confirmEvent               // key key
	despawnEvent               // key reason
	callEvent                  // method key from tick sized
	questionEvent              // id method tick sized
	replyEvent                 // id turn sized
	faultEvent                 // sized
	goodbyeEvent               // converged, and sized: reason detail digest
)

// emit starts an event.
func (b *Bridge) emit(e event) *Bridge {
	b.emitWelcome()
	return b.number(uint64(e))
}

// emitWelcome comes before the first event that follows the server's welcome.
func (b *Bridge) emitWelcome() {
	if b.welcomed || b.client == nil || b.client.ID() == 0 {
		return
	}
	b.welcomed = true
	w := b.client.World
	b.emit(welcomeEvent).number(uint64(b.client.ID()), uint64(w.Tick()), uint64(w.TickRate())).
		sized(b.side.Settings).text(b.client.ResumeSecret()).sized(b.side.Registry.ManifestJSON)
}

func (b *Bridge) number(numbers ...uint64) *Bridge {
	for _, n := range numbers {
		b.events = binary.AppendUvarint(b.events, n)
	}
	return b
}

func (b *Bridge) sized(bytes []byte) *Bridge {
	b.number(uint64(len(bytes)))
	b.events = append(b.events, bytes...)
	return b
}

func (b *Bridge) text(s string) *Bridge { return b.sized([]byte(strings.ToValidUTF8(s, "\uFFFD"))) }

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (b *Bridge) emitOutput(stream []byte, datagrams [][]byte) {
	if len(stream) > 0 {
		b.emit(streamEvent).sized(stream)
	}
	for _, d := range datagrams {
		b.emit(datagramEvent).sized(d)
	}
}

func (b *Bridge) emitStatus() {
	c := b.side.Client
	_, view := c.Moment()
	b.emit(statusEvent).number(flag(c.Playing()), uint64(c.Newest()), uint64(max(view, 0)), uint64(c.Master), c.Counts().Predicted, c.Counts().Corrections)
	if c.Playing() && !b.toldReady {
		b.toldReady = true
		b.emit(readyEvent).text(c.Scene)
	}
}

func (b *Bridge) emitGoodbye(why *netsys.Disconnect) {
	b.syncEntities()
	b.emitStatus()
	b.emit(goodbyeEvent).number(flag(b.client.Converged())).text(string(why.Reason)).text(why.Detail).text(b.side.Client.Digest())
}

// flush gives the page its events. Those that its listeners cause follow in a batch of their own.
func (b *Bridge) flush() {
	if b.delivering {
		return
	}
	b.delivering = true
	defer func() { b.delivering = false }()
	for len(b.events) > 0 {
		batch := b.events
		b.events = nil
		b.deliver(batch)
		if b.events == nil {
			b.events = batch[:0]
		}
	}
}
