package core

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Describe fills in an entity's record for an Entities section, with no components yet. It reuses r's storage.
func (e *Entity) Describe(r *wire.Entity) {
	*r = wire.Entity{
		ID: e.ID, Kind: uint32(e.Kind.Index), Creator: e.Creator, Owner: e.Owner, Holder: e.Holder,
		Components: r.Components[:0],
	}
}

// AppendWhole appends an entity with every replicated component, whoever may see it.
func (s *State) AppendWhole(b []byte, e *Entity) []byte {
	return s.appendEntity(b, e, func(*Value) bool { return true })
}

func (s *State) appendEntity(b []byte, e *Entity, include func(*Value) bool) []byte {
	r := &s.record
	e.Describe(r)
	for _, v := range e.Values {
		if include(v) {
			r.Components = append(r.Components, wire.Component{Index: uint32(v.Index), Bytes: v.Bytes()})
		}
	}
	return wire.AppendEntity(b, r)
}

// Hash sums up the world's whole replicated state.
func (s *State) Hash() string {
	var section []byte
	for _, e := range s.Entities() {
		section = s.AppendWhole(section, e)
	}
	return Digest(section)
}

// ViewDigest sums up the values that one client has, or should have. It has an entity if it has its
// Transform. Spawn-only components are left out, since each client got them in another tick.
func (s *State) ViewDigest(has func(*Entity, *Value) bool) string {
	var section []byte
	for _, e := range s.Entities() {
		if has(e, e.Values[0]) {
			section = s.appendEntity(section, e, func(v *Value) bool { return !v.SpawnOnly && has(e, v) })
		}
	}
	return Digest(section)
}

// Digest sums up an Entities section whose entities are in the order of their NetIDs.
func Digest(section []byte) string {
	sum := sha256.Sum256(section)
	return hex.EncodeToString(sum[:16])
}
