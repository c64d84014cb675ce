package netstate

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
)

// maxGroups is how many groups one peer may receive. Subscribing to another is an error.
const maxGroups = 256

// Visibility sorts the server's entities by the rules that choose their observers.
type Visibility struct {
	// All is every slot in use. Always and Private are those of such kinds.
	All, Always, Private bitset.Set
	// Ungrouped is group 0, and Groups the others that have members.
	Ungrouped bitset.Set
	Groups    map[uint32]bitset.Set
	// Distance is how far peers see, or 0 for no limit.
	Distance float32
}

func (v *Visibility) add(e *Entity) {
	v.All.Add(e.Slot)
	v.Always.Put(e.Slot, e.Kind.AlwaysVisible)
	v.Private.Put(e.Slot, e.Kind.Private)
	v.Ungrouped.Add(e.Slot)
}

func (v *Visibility) remove(e *Entity) {
	v.SetGroup(e, 0)
	v.All.Remove(e.Slot)
	v.Always.Remove(e.Slot)
	v.Ungrouped.Remove(e.Slot)
}

// SetGroup moves an entity to a group.
func (v *Visibility) SetGroup(e *Entity, group uint32) {
	if old, ok := v.Groups[e.Group]; ok {
		old.Remove(e.Slot)
		if old.Empty() {
			delete(v.Groups, e.Group)
		}
	}
	e.Group = group
	v.Ungrouped.Put(e.Slot, group == 0)
	if group == 0 {
		return
	}
	if v.Groups == nil {
		v.Groups = map[uint32]bitset.Set{}
	}
	members := v.Groups[group]
	members.Add(e.Slot)
	v.Groups[group] = members
}

// Eyes yields the points that a peer observes from: its viewpoint, or else each of its entities.
func (sv *Server) Eyes(p *Peer) iter.Seq[components.Vec3] {
	return func(yield func(components.Vec3) bool) {
		if p.Viewpoint != nil {
			yield(p.Viewpoint.Transform.Position)
			return
		}
		for slot := range p.Owned.All() {
			if !yield(sv.Slots[slot].Transform.Position) {
				return
			}
		}
	}
}

// SingleOut shows or hides an entity for this peer whatever the rules say, or with neither
// leaves it to them.
func (p *Peer) SingleOut(e *Entity, shown, hidden bool) {
	e.singledOut = true
	p.Shown.Put(e.Slot, shown)
	p.Hidden.Put(e.Slot, hidden)
}

// Receives reports whether the peer receives a group.
func (p *Peer) Receives(group uint32) bool { return group == 0 || slices.Contains(p.Groups, group) }

// Subscribe makes the peer receive a group, or stop.
func (p *Peer) Subscribe(group uint32, on bool) error {
	switch {
	case !on:
		p.Groups = slices.DeleteFunc(p.Groups, func(g uint32) bool { return g == group })
	case p.Receives(group):
	case len(p.Groups) == maxGroups:
		return fmt.Errorf("peer %d already receives %d groups, which is the limit", p.ID, maxGroups)
	default:
		p.Groups = append(p.Groups, group)
	}
	return nil
}
