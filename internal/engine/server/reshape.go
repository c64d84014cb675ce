package server

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxTransients is how many components an entity can gain and lose again within one tick and have
// clients see each. Clients miss further ones.
const maxTransients = 8

// removal is a component that the game has taken from an entity in this tick.
type removal struct {
	*registry.Component
	// bytes is its last value, and unsent is set if no client has that yet.
	bytes  []byte
	unsent bool
	// transient is set if it was also added in this tick.
	transient bool
}

// reshape follows the game adding a replicated component or, with nil, removing one.
func (s *Server) reshape(e *entity, c *registry.Component, game unsafe.Pointer) {
	v := e.value(c)
	switch {
	case v == nil && game == nil:
		return // an earlier hook removed it before the server had heard of it
	case v == nil:
		v = e.addValue(c)
		v.addedAt = s.now
		v.regrant()
	case game == nil:
		s.noteRemoval(e, v)
		e.removeValue(v)
	}
	v.Game = game
	s.markReshaped(e)
}

// markReshaped has an entity sent whole to its observers, at the cost of the peer that caused it.
func (s *Server) markReshaped(e *entity) {
	s.Stir(&e.Entity)
	if !s.reshaped.Has(e.Slot) {
		s.reshaped.Add(e.Slot)
		s.chargeEntityLater(e)
	}
}

func (s *Server) noteRemoval(e *entity, v *value) {
	gone := removal{Component: v.Component, bytes: v.Bytes(), transient: v.addedAt == s.now}
	if e.Since == s.now || gone.transient && len(e.removed) >= maxTransients {
		return
	}
	if last, err := v.Codec.Append(nil, v.Game); err == nil && core.Valid(v.Component, last) {
		gone.bytes, gone.unsent = last, gone.transient || !v.SpawnOnly && !bytes.Equal(last, v.Bytes())
	}
	e.removed = append(e.removed, gone)
}

func (e *entity) wasRemoved(c *registry.Component) bool {
	return slices.ContainsFunc(e.removed, func(gone removal) bool { return gone.Component == c })
}

// appendEarlierShapes appends the sets of components that an entity went through in this tick
// before its last, as far as a client's ECS hooks would otherwise miss something that the server's
// saw: a component that was removed and added again, or the value with which one was removed.
func (s *Server) appendEarlierShapes(b []byte, p *peer, e *entity) []byte {
	waited := p.view.Unsent.Has(e.Slot)
	if len(e.removed) == 0 && !waited {
		return b
	}
	// The shape starts as the one before this tick's additions.
	shape := s.describe(e, p)
	all := len(shape.Components)
	shape.Components = slices.DeleteFunc(shape.Components, func(c wire.Component) bool {
		return e.value(e.Kind.Component(c.Index)).addedAt == s.now
	})
	if waited {
		// The client may still have a component that was removed while the entity waited.
		if len(shape.Components) < all {
			b = wire.AppendEntity(b, shape)
		}
		return b
	}
	for _, gone := range e.removed {
		if !gone.transient && s.maySee(p, e, gone) {
			insertComponent(shape, gone)
		}
	}
	for i, gone := range e.removed {
		// A client that is behind on the entity may have lost the datagram with the last value.
		lacks := gone.unsent || !gone.SpawnOnly && p.view.Pending.Has(e.Slot)
		// A revision-1 client would run OnChange for a value that is gone by then.
		shown := lacks && p.revision >= 2
		if !s.maySee(p, e, gone) || gone.transient && !shown {
			continue
		}
		if gone.transient {
			insertComponent(shape, gone)
		}
		if shown {
			b = wire.AppendEntity(b, shape)
		}
		shape.Components = slices.DeleteFunc(shape.Components, func(c wire.Component) bool { return int(c.Index) == gone.Index })
		comesAgain := slices.ContainsFunc(e.removed[i+1:], func(later removal) bool { return later.Component == gone.Component })
		if comesAgain || e.value(gone.Component) != nil {
			b = wire.AppendEntity(b, shape)
		}
	}
	return b
}

// maySee keeps a value that was for one side of an entity's ownership from whoever has just changed sides.
func (s *Server) maySee(p *peer, e *entity, gone removal) bool {
	return gone.Audience == manifest.Everyone || e.ownerSince < s.now && gone.Reaches(e.OwnedBy(p.id))
}

func insertComponent(shape *wire.Entity, gone removal) {
	c := wire.Component{Index: uint32(gone.Index), Bytes: gone.bytes}
	at, _ := slices.BinarySearchFunc(shape.Components, c, func(a, b wire.Component) int { return cmp.Compare(a.Index, b.Index) })
	shape.Components = slices.Insert(shape.Components, at, c)
}
