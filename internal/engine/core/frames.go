package core

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// usualDatagramHeader is what the budget reckons for a datagram beyond its sections.
const usualDatagramHeader = 16

// DatagramCost returns what the budget is charged for so many bytes of sections in so many datagrams.
func DatagramCost(bytes, datagrams int) int {
	return bytes + datagrams*(usualDatagramHeader+session.PacketOverhead)
}

// Frames puts together one connection's output for a tick: its commit, and then one datagram after
// another. One Frames serves all of a world's connections in turn.
type Frames struct {
	// Commit and Datagram are the sections gathered so far. Datagram is the open one.
	Commit, Datagram wire.Sections

	state   *State
	session *session.Session
	// storage backs the sections of both.
	storage wire.Sections
	buffers session.Buffers
	trimmed fanout.Pack
}

// Begin starts on a connection's frames, which bear this stamp.
func (f *Frames) Begin(s *State, to *session.Session, stamp components.Tick) {
	f.state, f.session = s, to
	to.Begin(stamp, &f.buffers)
}

// Buffer returns a section's storage, empty. Pass it to [Frames.Filled] once it holds the section.
func (f *Frames) Buffer(section wire.Section) []byte { return f.storage[section][:0] }

// Filled keeps a section's storage, which may have grown, for the next time, and returns it.
func (f *Frames) Filled(section wire.Section, b []byte) []byte {
	f.storage[section] = b
	return b
}

// SendCommit puts the commit on the stream, and empties it.
func (f *Frames) SendCommit() {
	f.session.Commit(&f.Commit)
	f.Commit = wire.Sections{}
}

// Load returns how much of the open datagram's room is taken.
func (f *Frames) Load() (bytes int) {
	for _, section := range [...]wire.Section{wire.Inputs, wire.Writes, wire.State, wire.Calls, wire.Exact, wire.Checks, wire.Corners, wire.Motion} {
		if n := len(f.Datagram[section]); n > 0 {
			bytes += n + wire.SectionOverhead
		}
	}
	return bytes
}

// MakeRoom closes the open datagram if so many more bytes would not fit, and reports whether
// there is then a datagram to put them in.
func (f *Frames) MakeRoom(bytes int) bool {
	if f.Load()+bytes > wire.DatagramRoom {
		f.CloseDatagram()
	}
	return f.session.DatagramsLeft() > 0
}

// Add appends an item to a section of the open datagram, or of the next if that is full.
func (f *Frames) Add(section wire.Section, item []byte) {
	if !f.MakeRoom(len(item)) {
		return
	}
	b := f.Datagram[section]
	if b == nil {
		b = f.Buffer(section)
	}
	f.Datagram[section] = f.Filled(section, append(b, item...))
}

// CloseDatagram sends the open datagram, unless it is empty, and opens the next with the same Clock section.
func (f *Frames) CloseDatagram() {
	left := f.session.DatagramsLeft()
	// A Clock or a Timing section is worth a datagram of its own only if none has carried it.
	timed := left == session.MaxDatagramsPerTick && len(f.Datagram[wire.Clock])+len(f.Datagram[wire.Timing]) > 0
	if left == 0 || !timed && f.Load() == 0 {
		return
	}
	f.session.Datagram(&f.Datagram)
	f.Datagram = wire.Sections{wire.Clock: f.Datagram[wire.Clock]}
}

// Finish adds as many of the pack's unreliable calls as the budget holds, and hands the tick's
// output to the transport. The pack may be nil.
func (f *Frames) Finish(pack *fanout.Pack) {
	if pack != nil && len(pack.Chunks) > 0 {
		f.addCalls(pack)
	}
	f.CloseDatagram()
	f.Datagram = wire.Sections{}
	f.session.Flush()
}

func (f *Frames) addCalls(pack *fanout.Pack) {
	f.MakeRoom(len(pack.Chunks[0].Calls()))
	bytes, datagrams := f.session.Allowance()-f.Load(), f.session.DatagramsLeft()
	if pack.ChunkBytes > bytes || len(pack.Chunks) > datagrams {
		pack = f.trim(pack, bytes, datagrams)
	}
	for i, chunk := range pack.Chunks {
		// The first chunk joins the open datagram. The rest need no copying unless a Clock goes with each.
		if i > 0 && len(f.Datagram[wire.Clock]) == 0 {
			f.session.Chunks(pack.Chunks[i:])
			return
		}
		f.MakeRoom(len(chunk.Calls()))
		f.Datagram[wire.Calls] = chunk.Calls()
		f.CloseDatagram()
	}
}

// trim returns the part of a pack that fits, and counts the other calls as dropped.
func (f *Frames) trim(pack *fanout.Pack, bytes, datagrams int) *fanout.Pack {
	s := f.state
	if f.Load() > 0 {
		datagrams-- // the first chunk may no longer fit beside what is open
	}
	// A multiplier near 2³² over the golden ratio spreads the starting points evenly.
	turn := uint32(s.World.Tick()) * 2654435769
	dropped := f.trimmed.Trim(pack, turn, bytes, datagrams)
	for len(dropped) > 0 {
		first, n := dropped[0], 1
		for n < len(dropped) && dropped[n].Method == first.Method {
			n++
		}
		run := Dropped{Method: s.WireMethods[first.Method].Method, Entity: first.Entity, From: s.Self, Reason: netsys.DropNoBudget, Count: n}
		s.Drop(run, "the link had no room for it in its tick")
		dropped = dropped[n:]
	}
	return &f.trimmed
}
