package session

import "github.com/tickwire/tickwire/internal/protocol/wire"

// UsePacking has the datagrams of both directions packed. Both sides call it once they agree on revision 2.
func (s *Session) UsePacking() { s.packing = new(wire.Packing) }

func (s *Session) appendDatagram(b []byte, sections *wire.Sections) []byte {
	if s.packing == nil {
		return wire.AppendDatagram(b, s.nextHeader(), sections)
	}
	h, out := s.nextHeader(), &s.out
	if h.Gate <= out.seen {
		h.Gate = 0 // the other side has passed it
	}
	if h.Seen != out.announced {
		out.announced, out.announcedIn = h.Seen, h.Seq
	}
	// A client's Seen dates its writes and calls. A server's only needs to arrive once.
	if s.Config.FromClient && out.acknowledged >= out.announcedIn {
		h.Seen = 0
	}
	return s.packing.AppendDatagram(b, h, sections)
}

// parseDatagram reads a datagram into the inbox's frame.
func (s *Session) parseDatagram(b []byte) error {
	if s.packing == nil {
		return s.in.frame.ParseDatagram(b)
	}
	return s.packing.ParseDatagram(&s.in.frame.Frame, b)
}
