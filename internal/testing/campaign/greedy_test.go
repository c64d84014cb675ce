package campaign_test

import (
	"errors"
	"math/rand/v2"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The game in which a greedy peer plays, and what that peer does.

type (
	// Pulse is the tick in which the server wrote it.
	Pulse  struct{ Tick components.Tick }
	Canvas padded
	Cargo  padded
)

var (
	commons = schema.New("commons")

	pulse  = replica.Declare[Pulse](commons, "Pulse")
	_      = replica.Declare[Canvas](commons, "Canvas", replica.OwnerWrites)
	_      = replica.Declare[Cargo](commons, "Cargo")
	avatar = replica.DeclareKind(commons, "Avatar")
	crate  = replica.DeclareKind(commons, "Crate", replica.FreeToTake, replica.Shared(0), replica.OutlivesOwner)

	chat     = rpc.Relay[[]byte](commons, "Chat", rpc.Reliable)
	voice    = rpc.Relay[[]byte](commons, "Voice", rpc.Unreliable)
	graffito = rpc.Relay[[]byte](commons, "Graffito", rpc.Reliable, rpc.Buffered)
	ignite   = rpc.Server[bool](commons, "Ignite", rpc.Reliable)
	blast    = rpc.Multicast[[]byte](commons, "Blast", rpc.Reliable)
	spark    = rpc.Multicast[[]byte](commons, "Spark", rpc.Unreliable)
	chime    = rpc.Message[components.Tick](commons, "Chime", rpc.Reliable)
)

const (
	crates     = 4
	cargoBytes = 2000
	// blastBytes is what the server multicasts for each Ignite, which is itself one byte.
	blastBytes = 200
	// callOverhead is more than the bytes that go with a call's arguments or a write.
	callOverhead = 40
)

func setUpCommons(s *tickwire.Server) error {
	w := s.World
	for range crates {
		crate.Spawn(w, components.Server(), ecs.With(Cargo{make([]byte, cargoBytes)}), ecs.With(Canvas{}))
	}
	s.OnJoin(func(p tickwire.Peer) error {
		avatar.Spawn(w, components.OwnedBy(p.ID), ecs.With(Pulse{w.Tick()}), ecs.With(Canvas{}))
		return nil
	})
	ignite.Handle(w, func(k rpc.Call, reliably bool) error {
		if reliably {
			return blast.Call(w, k.Entity, make([]byte, blastBytes))
		}
		return spark.Call(w, k.Entity, make([]byte, blastBytes))
	})
	w.AddSystem("pulse", func(*ecs.World) error {
		for _, p := range ecs.Each[Pulse](w) {
			p.Tick = w.Tick()
		}
		return chime.Broadcast(w, w.Tick())
	})
	return nil
}

// A tactic is one way to make the server send much.
type tactic struct {
	name string
	// calls is the most that one go makes, and sizes the choice of its payload.
	calls int
	sizes []int
	// copies, if set, is how many times one go sends the payload.
	copies int
	// oncePerTick is set if another go in the same tick would add nothing.
	oncePerTick bool
	try         func(g *greedyPeer, own ecs.Entity, payload []byte) error
}

var tactics = []tactic{
	{name: "reliable relays", calls: 1, sizes: []int{8, 100, 1000, 30_000}, try: relayToOthers(chat)},
	{name: "unreliable relays", calls: 1, sizes: []int{8, 100, 1000}, try: relayToOthers(voice)},
	{name: "buffered relays", calls: 1, sizes: []int{100, 4000}, try: relayToOthers(graffito)},
	{name: "reliable multicasts", calls: 1, sizes: []int{0}, try: igniteOwn(true)},
	{name: "unreliable multicasts", calls: 1, sizes: []int{0}, try: igniteOwn(false)},
	{name: "large writes", sizes: []int{1000, 4000, 30_000}, oncePerTick: true, try: (*greedyPeer).paint},
	{name: "writes under reliable calls", calls: 2 * crates, sizes: []int{1000}, copies: crates, oncePerTick: true, try: (*greedyPeer).paintAndChat},
	{name: "changes of owner", calls: 3 * crates, sizes: []int{0}, oncePerTick: true, try: (*greedyPeer).toggleOwners},
	{name: "changes of holder", calls: 3 * crates, sizes: []int{0}, oncePerTick: true, try: (*greedyPeer).toggleHolders},
	{name: "resumes", sizes: []int{0}, oncePerTick: true, try: (*greedyPeer).planResume},
}

func relayToOthers(method *rpc.RelayMethod[[]byte]) func(*greedyPeer, ecs.Entity, []byte) error {
	return func(g *greedyPeer, own ecs.Entity, payload []byte) error {
		return method.Call(g.World, own, rpc.Others, payload)
	}
}

func igniteOwn(reliably bool) func(*greedyPeer, ecs.Entity, []byte) error {
	return func(g *greedyPeer, own ecs.Entity, _ []byte) error { return ignite.Call(g.World, own, reliably) }
}

// greedyPeer uses nearly all of its calls and bytes a second, on a perfect link.
type greedyPeer struct {
	*matchtest.Client
	rand    *rand.Rand
	limits  tickwire.Limits
	tactics []tactic
	// payloads has one for each tactic.
	payloads [][]byte
	// calls and bytes are what it may still send.
	calls, bytes float64
	wantsResume  bool
}

// nearlyAll leaves room for the engine's own traffic.
const nearlyAll = 0.95

// save adds so many seconds' worth to what the peer may send, up to the burst that the server allows.
func (g *greedyPeer) save(seconds float64) {
	const burstSeconds = 4
	calls, bytes := nearlyAll*float64(g.limits.CallsPerSecond), nearlyAll*float64(g.limits.BytesPerSecond)
	g.calls, g.bytes = min(g.calls+seconds*calls, burstSeconds*calls), min(g.bytes+seconds*bytes, burstSeconds*bytes)
}

// spend takes the tactics in turn until the peer can afford none, or has made the most that a
// client's tick may hold.
func (g *greedyPeer) spend() error {
	const maxCallsInTick, maxBytesInTick = 4000, 900 << 10
	if g.wantsResume || g.Disconnected() != nil {
		g.wantsResume = false
		g.Resume()
	}
	// While it is away it has no avatar, and the server adds nothing to what it may send.
	for own := range avatar.Mine(g.World) {
		g.save(1 / float64(g.World.TickRate()))
		order, calls, bytes := g.rand.Perm(len(g.tactics)), 0, 0
		for round, spent := 0, true; spent; round++ {
			spent = false
			for _, i := range order {
				t, payload := g.tactics[i], g.payloads[i]
				size := len(payload)*max(t.copies, 1) + callOverhead*max(t.calls, 1)
				if round > 0 && t.oncePerTick || calls+t.calls > min(int(g.calls), maxCallsInTick) || bytes+size > min(int(g.bytes), maxBytesInTick) {
					continue
				}
				calls, bytes, spent = calls+t.calls, bytes+size, true
				if len(payload) > 0 {
					payload[0]++ // equal arguments would share their bytes, and an equal write is not sent
				}
				if err := t.try(g, own, payload); err != nil {
					return err
				}
			}
		}
		g.calls, g.bytes = g.calls-float64(calls), g.bytes-float64(bytes)
	}
	return nil
}

func (g *greedyPeer) paint(own ecs.Entity, payload []byte) error {
	ecs.Set(g.World, own, Canvas{payload})
	return nil
}

// paintAndChat makes small writes travel on the stream, since a reliable call takes its entity's state along.
func (g *greedyPeer) paintAndChat(_ ecs.Entity, payload []byte) (err error) {
	for e := range crate.All(g.World) {
		if replica.RoleOf(g.World, e) == replica.OwningClient {
			err = errors.Join(err, g.paint(e, payload), chat.Call(g.World, e, rpc.Others, nil))
		} else {
			err = errors.Join(err, replica.RequestOwnership(g.World, e, nil))
		}
	}
	return err
}

func (g *greedyPeer) toggleOwners(ecs.Entity, []byte) (err error) {
	for e := range crate.All(g.World) {
		if replica.RoleOf(g.World, e) == replica.OwningClient {
			err = errors.Join(err, replica.ReleaseOwnership(g.World, e))
		} else {
			err = errors.Join(err, replica.RequestOwnership(g.World, e, nil))
		}
	}
	return err
}

func (g *greedyPeer) toggleHolders(ecs.Entity, []byte) (err error) {
	for e := range crate.All(g.World) {
		if _, held := replica.HolderOf(g.World, e); held {
			err = errors.Join(err, replica.ReleaseControl(g.World, e))
		} else {
			err = errors.Join(err, replica.TakeControl(g.World, e, nil))
		}
	}
	return err
}

func (g *greedyPeer) planResume(ecs.Entity, []byte) error {
	g.wantsResume = g.rand.IntN(3) == 0
	return nil
}
