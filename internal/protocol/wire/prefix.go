package wire

import (
	"errors"

	"github.com/tickwire/tickwire/components"
)

// Audience says whom a client wants a call relayed to.
type Audience uint8

// The audiences of a relay.
const (
	ToAll Audience = iota
	ToAllViaServer
	ToOthers
	ToOwner
	ToAllButOwner
	ToMaster
	ToPeers
)

// MaxRelayPeers bounds the chosen peers of one relay. A longer list is an error to its caller.
const MaxRelayPeers = 256

// Target goes before the arguments of a relay on its way to the server.
//
//	target = audience [count peer*]
type Target struct {
	Audience Audience
	Peers    []components.PeerID
}

// AppendTarget appends t.
func AppendTarget(b []byte, t Target) []byte {
	b = put(b, t.Audience)
	if t.Audience == ToPeers {
		b = put(b, len(t.Peers))
		for _, peer := range t.Peers {
			b = put(b, peer)
		}
	}
	return b
}

var errTarget = errors.New("the relay's target is not valid")

// SplitTarget divides a relay's bytes into its target and its arguments.
func SplitTarget(b []byte) (Target, []byte, error) {
	r := reader{Rest: b}
	audience := r.Uint64()
	t := Target{Audience: Audience(audience)}
	if audience > uint64(ToPeers) {
		r.Fail(errTarget)
	}
	if t.Audience == ToPeers {
		n := r.Uint32()
		if n > MaxRelayPeers {
			r.Fail(errTarget)
		}
		for ; n > 0 && r.Err() == nil; n-- {
			t.Peers = append(t.Peers, components.PeerID(r.Uint32()))
		}
	}
	return t, r.Rest, r.Err()
}

// Turn says which half of a request a call is.
type Turn uint8

// The turns of a request. A refusal carries its reason as text, and a failure nothing.
const (
	Question Turn = iota
	Answer
	Refusal
	Failure
)

// AppendTurn appends what goes before the bytes of a request or its reply.
//
//	turn = id<<2 | turn
func AppendTurn(b []byte, id uint32, t Turn) []byte { return put(b, uint64(id)<<2|uint64(t)) }

// SplitTurn divides a request's bytes.
func SplitTurn(b []byte) (id uint32, t Turn, rest []byte, err error) {
	r := reader{Rest: b}
	head := r.Uint64()
	id = r.Narrow(head >> 2)
	return id, Turn(head & 3), r.Rest, r.Err()
}
