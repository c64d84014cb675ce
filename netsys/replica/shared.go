package replica

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
)

// TakeControl asks for control of a [Shared] entity. Its owner does not change. The client may write the
// Transform at once, and snaps back if another wins. Unless TakeControl returns an error, answer runs once
// and says whether the client then holds the entity. Answer may be nil.
func TakeControl(w *ecs.World, e ecs.Entity, answer func(won bool)) error {
	c, entity, err := onClient(w, "TakeControl", e)
	if err != nil {
		return err
	}
	if !entity.Kind.Shared {
		return fmt.Errorf("replica: a %s cannot be taken (declare the kind with replica.Shared)", entity.Kind.Name)
	}
	return c.TakeControl(entity, answer)
}

// ReleaseControl ends control of a shared entity, which stays where the holder has it now. A client can
// release what it holds or has asked for, and the server what anyone holds.
func ReleaseControl(w *ecs.World, e ecs.Entity) error {
	side := engine.Of(w)
	entity, err := find(side, e)
	switch {
	case err != nil:
		return err
	case side.Server != nil:
		side.Server.ReleaseControl(entity)
		return nil
	default:
		return side.Client.ReleaseControl(entity)
	}
}

// HolderOf returns the client that controls a shared entity, and false if none does.
func HolderOf(w *ecs.World, e ecs.Entity) (components.PeerID, bool) {
	if entity := engine.Of(w).Entity(e); entity != nil {
		return entity.Holder, entity.Holder != 0
	}
	return 0, false
}

// CanTakeControl reports whether, for all this client knows, [TakeControl] would succeed.
func CanTakeControl(w *ecs.World, e ecs.Entity) bool {
	c, entity, err := onClient(w, "CanTakeControl", e)
	return err == nil && entity.Kind.Shared && (entity.Holder == 0 || entity.Holder == c.ID())
}

// OnHolderChange adds a callback for a change of holder, where 0 is none. It runs on the server
// and on every observer.
func (k *Kind) OnHolderChange(w *ecs.World, f func(e ecs.Entity, was, now components.PeerID)) {
	_, kind := k.in(w)
	kind.OnHolder = append(kind.OnHolder, f)
}
