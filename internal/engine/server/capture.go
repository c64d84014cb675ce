package server

import (
	"bytes"
	"errors"
	"math"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// capture finds what the game changed in an entity by comparing encoded values, and stamps each
// changed part with this tick.
func (s *Server) capture(e *entity) {
	if e.RestoreOwner() {
		s.Fault(e.Kind.Name+"'s Owner", errors.New("the component was written directly, which is undone: use replica.SetOwner"))
	}
	for _, v := range e.values {
		changed := s.captureValue(e, v)
		if changed && !v.SpawnOnly {
			e.Tick = s.now
			s.changed.Add(e.Slot)
		}
		// A change that is not the client's own write overrules the client that writes the value.
		if v.written != nil && !bytes.Equal(v.written, v.Bytes) || v.written == nil && changed && e.Writer(&v.Value) != 0 {
			s.overrule(e, v)
		}
		v.written = nil
		if v.grantedAt == grantPending {
			v.grantedAt = s.now
		}
	}
	// Steps and traces need to know where a peer showed a parent.
	if s.Registry.Builtin.Attachment != nil && e.Kind.Interpolated && (e.Tick == s.now || s.reshaped.Has(e.Slot)) {
		s.Sample(&e.Entity, s.now, core.AllParts, timeline.Doubt{}, s.oldestView())
	}
}

func (s *Server) captureValue(e *entity, v *value) (changed bool) {
	if v.Codec.Flat() {
		memory := unsafe.Slice((*byte)(v.Game), v.GoType.Size())
		if v.memory != nil && bytes.Equal(memory, v.memory) {
			return false
		}
		v.memory = append(v.memory[:0], memory...)
	} else {
		was := v.fingerprint
		v.fingerprint = v.Codec.Fingerprint(v.Game)
		if v.fingerprint == was {
			return false
		}
	}
	encoded := s.Encode(&e.Entity, &v.Value)
	if encoded == nil || bytes.Equal(encoded.Bytes, v.Bytes) {
		return false
	}
	for i := range v.changedAt {
		if !bytes.Equal(encoded.Part(i), v.Part(i)) {
			v.changedAt[i] = s.now
		}
	}
	v.Assign(encoded)
	return true
}

// changedBytes returns the size of the parts of a value that differ from the last capture.
func (s *Server) changedBytes(e *entity, v *core.Value) (n int) {
	if v.Game == nil || v.SpawnOnly {
		return 0
	}
	encoded := s.Encode(&e.Entity, v)
	for i := 0; encoded != nil && i < len(v.Parts); i++ {
		if part := encoded.Part(i); !bytes.Equal(part, v.Part(i)) {
			n += len(part)
		}
	}
	return n
}

// deltaCache is the body of the record that was last built for an entity. Most observers can share
// it: it holds for every baseline from the newest change that it leaves out (from) to just before
// the oldest change that it includes (to).
type deltaCache struct {
	body     []byte
	tick     components.Tick
	from, to components.Tick
	owner    bool
}

// delta returns the body of a state record: the parts that changed after base, of the components
// that the owner or another observer receives. It is empty if there are none, and good until the
// next call for the entity.
func (s *Server) delta(e *entity, base components.Tick, owner bool) []byte {
	if e.Tick <= base {
		return nil
	}
	c := &e.delta
	if c.tick == s.now && c.owner == owner && c.from <= base && base < c.to {
		return c.body
	}
	*c = deltaCache{body: c.body, tick: s.now, to: math.MaxUint32, owner: owner}
	mask, parts, bit := wire.Mask(c.body[:0]), s.sender.parts[:0], 0
	for _, v := range e.values {
		if v.SpawnOnly || !v.Reaches(owner) {
			continue
		}
		for i, changed := range v.changedAt {
			if changed > base {
				mask, parts, c.to = mask.With(bit), append(parts, v.Part(i)...), min(c.to, changed)
			} else {
				c.from = max(c.from, changed)
			}
			bit++
		}
	}
	c.body, s.sender.parts = append([]byte(mask), parts...), parts
	return c.body
}
