package wire

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// The Entities section is a list of whole entities. One that the client lacks is a spawn; for
// another it replaces the owner, the holder and the set of components.
//
//	entity    = id kind creator owner holder count component*
//	component = (index<<1 | granted) size bytes
//
// An owner is 0 for nobody, 1 for the server, or a PeerID plus 1.

// Entity is an entity with its full state.
type Entity struct {
	ID             components.NetID
	Kind           uint32
	Creator, Owner components.Owner
	Holder         components.PeerID
	Components     []Component
}

// Component is one component's encoded value.
type Component struct {
	Index uint32
	// Granted starts a new period of writing: the client that writes the component starts
	// again from this value.
	Granted bool
	Bytes   []byte
}

// AppendEntity appends e to an Entities section.
func AppendEntity(b []byte, e *Entity) []byte {
	b = put(put(b, e.ID), e.Kind)
	b = put(put(b, varint.OwnerNumber(e.Creator)), varint.OwnerNumber(e.Owner))
	b = put(put(b, e.Holder), len(e.Components))
	for _, c := range e.Components {
		b = putSized(put(b, uint64(c.Index)<<1|flag(c.Granted)), c.Bytes)
	}
	return b
}

// EntityReader walks an Entities section.
type EntityReader struct{ reader }

// ReadEntities starts reading an Entities section.
func ReadEntities(section []byte) EntityReader { return EntityReader{reader{Rest: section}} }

// Next reads the next entity, reusing e's storage. It returns false at the end or on an error.
func (r *EntityReader) Next(e *Entity) bool {
	if !r.More() {
		return false
	}
	*e = Entity{
		ID: components.NetID(r.Uint32()), Kind: r.Uint32(), Creator: r.Owner(), Owner: r.Owner(),
		Holder: components.PeerID(r.Uint32()), Components: e.Components[:0],
	}
	for n := r.Uint32(); n > 0 && r.Err() == nil; n-- {
		head := r.Uint32()
		e.Components = append(e.Components, Component{Index: head >> 1, Granted: head&1 != 0, Bytes: r.Sized()})
	}
	return r.Err() == nil
}

// AppendDespawn appends to a Despawns section an entity that was destroyed or left the view.
//
//	despawn = id<<1 | destroyed
func AppendDespawn(b []byte, id components.NetID, destroyed bool) []byte {
	return put(b, uint64(id)<<1|flag(destroyed))
}

// DespawnReader walks a Despawns section.
type DespawnReader struct{ reader }

// ReadDespawns starts reading a Despawns section.
func ReadDespawns(section []byte) DespawnReader { return DespawnReader{reader{Rest: section}} }

// Next reads the next despawn, and returns false at the end or on an error.
func (r *DespawnReader) Next() (id components.NetID, destroyed, ok bool) {
	if !r.More() {
		return 0, false, false
	}
	v := r.Uint64()
	id = components.NetID(r.Narrow(v >> 1))
	return id, v&1 != 0, r.Err() == nil
}
