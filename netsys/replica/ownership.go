package replica

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// SetOwner gives an entity to a client, to the server or to nobody. It is for the server.
func SetOwner(w *ecs.World, e ecs.Entity, owner components.Owner) error {
	sv, entity, err := onServer(w, "SetOwner", e)
	if err != nil {
		return err
	}
	return sv.SetOwner(entity, owner)
}

// SetTransfer changes how clients can come to own one entity. It is for the server.
func SetTransfer(w *ecs.World, e ecs.Entity, policy Transfer) error {
	sv, entity, err := onServer(w, "SetTransfer", e)
	if err == nil {
		sv.SetTransfer(entity, registry.Transfer(policy))
	}
	return err
}

// AllowTransfer sets the server's decision on requests for entities whose policy is [OnRequest].
// Without one they are refused.
func (k *Kind) AllowTransfer(w *ecs.World, f func(e ecs.Entity, to components.PeerID) bool) {
	side, _ := k.in(w)
	deciders := side.NeedServer("AllowTransfer").Hooks.AllowTransfer
	if deciders[k.decl] != nil {
		registry.Panicf("kind %q has an AllowTransfer already: put both decisions in one", k.decl.Name)
	}
	deciders[k.decl] = f
}

// OnOwnerChange adds a callback for a change of owner. It runs on the server and on every observer.
func (k *Kind) OnOwnerChange(w *ecs.World, f func(e ecs.Entity, was, now components.Owner)) {
	_, kind := k.in(w)
	kind.OnOwner = append(kind.OnOwner, f)
}

// RequestOwnership asks the server for an entity. Unless it returns an error, answer runs once and
// says whether the client then owns it. Answer may be nil.
func RequestOwnership(w *ecs.World, e ecs.Entity, answer func(granted bool)) error {
	c, entity, err := onClient(w, "RequestOwnership", e)
	if err != nil {
		return err
	}
	return c.RequestOwnership(entity, answer)
}

// ReleaseOwnership hands a client's entity to the server, with what the client has written so far.
// The server refuses if the entity's policy is [Fixed].
func ReleaseOwnership(w *ecs.World, e ecs.Entity) error {
	c, entity, err := onClient(w, "ReleaseOwnership", e)
	if err != nil {
		return err
	}
	return c.ReleaseOwnership(entity)
}
