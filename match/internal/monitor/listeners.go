package monitor

import (
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// Listeners are a server's. WebSocket is nil if it has none.
type Listeners struct {
	QUIC      *quicnet.Listener
	WebSocket *wsnet.Listener
}

// Rejects counts what a server's listeners turned away, by the reason's name in metrics and JSON.
type Rejects struct {
	// Refusals counts connections, on all the listeners together.
	Refusals map[string]uint64
	// WebSocketRefusals is the part of Refusals on the WebSocket listener, and IgnoredPackets counts the
	// packets of its UDP lane. Both are nil without that listener.
	WebSocketRefusals, IgnoredPackets map[string]uint64
}

// Rejects returns the counts so far.
func (l Listeners) Rejects() Rejects {
	r := Rejects{Refusals: byReason(l.QUIC.Refusals())}
	if l.WebSocket == nil {
		return r
	}
	r.WebSocketRefusals = byReason(quicnet.Refusals(l.WebSocket.Refusals()))
	for reason, n := range r.WebSocketRefusals {
		r.Refusals[reason] += n
	}
	i := l.WebSocket.Ignored()
	r.IgnoredPackets = map[string]uint64{"unreadable": i.Unreadable, "unknown_key": i.UnknownKey, "forged": i.Forged, "replayed": i.Replayed}
	return r
}

func byReason(r quicnet.Refusals) map[string]uint64 {
	return map[string]uint64{"full": r.Full, "busy": r.Busy, "unfit": r.Unfit, "address": r.Address}
}
