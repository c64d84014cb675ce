package wsnet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/transport/lane"
	"github.com/tickwire/tickwire/internal/transport/sframe"
)

const (
	// path names the version of the protocol.
	path = "/tickwire/1"
	// maxMessage bounds a WebSocket message. A longer one ends the connection.
	maxMessage = 64 << 10
	// maxRecordHead is a type and a length.
	maxRecordHead = 1 + 3
	// codePageClosed is the close code of a page that has said goodbye and cannot wait.
	codePageClosed websocket.StatusCode = 4003
)

// A message is a list of records.
//
//	message = (type length bytes)*
type recordType uint64

const (
	streamRecord recordType = iota
	datagramRecord
	creditRecord
	pingRecord
	pongRecord
	endRecord
	goodbyeRecord
	laneRequestRecord
	laneOfferRecord
)

func appendRecord(b []byte, t recordType, body []byte) []byte {
	return append(binary.AppendUvarint(append(b, byte(t)), uint64(len(body))), body...)
}

// offer is the body of a lane offer. A port of 0 stands for the one that the client has dialled.
type offer struct {
	lane.Keys
	port uint16
}

func (o *offer) append(b []byte) []byte {
	for _, n := range [...]uint64{uint64(o.Suite), uint64(o.port), uint64(o.ID)} {
		b = binary.AppendUvarint(b, n)
	}
	return append(append(b, o.Up[:]...), o.Down[:]...)
}

func parseOffer(body []byte) (o offer, err error) {
	r := varint.Reader{Rest: body}
	o.Suite, o.port, o.ID = sframe.Suite(r.UpTo(math.MaxUint16)), uint16(r.UpTo(math.MaxUint16)), r.Uint32()
	copy(o.Up[:], r.Take(lane.BaseKeySize))
	copy(o.Down[:], r.Take(lane.BaseKeySize))
	switch {
	case r.Err() != nil:
		return o, fmt.Errorf("its lane offer is bad: %w", r.Err())
	case !o.Suite.Known():
		return o, errors.New("it offers a lane with a cipher suite that was not asked for")
	}
	return o, nil
}

// chooseSuite returns the first of a lane request's suites that is known, or 0.
func chooseSuite(request []byte) sframe.Suite {
	for r := (varint.Reader{Rest: request}); r.More(); {
		if suite := sframe.Suite(r.UpTo(math.MaxUint16)); suite.Known() {
			return suite
		}
	}
	return 0
}
