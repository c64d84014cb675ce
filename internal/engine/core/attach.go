package core

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Rig is the state of an entity of an attachable kind.
type Rig struct {
	// Motion is as the entity's, but relative to its parents.
	Motion timeline.Motion

	// attachment points to the component that the game's world has, or is nil.
	attachment *registry.Attachment
	// listedUnder is where the entity is in the state's children, or 0.
	listedUnder components.NetID
	// on is the Transform of the parent that the entity was last placed on, and at was its own then.
	on, at components.Transform
	placed bool
}

func (s *State) watchAttachments() {
	s.children = map[components.NetID][]*Entity{}
	s.Registry.Builtin.Attachment.Storage.Watch(s.World, func(handle ecs.Entity, game unsafe.Pointer) {
		if e := s.Entity(handle); e != nil && e.Rig != nil {
			e.Rig.attachment, e.Rig.placed = (*registry.Attachment)(game), false
			s.Relink(e)
		}
	})
}

// Attached reports whether the entity has an attachment. On a client its parent may be missing.
func (e *Entity) Attached() bool { return e.Rig != nil && e.Rig.attachment != nil }

// Placed reports whether the entity was last put on a parent. A client's view may show a parent that it has since lost.
func (e *Entity) Placed() bool { return e.Rig != nil && e.Rig.placed }

// Parent returns the entity that another is attached to, or nil.
func (s *State) Parent(e *Entity) *Entity {
	if !e.Attached() {
		return nil
	}
	return s.Find(e.Rig.attachment.Parent)
}

// Children returns the entities that are attached to one. Attaching and detaching leave the slice as it is.
func (s *State) Children(e *Entity) []*Entity {
	if len(s.children) == 0 {
		return nil
	}
	return s.children[e.ID]
}

// Relink files an attachable entity under its parent, after its attachment has changed.
func (s *State) Relink(e *Entity) {
	was, now := e.Rig.listedUnder, e.Present().Local.Parent
	if was == now {
		return
	}
	e.Rig.listedUnder = now
	if siblings := s.children[was]; len(siblings) > 1 {
		s.children[was] = slices.DeleteFunc(slices.Clone(siblings), func(other *Entity) bool { return other == e })
	} else {
		delete(s.children, was)
	}
	if now != 0 {
		s.children[now] = append(s.children[now], e)
	}
}

// Attach gives an entity a parent and a pose relative to it. With a nil pose it stays where it is.
func (s *State) Attach(e, parent *Entity, local *components.Transform) error {
	switch {
	case e.Rig == nil:
		return fmt.Errorf("replica: a %s cannot be attached: declare its kind with replica.Attachable", e.Kind.Name)
	case parent.ID == 0:
		return errors.New("replica: the parent is a predicted spawn that the server has not confirmed yet")
	case s.descends(parent, e):
		return fmt.Errorf("replica: attaching entity %d to entity %d would make a cycle", e.ID, parent.ID)
	}
	viewer := s.viewerFor(e)
	if local == nil {
		local = new(s.Compose(parent, viewer).ToLocal(*e.Transform))
	}
	attachment := registry.Attachment{Parent: parent.ID, Position: local.Position, Rotation: local.Rotation}
	if _, err := s.Registry.Builtin.Attachment.Codec.Append(nil, unsafe.Pointer(&attachment)); err != nil {
		return fmt.Errorf("replica: the pose of entity %d on its parent: %w", e.ID, err)
	}
	ecs.Set(s.World, e.Handle, attachment)
	s.Relink(e)
	s.PlaceTree(e, viewer)
	return nil
}

// Detach leaves an entity where it is, with no parent.
func (s *State) Detach(e *Entity) {
	if e.Attached() {
		e.Settle()
		s.place(e, s.viewerFor(e))
		ecs.Remove[registry.Attachment](s.World, e.Handle)
	}
}

// viewerFor returns how an entity sees its parent. That is as its owner does if it is being stepped,
// or hangs from what is.
func (s *State) viewerFor(e *Entity) Viewer {
	if stepping := s.Stepping.Entity; stepping != nil && s.descends(e, stepping) {
		return s.Stepping.driver
	}
	return Present{}
}

// descends reports whether an entity is another, or hangs from it at any depth.
func (s *State) descends(e, from *Entity) bool {
	// A client's prediction and the server's word can make a cycle between them, so the walk is bounded.
	for left := len(s.children); e != nil && left >= 0; e, left = s.Parent(e), left-1 {
		if e == from {
			return true
		}
	}
	return false
}

// Depth returns the number of an entity's ancestors.
func (s *State) Depth(e *Entity) (n int) {
	for e = s.Parent(e); e != nil && n <= len(s.children); e = s.Parent(e) {
		n++
	}
	return n
}

// SortByDepth puts parents before their children, and otherwise keeps the order.
func (s *State) SortByDepth(list []*Entity) {
	slices.SortStableFunc(list, func(a, b *Entity) int { return cmp.Compare(s.Depth(a), s.Depth(b)) })
}

// Attachables yields the live entities of attachable kinds.
func (s *State) Attachables() iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		for i, kind := range s.Registry.Kinds {
			if !kind.Attachable {
				continue
			}
			for e := range s.Kinds[i].All() {
				if !yield(e) {
					return
				}
			}
		}
	}
}
