package session

import "github.com/tickwire/tickwire/internal/protocol/wire"

// UsePacking lets the client's datagrams be packed. Both sides call it once they agree on revision 2.
func (s *Session) UsePacking() { s.packing = new(wire.Packing) }

func (s *Session) appendDatagram(b []byte, sections *wire.Sections) []byte {
	if s.packing == nil || s.Config.FromClient {
		return wire.AppendDatagram(b, s.nextHeader(), sections)
	}
	return s.packing.AppendDatagram(b, s.nextHeader(), sections)
}

// parseDatagram reads a datagram into the inbox's frame.
func (s *Session) parseDatagram(b []byte) error {
	if s.packing == nil || !s.Config.FromClient {
		return s.in.frame.ParseDatagram(b)
	}
	return s.packing.ParseDatagram(&s.in.frame.Frame, b)
}
