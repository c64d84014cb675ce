package core

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// AppendEntity appends an entity to an Entities section, with the components that include chooses.
// Include gets each value's place in Values, and also says whether to set its "granted" bit.
func (s *State) AppendEntity(b []byte, e *Entity, include func(i int, v *Value) (included, granted bool)) []byte {
	r := &s.record
	*r = wire.Entity{
		ID: e.ID, Kind: uint32(e.Kind.Index), Creator: e.Creator, Owner: e.Owner, Holder: e.Holder,
		Components: r.Components[:0],
	}
	for i, v := range e.Values {
		if included, granted := include(i, v); included {
			r.Components = append(r.Components, wire.Component{Index: uint32(v.Index), Granted: granted, Bytes: v.Bytes})
		}
	}
	return wire.AppendEntity(b, r)
}

// AppendWhole appends an entity with every replicated component, whoever may see it.
func (s *State) AppendWhole(b []byte, e *Entity) []byte {
	return s.AppendEntity(b, e, func(int, *Value) (bool, bool) { return true, false })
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
			section = s.AppendEntity(section, e, func(_ int, v *Value) (bool, bool) { return !v.SpawnOnly && has(e, v), false })
		}
	}
	return Digest(section)
}

// Digest sums up an Entities section whose entities are in the order of their NetIDs.
func Digest(section []byte) string {
	sum := sha256.Sum256(section)
	return hex.EncodeToString(sum[:16])
}
