package core

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
)

const (
	pageBits = 6
	// maxTombstones is how many despawned entities are remembered, to say why a late call was
	// dropped. An older one is reported as unknown.
	maxTombstones = 1024
)

// index finds entities by NetID. It is a map of small pages, so that a number from the wire never
// sizes or indexes memory unchecked.
type index struct {
	pages map[components.NetID]*page
	// recent caches the pages of up to 2,048 consecutive NetIDs.
	recent [32]*page

	// tombstones is a ring of the entities that were despawned last, and oldest is where it starts.
	tombstones []tombstone
	oldest     int
	// owners maps the tombstones' NetIDs to their owners, or is nil. Late calls are rarer than despawns, so the first one makes it.
	owners map[components.NetID]components.Owner
}

type tombstone struct {
	id    components.NetID
	owner components.Owner
}

type page struct {
	key components.NetID
	// newest is the latest tick in which one of the entities came.
	newest components.Tick
	count  int
	// handles repeats the entities' handles, so that a run of calls reads them from one place.
	handles  [1 << pageBits]ecs.Entity
	entities [1 << pageBits]*Entity
}

func (x *index) page(id components.NetID) *page {
	key := id >> pageBits
	recent := &x.recent[int(key)%len(x.recent)]
	if *recent == nil || (*recent).key != key {
		*recent = x.pages[key]
	}
	return *recent
}

// handles returns the handles of some NetIDs from this one up. A zero handle stands for no entity, and
// the slice follows later despawns. It is empty if one of the entities may have come after a tick.
func (x *index) handles(from components.NetID, by components.Tick) []ecs.Entity {
	if p := x.page(from); p != nil && p.newest <= by {
		return p.handles[from%(1<<pageBits):]
	}
	return nil
}

// Find returns the live entity with this NetID, or nil.
func (s *State) Find(id components.NetID) *Entity {
	if p := s.index.page(id); p != nil {
		return p.entities[id%(1<<pageBits)]
	}
	return nil
}

func (x *index) add(e *Entity) {
	if x.pages == nil {
		x.pages = map[components.NetID]*page{}
	}
	p := x.pages[e.ID>>pageBits]
	if p == nil {
		p = &page{key: e.ID >> pageBits}
		x.pages[e.ID>>pageBits] = p
	}
	p.entities[e.ID%(1<<pageBits)], p.handles[e.ID%(1<<pageBits)], p.newest = e, e.Handle, max(p.newest, e.Since)
	p.count++
}

func (x *index) remove(e *Entity) {
	p := x.pages[e.ID>>pageBits]
	p.entities[e.ID%(1<<pageBits)], p.handles[e.ID%(1<<pageBits)] = nil, ecs.Entity{}
	p.count--
	if p.count == 0 {
		delete(x.pages, e.ID>>pageBits)
		clear(x.recent[:])
	}
	if len(x.tombstones) < maxTombstones {
		x.tombstones = append(x.tombstones, tombstone{e.ID, e.Owner})
	} else {
		delete(x.owners, x.tombstones[x.oldest].id)
		x.tombstones[x.oldest], x.oldest = tombstone{e.ID, e.Owner}, (x.oldest+1)%maxTombstones
	}
	if x.owners != nil {
		x.owners[e.ID] = e.Owner
	}
}

// lastOwners returns the last owners of recently despawned entities.
func (x *index) lastOwners() map[components.NetID]components.Owner {
	if x.owners == nil {
		x.owners = map[components.NetID]components.Owner{}
		for i := range x.tombstones {
			g := x.tombstones[(x.oldest+i)%len(x.tombstones)]
			x.owners[g.id] = g.owner
		}
	}
	return x.owners
}
