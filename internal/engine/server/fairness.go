package server

import (
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
)

// Whatever the server queues while it runs a peer's call or takes its write is charged to that
// peer: relays, the calls and replies of handlers, spawns, and entities that are sent again. The
// peer pays off at a share of what the receivers' links carry. While it owes too much for one
// method or component, it is refused more of that, and its other calls go on.

const (
	// linkShare is the part of the slowest link, as 1/n, that all peers together may fill.
	linkShare = 4
	// minBurst is what a peer may owe on top of a second of its rate.
	minBurst = 32 << 10
	// smallDebt may be owed for a cause however much is owed for others.
	smallDebt = 4 << 10
	// maxFanOutFactor times Limits.BytesPerSecond caps the rate on fast links, so that one peer
	// cannot fill the outbox. As many bytes may be owed for what goes back to the peer itself.
	maxFanOutFactor = 8
	// congestedBacklog is more stream backlog than parts and large state leave. A link with more
	// is taken to have no room, whatever its window says.
	congestedBacklog = 512 << 10
	// callOverhead is about what the wire adds to a call's arguments.
	callOverhead = 8
)

// lane is where charged bytes go.
type lane uint8

const (
	// toOthers and toItself are reliable. Past their limits the peer is refused.
	toOthers lane = iota
	toItself
	// unreliably is calls to others. Past the limit they are the first that a tight link drops.
	unreliably
)

// cause is the method or the written component that bytes are charged for.
type cause struct {
	method    *registry.Method
	component *registry.Component
}

// payer is who is charged for what the server does now. The zero value is nobody.
type payer struct {
	peer  *peer
	cause cause
}

// fairness is the state of charging.
type fairness struct {
	payer payer
	// debtors counts the peers that still owed for others' bytes after their last payment.
	debtors int
	// left has, by identity, what peers still owed when they left. Leaving must not be a way to pay.
	left map[string]*account
	// calledLarge is the entities with large values on which peers have made calls in this tick.
	calledLarge []unchargedEntity
	// uncharged is the entities whose size is known only once they have been captured.
	uncharged []unchargedEntity
	// carried has, by slot, the entities on which a peer has caused a reliable call in this tick.
	carried map[int]*carriedState
}

type carriedState struct {
	payer   payer
	charged int
}

type unchargedEntity struct {
	payer  payer
	entity *entity
}

func (s *Server) maxFanOut() int {
	return max(maxFanOutFactor*max(s.config.BytesPerSecond, defaults.BytesPerSecond), s.config.FanOutBytesPerSecond)
}

// overdrawn reports whether a peer owes more than it may for a cause on a lane.
func (s *Server) overdrawn(who payer, l lane) bool {
	d := who.peer.account.owed(who.cause, l)
	if d == nil {
		return false
	}
	if l == toItself {
		return d.bytes > s.maxFanOut()
	}
	return d.bytes > who.peer.account.burst(l)
}

// mayCause reports whether a peer may make the server send more for a cause.
func (s *Server) mayCause(who payer) bool {
	return !s.overdrawn(who, toOthers) && !s.overdrawn(who, toItself)
}

func (who payer) charge(l lane, bytes int) {
	a := &who.peer.account
	if d := a.owed(who.cause, l); d != nil {
		d.bytes += bytes
	} else {
		a.debts = append(a.debts, debt{who.cause, l, bytes})
	}
}

// chargeCall charges the present payer, if there is one, for a call that is about to be queued.
// It marks an unreliable call that is past the payer's share.
func (s *Server) chargeCall(m *core.Method, on *core.Entity, c *callqueue.Call) {
	who := s.payer
	if who.peer == nil {
		return
	}
	l := toOthers
	switch itself := len(c.To) == 1 && c.To[0] == uint32(who.peer.id); {
	case itself && !m.Reliable:
		return // the budget of the peer's own link bounds these
	case itself:
		l = toItself
	case !m.Reliable && s.overdrawn(who, unreliably):
		c.Excess = true
		return
	case !m.Reliable:
		l = unreliably
	}
	who.charge(l, s.weigh(who.peer, callOverhead+len(c.Args), c.To))
	if l == toOthers && on != nil && s.carried[on.Slot] == nil {
		if s.carried == nil {
			s.carried = map[int]*carriedState{}
		}
		s.carried[on.Slot] = &carriedState{payer: who}
	}
}

// weigh discounts the bytes of a call whose named receivers have faster links than the one that sets
// the payer's rate.
func (s *Server) weigh(from *peer, bytes int, to []uint32) int {
	room := math.MaxInt
	for _, id := range to {
		if p := s.byID[components.PeerID(id)]; p != nil && p != from {
			room = min(room, s.linkRate(p))
		}
	}
	if room == math.MaxInt {
		return bytes
	}
	return int(int64(bytes) * int64(from.account.rate) / int64(max(s.share(room), from.account.rate, 1)))
}

// share returns the bytes a second that one peer may cause on a link that carries so many.
func (s *Server) share(room int) int {
	return min(max(room/(linkShare*max(s.debtors, 1)), s.config.FanOutBytesPerSecond), s.maxFanOut())
}

// noteLargeCalled has the large values of a called entity looked at once the handlers have run.
func (s *Server) noteLargeCalled(shared *core.Entity) {
	if shared == nil || !slices.ContainsFunc(shared.Values, func(v *core.Value) bool { return len(v.Bytes()) > maxRecordBody }) {
		return
	}
	if e := s.record(shared); e.calledAt != s.now {
		e.calledAt = s.now
		s.calledLarge = append(s.calledLarge, unchargedEntity{s.payer, e})
	}
}

// chargeLargeChanges charges for what handlers have changed in those values, which travels on the stream.
func (s *Server) chargeLargeChanges() {
	for _, u := range s.calledLarge {
		for _, v := range u.entity.Values {
			if bytes := s.changedBytes(u.entity, v); bytes > maxRecordBody && v.Reaches(false) {
				u.payer.charge(toOthers, bytes)
			}
		}
	}
	s.calledLarge = slices.Delete(s.calledLarge, 0, len(s.calledLarge))
}

// chargeCarried charges for a record that a peer's reliable call has moved from a datagram to the
// stream, where no budget holds it back. The peer pays for the largest that any receiver gets.
func (s *Server) chargeCarried(slot, bytes int) {
	if c := s.carried[slot]; c != nil && bytes > c.charged {
		c.payer.charge(toOthers, bytes-c.charged)
		c.charged = bytes
	}
}

// chargeEntityLater notes that the present payer, if there is one, has caused an entity to be sent whole.
func (s *Server) chargeEntityLater(e *entity) {
	if s.payer.peer != nil {
		s.uncharged = append(s.uncharged, unchargedEntity{s.payer, e})
	}
}

func (s *Server) chargeEntities() {
	for _, u := range s.uncharged {
		u.payer.charge(toOthers, u.entity.size())
	}
	s.uncharged = slices.Delete(s.uncharged, 0, len(s.uncharged))
}

// payDebts sets each peer's rate by the slowest link but its own, and takes a tick of it off its debts.
func (s *Server) payDebts() {
	var slowest *peer
	least, second := math.MaxInt, math.MaxInt
	for _, p := range s.peers {
		if p.phase != ready {
			continue
		}
		if room := s.linkRate(p); room < least {
			slowest, least, second = p, room, least
		} else {
			second = min(second, room)
		}
	}
	floor, most, debtors := s.config.FanOutBytesPerSecond, s.maxFanOut(), 0
	for _, p := range s.peers {
		room := least
		if p == slowest {
			room = second
		}
		p.account.rate = s.share(room)
		if len(p.account.debts) > 0 && p.account.pay(s.World.TickRate(), min(max(s.linkRate(p), floor), most)) {
			debtors++
		}
	}
	for identity, a := range s.left {
		a.rate = s.share(least)
		if !a.pay(s.World.TickRate(), most) {
			delete(s.left, identity)
		}
	}
	s.debtors = debtors
}

// linkRate returns the bytes a second that a peer's link carries.
func (s *Server) linkRate(p *peer) int {
	if p.session == nil || p.session.Backlog() > congestedBacklog {
		return 0
	}
	return p.session.Rate()
}

// overShare is the detail of a refusal for a peer that owes too much.
const overShare = "its sender makes the server send more than its share of %d bytes a second (send less, or raise Limits.FanOutBytesPerSecond)"

// allowCall makes a peer the payer for its call, or drops the call if the peer owes too much for the method.
func (s *Server) allowCall(p *peer, d *core.Delivery) bool {
	s.payer = payer{p, cause{method: d.Method.Method}}
	if len(p.account.debts) == 0 || s.mayCause(s.payer) {
		s.noteLargeCalled(d.Entity)
		return true
	}
	_ = d.Drop(d.Entity, netsys.DropOverLimit, overShare, p.account.rate)
	return false
}
