package server

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// maxGroups is how many groups one peer may receive. Subscribing to another is an error.
const maxGroups = 256

// visibility sorts the entities by the rules that choose their observers.
type visibility struct {
	// all is every slot in use. always and private are the entities of such kinds.
	all, always, private bitset.Set
	// ungrouped is group 0, and groups has the others that have members.
	ungrouped bitset.Set
	groups    map[uint32]bitset.Set
	// distance is how far peers see, or 0 for no limit.
	distance float32
}

func (v *visibility) add(e *entity) {
	v.all.Add(e.Slot)
	v.always.Put(e.Slot, e.Kind.AlwaysVisible)
	v.private.Put(e.Slot, e.Kind.Private)
	v.ungrouped.Add(e.Slot)
}

func (v *visibility) remove(e *entity) {
	v.setGroup(e, 0)
	v.all.Remove(e.Slot)
	v.always.Remove(e.Slot)
	v.ungrouped.Remove(e.Slot)
}

func (v *visibility) setGroup(e *entity, group uint32) {
	if old, ok := v.groups[e.group]; ok {
		old.Remove(e.Slot)
		if old.Empty() {
			delete(v.groups, e.group)
		}
	}
	e.group = group
	v.ungrouped.Put(e.Slot, group == 0)
	if group == 0 {
		return
	}
	if v.groups == nil {
		v.groups = map[uint32]bitset.Set{}
	}
	members := v.groups[group]
	members.Add(e.Slot)
	v.groups[group] = members
}

// SetGroup moves an entity to a group.
func (s *Server) SetGroup(e *core.Entity, group uint32) { s.visibility.setGroup(s.record(e), group) }

// SetViewDistance sets how far peers see, where 0 is no limit.
func (s *Server) SetViewDistance(distance float32) { s.visibility.distance = distance }

// SetViewpoint makes a peer observe from one entity or, with nil, from each that it owns.
func (s *Server) SetViewpoint(id components.PeerID, from *core.Entity) error {
	p, err := s.player(id)
	if err != nil {
		return err
	}
	p.viewpoint = nil
	if from != nil {
		p.viewpoint = s.record(from)
	}
	return nil
}

// SingleOut shows an entity to a peer or hides it, whatever the rules say. With neither, the rules decide again.
func (s *Server) SingleOut(e *core.Entity, id components.PeerID, shown, hidden bool) error {
	p, err := s.player(id)
	if err != nil {
		return err
	}
	s.record(e).singledOut = true
	p.shown.Put(e.Slot, shown)
	p.hidden.Put(e.Slot, hidden)
	return nil
}

// Observes reports whether a peer observed an entity in the last tick.
func (s *Server) Observes(id components.PeerID, e *core.Entity) bool {
	p := s.byID[id]
	return p != nil && p.view.Visible.Has(e.Slot)
}

// Subscribe makes a peer receive a group, or stop.
func (s *Server) Subscribe(id components.PeerID, group uint32, on bool) error {
	p, err := s.player(id)
	if err != nil {
		return err
	}
	return p.subscribe(group, on)
}

// GroupMembers returns the ready peers that receive a group.
func (s *Server) GroupMembers(group uint32) (members []components.PeerID) {
	for _, p := range s.peers {
		if p.phase == ready && p.receives(group) {
			members = append(members, p.id)
		}
	}
	return members
}

// requestGroup handles a client's request to receive a group, or to stop.
func (s *Server) requestGroup(p *peer, to registry.Subscription) {
	allowed := !to.On
	switch allow := s.Hooks.AllowGroup; {
	case allowed:
	case allow == nil:
		s.LogThrottled(slog.LevelWarn, "JoinGroup", "refused", "a client asked for a group, and without replica.AllowGroups all are refused")
	default:
		s.Notify("AllowGroups", func() { allowed = allow(p.id, to.Group) })
	}
	err := errGroupRefused
	if allowed {
		err = p.subscribe(to.Group, to.On)
	}
	if err != nil && s.Debug {
		s.Log.Debug("call refused", slog.String("method", s.Registry.Builtin.Subscribe.Name), slog.String("reason", "refused: "+err.Error()))
	}
}

var errGroupRefused = errors.New("the peer may not receive the group")

func (p *peer) receives(group uint32) bool { return group == 0 || slices.Contains(p.groups, group) }

func (p *peer) subscribe(group uint32, on bool) error {
	switch {
	case !on:
		p.groups = slices.DeleteFunc(p.groups, func(g uint32) bool { return g == group })
	case p.receives(group):
	case len(p.groups) == maxGroups:
		return fmt.Errorf("peer %d already receives %d groups, which is the limit", p.id, maxGroups)
	default:
		p.groups = append(p.groups, group)
	}
	return nil
}
