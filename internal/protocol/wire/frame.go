package wire

import (
	"errors"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

// Section names a part of a commit or a datagram.
type Section uint8

// The sections, in the order in which they are written and applied.
const (
	Clock     Section = iota // client: its tick, and how far back its view is
	Timing                   // server: when the client's datagrams arrive
	Inputs                   // client
	Writes                   // client
	Master                   // server: the master client
	Scene                    // server: a new scene begins
	Entities                 // server: spawns, and changes of components or owner
	State                    // server: changed values
	Calls                    // either side
	Despawns                 // server
	Ending                   // server: the match is over
	Waiting                  // server: the match waits for others to load, or no longer
	Remaining                // server, from revision 2: how many entities of the view are still to come
	Exact                    // server, from revision 2: predicted state at full precision
	Checks                   // client, from revision 2: checksums of predicted state
	Corners                  // server, from revision 2: earlier poses of attached entities
	Motion                   // server, from revision 2: Transforms as residuals, which package motion codes
	sectionCount
)

// Sections is the body of a commit or a datagram. An empty section is not sent.
//
//	section = tag length bytes
type Sections [sectionCount][]byte

const (
	maxDatagramHeader = 5*5 + 10
	maxClockSection   = 2 + 5 + 5
	// SectionOverhead is the most that a datagram's section costs beyond its bytes.
	SectionOverhead = 3
	// DatagramRoom is the size of a section that fits in a datagram whatever its header and clock.
	DatagramRoom = netsys.MaxDatagram - maxDatagramHeader - maxClockSection - SectionOverhead
)

// Header is the start of a commit or a datagram. A commit has only Stamp and Seen.
//
//	commit   = stamp seen section*
//	datagram = seq stamp (stamp−gate) seen ack missing section*
type Header struct {
	// Stamp is the server's tick, or the client's count of steps. It also names a commit.
	Stamp components.Tick
	// Seen is the last of the receiver's commits that the sender has applied.
	Seen components.Tick
	// Gate is the last commit sent before this datagram.
	Gate components.Tick
	// Seq numbers the datagrams of one direction, from 1.
	Seq uint32
	// Ack is the newest datagram that the sender has applied.
	Ack uint32
	// Missing has bit i set if datagram Ack−1−i has not been applied.
	Missing uint64
}

// Frame is a commit or a datagram.
type Frame struct {
	Header
	Sections Sections
}

// AppendCommit appends a commit as a message of the stream.
func AppendCommit(b []byte, h Header, s *Sections) []byte {
	size := sizeOf(uint64(h.Stamp)) + sizeOf(uint64(h.Seen)) + s.Size()
	b = append(put(b, 1+size), byte(TypeCommit))
	return s.append(put(put(b, h.Stamp), h.Seen))
}

// ParseCommit reads the body of a commit message. The frame points into body.
func (f *Frame) ParseCommit(body []byte) error {
	r := reader{Rest: body}
	f.Header = Header{Stamp: components.Tick(r.Uint32()), Seen: components.Tick(r.Uint32())}
	return f.Sections.parse(&r)
}

// AppendDatagram appends a datagram.
func AppendDatagram(b []byte, h Header, s *Sections) []byte {
	return s.append(h.appendAfterSeq(put(b, h.Seq)))
}

// size returns the bytes of a plain datagram's header.
func (h *Header) size() int {
	return sizeOf(uint64(h.Seq)) + sizeOf(uint64(h.Stamp)) + sizeOf(uint64(h.Stamp-h.Gate)) +
		sizeOf(uint64(h.Seen)) + sizeOf(uint64(h.Ack)) + sizeOf(h.Missing)
}

func (h *Header) appendAfterSeq(b []byte) []byte {
	b = put(put(b, h.Stamp), h.Stamp-h.Gate)
	return put(put(put(b, h.Seen), h.Ack), h.Missing)
}

// padding is the tag after which a frame has no more sections.
const padding = 0x7f

// Pad lengthens a datagram to a size.
func Pad(datagram []byte, size int) []byte {
	for len(datagram) < size {
		datagram = append(datagram, padding)
	}
	return datagram
}

// ParseDatagram reads a datagram. The frame points into b.
func (f *Frame) ParseDatagram(b []byte) error {
	r := reader{Rest: b}
	f.Seq = r.Uint32()
	f.Stamp = components.Tick(r.Uint32())
	f.Gate = components.Tick(before(&r, uint32(f.Stamp)))
	f.Seen = components.Tick(r.Uint32())
	f.Ack = r.Uint32()
	f.Missing = r.Uint64()
	return f.Sections.parse(&r)
}

// Size returns the number of bytes that the sections take.
func (s *Sections) Size() int {
	size := 0
	for i := range s {
		if n := len(s[i]); n > 0 {
			size += 1 + sizeOf(uint64(n)) + n
		}
	}
	return size
}

func (s *Sections) append(b []byte) []byte {
	for tag := range s {
		if len(s[tag]) > 0 {
			b = putSized(append(b, byte(tag)), s[tag])
		}
	}
	return b
}

var errSectionOrder = errors.New("its sections are out of order")

func (s *Sections) parse(r *reader) error {
	*s = Sections{}
	for next := uint64(0); r.More() && r.Rest[0] != padding; {
		tag, body := uint64(r.Uint32()), r.Sized()
		if tag < next {
			r.Fail(errSectionOrder)
		}
		// A later version may add sections, which this one passes over.
		if tag < uint64(sectionCount) {
			s[tag] = body
		}
		next = tag + 1
	}
	return r.Err()
}
