package replica

import (
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// ComponentOption changes how a component replicates. By default the server writes it and every
// observer receives it.
type ComponentOption interface{ applyToComponent(*registry.Component) }

// ComponentTrait is a ComponentOption that takes no value.
type ComponentTrait uint8

// The traits of a component.
const (
	// OwnerOnly sends it to the owning client alone.
	OwnerOnly ComponentTrait = iota + 1
	// SkipOwner sends it to every observer but the owner.
	SkipOwner
	// SpawnOnly sends it once, as it is when a client first gets it.
	SpawnOnly
	// OwnerWrites lets the owning client write it. The server's own writes overrule the client's.
	OwnerWrites
	// Streamed sends its changes on the reliable stream, apart from the rest of the entity, so that
	// rewriting a large value never holds up movement. A client may then have it from another tick
	// than the entity's other components. Clients of revision 1 get it like any other.
	Streamed
)

func (t ComponentTrait) applyToComponent(c *registry.Component) {
	if (t == OwnerOnly || t == SkipOwner) && c.Audience != manifest.Everyone {
		registry.Panicf("component %q: choose one of OwnerOnly and SkipOwner", c.Name)
	}
	switch t {
	case OwnerOnly:
		c.Audience = manifest.OwnerOnly
	case SkipOwner:
		c.Audience = manifest.AllButOwner
	case SpawnOnly:
		c.SpawnOnly = true
	case OwnerWrites:
		c.OwnerWrites = true
	case Streamed:
		c.Streamed = true
	}
}
