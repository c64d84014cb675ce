package lane

import (
	"encoding/binary"
	"time"

	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/transport/congestion"
	"github.com/tickwire/tickwire/netsys"
)

// A packet's plaintext is a byte of flags, and then the fields that they name, in this order.
//
//	plaintext = flags [counter received delay] [token] [datagram]
const (
	hasDatagram = 1 << iota
	// hasRequest asks for a report.
	hasRequest
	hasReport
	// The server challenges an address with a token, and the client responds with the same.
	hasChallenge
	hasResponse
)

const (
	tokenSize = 8
	// A report's delay is in delayUnits, and counts for at most maxDelay.
	delayUnit, maxDelay = 100 * time.Microsecond, time.Minute
	maxPlaintext        = 1 + 3*binary.MaxVarintLen64 + tokenSize + netsys.MaxDatagram
)

type token [tokenSize]byte

type packet struct {
	flags    byte
	report   congestion.Report
	token    token
	datagram []byte
}

func (p *packet) has(flags byte) bool { return p.flags&flags != 0 }

func (p *packet) append(b []byte) []byte {
	b = append(b, p.flags)
	if r := p.report; p.has(hasReport) {
		b = binary.AppendUvarint(binary.AppendUvarint(b, r.ID), r.Received)
		b = binary.AppendUvarint(b, uint64(min(max(r.Delay, 0), maxDelay)/delayUnit))
	}
	if p.has(hasChallenge | hasResponse) {
		b = append(b, p.token[:]...)
	}
	return append(b, p.datagram...)
}

// parse reports whether a plaintext is well formed. The datagram points into it.
func (p *packet) parse(plaintext []byte) bool {
	if len(plaintext) == 0 {
		return false
	}
	*p = packet{flags: plaintext[0]}
	r := varint.Reader{Rest: plaintext[1:]}
	if p.has(hasReport) {
		p.report = congestion.Report{ID: r.Uint64(), Received: r.Uint64(), Delay: time.Duration(r.UpTo(uint64(maxDelay/delayUnit))) * delayUnit}
	}
	if p.has(hasChallenge | hasResponse) {
		copy(p.token[:], r.Take(tokenSize))
	}
	if p.has(hasDatagram) {
		p.datagram = r.Rest
	}
	return r.Err() == nil && len(p.datagram) <= netsys.MaxDatagram
}
