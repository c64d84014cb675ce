package server

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// contents is which components a record holds, and in what form.
type contents uint8

const (
	// wholeParts is every component, with no patches: the record of revision 1.
	wholeParts contents = iota
	// unstreamed and streamed share the components between them, and may have patches.
	unstreamed
	streamed
)

func (p *peer) contents() contents {
	if p.revision < 2 {
		return wholeParts
	}
	return unstreamed
}

// deltaCache is the body of the record that was last built for an entity. Most observers can share
// it: it holds for every baseline from the newest change that it leaves out (from) to just before
// the oldest change that it includes (to).
type deltaCache struct {
	body     []byte
	tick     components.Tick
	from, to components.Tick
	owner    bool
	contents contents
	// anyRevision is set if wholeParts and unstreamed give the same body.
	anyRevision bool
	// patched is set if the body has a patch.
	patched bool
}

// delta returns the body of a state record: the parts that changed after base, of the components
// that the owner or another observer receives. It is empty if there are none, and good until the
// next call for the entity with the same contents.
func (s *Server) delta(e *entity, base components.Tick, owner bool, what contents) []byte {
	if e.Tick <= base {
		return nil
	}
	c := &e.delta
	if what == streamed {
		c = e.streamed
	}
	if c.tick == s.now && c.owner == owner && c.from <= base && base < c.to && (c.anyRevision || c.contents == what) {
		return c.body
	}
	*c = deltaCache{body: c.body, tick: s.now, to: math.MaxUint32, owner: owner, contents: what, anyRevision: e.streamed == nil}
	mask, parts, patches, bit := wire.Mask(c.body[:0]), s.sender.parts[:0], s.patches[:0], 0
	for _, v := range e.values {
		if v.SpawnOnly || !v.Reaches(owner) {
			continue
		}
		if e.streamed != nil && what != wholeParts && v.Streamed != (what == streamed) {
			bit += len(v.changedAt)
			continue
		}
		for i, changed := range v.changedAt {
			switch {
			case changed <= base:
				c.from = max(c.from, changed)
			case v.edits != nil && v.edits[i] != nil && s.addPatch(&patches, c, v.edits[i], v.Part(i), bit, base):
			default:
				mask, parts, c.to = mask.With(bit), append(parts, v.Part(i)...), min(c.to, changed)
			}
			bit++
		}
	}
	if len(patches) > 0 {
		parts, s.patches, c.patched = append(parts, patches...), patches, true
		if len(mask) == 0 {
			mask = append(mask, 0)
		}
	}
	c.body, s.sender.parts = append([]byte(mask), parts...), parts
	if what == streamed && len(c.body) > 0 {
		c.body = slices.Insert(c.body, 0, []byte(patch.Streamed)...)
	}
	return c.body
}

// addPatch reports whether it has added a patch for a part to those of the body that is being built.
func (s *Server) addPatch(patches *[]byte, c *deltaCache, h *patch.History, part []byte, bit int, base components.Tick) bool {
	c.anyRevision = false
	if c.contents == wholeParts {
		return false
	}
	c.from, c.to = base, base+1 // another baseline may get another patch
	b, ok := h.Append(binary.AppendUvarint(*patches, uint64(bit)), part, base, s.now)
	if ok {
		*patches = b
	}
	return ok
}
