package replica

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/client"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
)

// IDOf returns the NetID by which state and arguments refer to an entity, or 0 if it is not a live,
// networked one.
func IDOf(w *ecs.World, e ecs.Entity) components.NetID { return engine.Of(w).NetID(e) }

// Resolve returns this world's entity for a NetID, and false if it is gone or not visible here.
func Resolve(w *ecs.World, id components.NetID) (ecs.Entity, bool) {
	if entity := engine.Of(w).Find(id); entity != nil {
		return entity.Handle, true
	}
	return ecs.Entity{}, false
}

// OwnerOf returns an entity's owner, which for one that is not spawned is nobody.
func OwnerOf(w *ecs.World, e ecs.Entity) components.Owner {
	if entity := engine.Of(w).Entity(e); entity != nil {
		return entity.Owner
	}
	return components.Nobody()
}

// Self returns the owner that a world stands for: the server, or its client.
func Self(w *ecs.World) components.Owner { return engine.Of(w).Self }

// Role is what a world is to an entity.
type Role uint8

// The roles.
const (
	// NoRole: the entity is not a live, networked one.
	NoRole Role = iota
	// Authority: this is the server.
	Authority
	// OwningClient: this is the client that owns the entity.
	OwningClient
	// SimulatedCopy: this is any other client.
	SimulatedCopy
)

// String returns "no role", "authority", "owning client" or "simulated copy".
func (r Role) String() string {
	switch r {
	case Authority:
		return "authority"
	case OwningClient:
		return "owning client"
	case SimulatedCopy:
		return "simulated copy"
	default:
		return "no role"
	}
}

// RoleOf returns a world's role for an entity.
func RoleOf(w *ecs.World, e ecs.Entity) Role {
	side := engine.Of(w)
	switch entity := side.Entity(e); {
	case entity == nil:
		return NoRole
	case side.Server != nil:
		return Authority
	case entity.OwnedBy(side.Client.ID()):
		return OwningClient
	default:
		return SimulatedCopy
	}
}

// Master returns the master client, which is the one that has been connected longest, or 0 if
// there are no clients.
func Master(w *ecs.World) components.PeerID { return engine.Of(w).Master }

// OnMasterChange adds a callback for each new master client, the first included.
func OnMasterChange(w *ecs.World, f func(master components.PeerID)) {
	side := engine.Of(w)
	side.OnMaster = append(side.OnMaster, f)
}

func find(side *engine.Side, e ecs.Entity) (*core.Entity, error) {
	if entity := side.Entity(e); entity != nil {
		return entity, nil
	}
	return nil, fmt.Errorf("replica: %v is not spawned: it was despawned, or no kind's Spawn made it", e)
}

// onServer finds an entity for something that only the server may do.
func onServer(w *ecs.World, what string, e ecs.Entity) (*server.Server, *core.Entity, error) {
	side := engine.Of(w)
	entity, err := find(side, e)
	return side.NeedServer(what), entity, err
}

// onClient finds an entity for something that only a client may do.
func onClient(w *ecs.World, what string, e ecs.Entity) (*client.Client, *core.Entity, error) {
	side := engine.Of(w)
	entity, err := find(side, e)
	return side.NeedClient(what), entity, err
}
