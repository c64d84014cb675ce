package server

import (
	"iter"
	"log/slog"
	"math"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// entities is the server's records of its entities, and what happened to them in this tick.
type entities struct {
	// slots keeps an entity to the end of the tick in which it dies.
	slots  core.Slots[entity]
	lastID components.NetID
	// changed had a value changed in this tick, and reshaped a component, an owner or a holder.
	changed, reshaped bitset.Set
	// dying lists the dead entities that still have their slots. Peers have been told of the first dyingSent.
	dying     []*entity
	dyingSent int
	// held is the shared entities that have a holder, and withBuffered those with buffered calls.
	held, withBuffered bitset.Set
	sleepers           sleepers
	// differ and patches are storage for finding and for writing patches.
	differ  patch.Differ
	patches []byte
}

// entity is the server's record of an entity.
type entity struct {
	core.Entity
	// values has the server's record for each of Values, at the same place.
	values []*value
	// movedAt is the last tick in which the Transform changed, and othersAt the last in which
	// something else did that a peer other than the owner may see.
	movedAt, othersAt components.Tick
	poses

	// removed is the components that it has lost in this tick, in order.
	removed []removal

	// ownerSince is the tick of the last change of owner.
	ownerSince components.Tick
	// inputsSince is when the owner's inputs last started afresh. handOver is set in a tick with a change of owner.
	inputsSince components.Tick
	handOver    *handOver
	// checks is the owner's checksums for the coming ticks.
	checks *[checksAhead]check
	// attachedAt is the last tick in which it had a parent.
	attachedAt components.Tick
	group      uint32
	transfer   registry.Transfer
	// heldUntil is when an idle holder loses control.
	heldUntil components.Tick
	buffered  []callqueue.Call
	// calledAt is the last tick in which it was listed in calledLarge.
	calledAt components.Tick
	// singledOut is set once the game has shown it to some peer, or hidden it from one.
	singledOut bool
	// asleep is the game's word, and restsAt where the entity was when it began to rest.
	asleep  bool
	restsAt components.Vec3
	delta   deltaCache
	// streamed is set once it has had a streamed component, and is the cache for those.
	streamed *deltaCache
}

// value is the server's record of one replicated component of one entity.
type value struct {
	core.Value
	// changedAt has, for each part, the last tick in which it changed.
	changedAt []components.Tick
	// edits has a history, or nil, for each part. It is nil until a part that can be patched changes.
	edits []*patch.History
	// busyAt is the last tick in which a part changed for the second time running.
	busyAt components.Tick
	// addedAt is when the game added the component, or 0 for the Transform.
	addedAt components.Tick
	// memory is a pointer-free component as it lay when last encoded, to skip encoding it again.
	memory []byte
	// fingerprint does the same for any other component.
	fingerprint uint64

	// written is the client's write that was taken in this tick, or nil.
	written []byte
	// grantedAt is the tick in which the present period of writing began, and writtenAt the stamp
	// of the client's newest write in that period.
	grantedAt, writtenAt components.Tick
}

// record returns the server's record of an entity that still has its slot.
func (s *Server) record(e *core.Entity) *entity { return s.slots.All[e.Slot] }

func (e *entity) addValue(c *registry.Component) *value {
	v := &value{changedAt: make([]components.Tick, len(c.Parts))}
	v.Init(c, c.Neutral)
	if c.Streamed && e.streamed == nil {
		e.streamed = &deltaCache{}
	}
	e.values = slices.Insert(e.values, e.Insert(&v.Value), v)
	return v
}

func (e *entity) removeValue(v *value) {
	at := e.Remove(&v.Value)
	e.values = slices.Delete(e.values, at, at+1)
}

// value returns the record of a component, or nil.
func (e *entity) value(c *registry.Component) *value {
	for _, v := range e.values {
		if v.Component == c {
			return v
		}
	}
	return nil
}

// Slots yields each entity with its slot, including those that died in this tick.
func (s *Server) Slots() iter.Seq2[int, *core.Entity] {
	return func(yield func(int, *core.Entity) bool) {
		for slot, e := range s.slots.All {
			if e != nil && !yield(slot, &e.Entity) {
				return
			}
		}
	}
}

// Spawn makes a networked entity. An owner that has left is replaced by the server.
func (s *Server) Spawn(kind *registry.Kind, owner components.Owner, values ...ecs.Value) ecs.Entity {
	if s.lastID == math.MaxUint32 {
		registry.Panicf("the match has used up its NetIDs")
	}
	if s.checkOwner(owner) != nil {
		peer, _ := owner.Peer()
		s.LogThrottled(slog.LevelWarn, kind.Name, "owner", "an entity was spawned for a peer that is not in the match, so the server owns it",
			slog.String("kind", kind.Name), slog.Uint64("peer", uint64(peer)))
		owner = components.Server()
	}
	s.lastID++
	e := &entity{
		Entity:   core.Entity{ID: s.lastID, Since: s.now, Kind: kind, Creator: core.Sender(s.acting), Owner: owner},
		transfer: kind.Transfer,
	}
	e.Slot = s.slots.Add(e)
	e.addValue(kind.Transform)
	s.visibility.add(e)
	s.markOwned(e, true)
	s.markReshaped(e)
	if kind.Interpolated {
		values = append([]ecs.Value{ecs.With(registry.Teleports{})}, values...)
	}
	if key, predicted := s.spawnKey(kind, owner); predicted {
		values = append([]ecs.Value{key}, values...)
	}
	s.Create(&e.Entity, values...)
	s.StartStepping(&e.Entity, s.now)
	s.NotifySpawn(&e.Entity)
	return e.Handle
}

func (s *Server) watchWorld() {
	s.World.OnDespawn(s.despawning)
	for _, c := range s.Registry.Components[1:] {
		c.Storage.Watch(s.World, func(handle ecs.Entity, game unsafe.Pointer) {
			if e := s.Entity(handle); e != nil {
				s.reshape(s.record(e), c, game)
			}
		})
	}
}

func (s *Server) despawning(handle ecs.Entity) {
	shared := s.Entity(handle)
	if shared == nil {
		return
	}
	e := s.record(shared)
	s.NotifyDespawn(shared)
	s.orphan(shared)
	s.Stir(shared)
	s.capture(e) // observers get the final state, whose storage the world is about to reuse
	s.dying = append(s.dying, e)
	s.Retire(shared)
}

// entitiesSent notes that this tick's changes have gone to every peer.
func (s *Server) entitiesSent() {
	s.dyingSent = len(s.dying)
	for slot := range s.reshaped.All() {
		s.slots.All[slot].removed, s.slots.All[slot].handOver = nil, nil
	}
	s.changed.Clear()
	s.reshaped.Clear()
}

// freeSlots forgets the dead entities that the peers have been told of.
func (s *Server) freeSlots() {
	for _, e := range s.dying[:s.dyingSent] {
		s.visibility.remove(e)
		s.sleepers.active.Remove(e.Slot)
		s.markOwned(e, false)
		s.markHeld(e, false)
		if e.singledOut {
			for _, p := range s.peers {
				p.shown.Remove(e.Slot)
				p.hidden.Remove(e.Slot)
			}
		}
		s.unbuffer(e, func(callqueue.Call) bool { return true })
		s.slots.Free(e.Slot)
	}
	s.dying, s.dyingSent = slices.Delete(s.dying, 0, s.dyingSent), 0
}
