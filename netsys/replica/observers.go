package replica

import (
	"fmt"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Group stands for a team, a room or a level. Group 0 reaches everyone; an entity in another
// reaches only the peers that receive that group.
type Group uint32

// SetGroup moves an entity to a group. It is for the server.
func SetGroup(w *ecs.World, e ecs.Entity, g Group) error {
	sv, entity, err := onServer(w, "SetGroup", e)
	if err == nil {
		sv.SetGroup(entity, uint32(g))
	}
	return err
}

// Subscribe makes a peer receive a group. It is for the server.
func Subscribe(w *ecs.World, peer components.PeerID, g Group) error {
	return subscribe(w, peer, g, true)
}

// Unsubscribe undoes [Subscribe].
func Unsubscribe(w *ecs.World, peer components.PeerID, g Group) error {
	return subscribe(w, peer, g, false)
}

func subscribe(w *ecs.World, peer components.PeerID, g Group, on bool) error {
	return engine.Of(w).NeedServer("Subscribing a peer").Subscribe(peer, uint32(g), on)
}

// JoinGroup asks the server to let this client receive a group. See [AllowGroups].
func JoinGroup(w *ecs.World, g Group) error { return askGroup(w, g, true) }

// LeaveGroup stops this client receiving a group.
func LeaveGroup(w *ecs.World, g Group) error { return askGroup(w, g, false) }

func askGroup(w *ecs.World, g Group, on bool) error {
	return engine.Of(w).NeedClient("Asking for a group").RequestGroup(uint32(g), on)
}

// AllowGroups sets the server's decision on [JoinGroup]. Without one every request is refused.
func AllowGroups(w *ecs.World, f func(peer components.PeerID, g Group) bool) {
	hooks := &engine.Of(w).NeedServer("AllowGroups").Hooks
	if hooks.AllowGroup != nil {
		registry.Panicf("the world has an AllowGroups already: put both decisions in one")
	}
	hooks.AllowGroup = func(peer components.PeerID, group uint32) bool { return f(peer, Group(group)) }
}

// Show makes a peer observe an entity, whatever its kind, group and distance. It is for the server.
func Show(w *ecs.World, e ecs.Entity, to components.PeerID) error {
	return singleOut(w, e, to, true, false)
}

// Hide stops a peer observing an entity, unless it owns or holds it. It is for the server.
func Hide(w *ecs.World, e ecs.Entity, from components.PeerID) error {
	return singleOut(w, e, from, false, true)
}

// ResetVisibility undoes [Show] and [Hide].
func ResetVisibility(w *ecs.World, e ecs.Entity, peer components.PeerID) error {
	return singleOut(w, e, peer, false, false)
}

func singleOut(w *ecs.World, e ecs.Entity, peer components.PeerID, shown, hidden bool) error {
	sv, entity, err := onServer(w, "Showing or hiding an entity", e)
	if err != nil {
		return err
	}
	return sv.SingleOut(entity, peer, shown, hidden)
}

// Observes reports whether a peer observed an entity in the last tick. It is for the server.
func Observes(w *ecs.World, peer components.PeerID, e ecs.Entity) bool {
	sv, entity, err := onServer(w, "Observes", e)
	return err == nil && sv.Observes(peer, entity)
}

// SetViewDistance makes each peer observe only what lies within a distance of its viewpoint. An
// entity leaves the view a tenth further out. With 0 there is no limit. It is for the server.
func SetViewDistance(w *ecs.World, distance float32) error {
	sv := engine.Of(w).NeedServer("SetViewDistance")
	if !(distance >= 0) || math.IsInf(float64(distance), 0) {
		return fmt.Errorf("replica: the view distance is %v: it must be finite, and 0 or more", distance)
	}
	sv.SetViewDistance(distance)
	return nil
}

// SetViewpoint makes a peer observe from one entity and, once that is despawned, from where it
// was. With the zero Entity the peer observes from every entity that it owns, as it does at first.
// It is for the server.
func SetViewpoint(w *ecs.World, peer components.PeerID, e ecs.Entity) error {
	sv, entity, err := onServer(w, "SetViewpoint", e)
	if err != nil && !e.IsZero() {
		return err
	}
	return sv.SetViewpoint(peer, entity)
}
