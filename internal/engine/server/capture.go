package server

import (
	"bytes"
	"errors"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/patch"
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
			if v.IsTransform() {
				e.movedAt = s.now
			} else if v.Reaches(false) {
				e.othersAt = s.now
			}
		}
		// A change that is not the client's own write overrules the client that writes the value.
		if v.written != nil && !bytes.Equal(v.written, v.Bytes()) || v.written == nil && changed && e.Writer(&v.Value) != 0 {
			s.overrule(e, v)
		}
		v.written = nil
		if v.grantedAt == grantPending {
			v.grantedAt = s.now
		}
	}
	// Steps and traces need to know where a peer showed a parent.
	if s.Registry.Builtin.Attachment != nil && e.Kind.Interpolated && (e.Tick == s.now || s.reshaped.Has(e.Slot)) {
		s.Sample(&e.Entity, s.now, core.AllParts, timeline.Doubt{}, s.oldestSample())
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
	if encoded == nil || bytes.Equal(encoded.Bytes, v.Bytes()) {
		return false
	}
	for i := range v.changedAt {
		if !bytes.Equal(encoded.Part(i), v.Part(i)) {
			if v.Shapes != nil && v.Shapes[i] != nil {
				s.noteEdit(v, i, encoded.Part(i))
			}
			if v.changedAt[i]+1 == s.now && !v.IsTransform() && (v.Reaches(false) || s.ownerOf(&e.Entity) != nil) {
				v.busyAt, e.busyAt = s.now, s.now
			}
			v.changedAt[i] = s.now
		}
	}
	v.Assign(encoded)
	return true
}

// noteEdit adds to the history of a part that is about to change.
func (s *Server) noteEdit(v *value, part int, now []byte) {
	if v.addedAt == s.now || v.SpawnOnly {
		return // every observer gets this value whole
	}
	if v.edits == nil {
		v.edits = make([]*patch.History, len(v.Parts))
	}
	change := patch.Change{Was: v.Part(part), Now: now, Last: v.changedAt[part], Tick: s.now}
	v.edits[part] = s.differ.Note(v.Shapes[part], v.edits[part], change)
}

// changedBytes returns the most that any peer is sent for what has changed in a value since the last capture.
func (s *Server) changedBytes(e *entity, v *core.Value) (n int) {
	if v.Game == nil || v.SpawnOnly {
		return 0
	}
	patches := v.Shapes != nil && !slices.ContainsFunc(s.peers, func(p *peer) bool { return p.revision < 2 })
	encoded := s.Encode(&e.Entity, v)
	for i := 0; encoded != nil && i < len(v.Parts); i++ {
		switch part := encoded.Part(i); {
		case bytes.Equal(part, v.Part(i)):
		case patches && v.Shapes[i] != nil:
			n += s.differ.Size(v.Shapes[i], v.Part(i), part)
		default:
			n += len(part)
		}
	}
	return n
}
