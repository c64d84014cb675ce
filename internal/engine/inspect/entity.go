package inspect

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Entity is a view of a networked entity.
type Entity struct{ entity *core.Entity }

// ID returns the entity's NetID.
func (e Entity) ID() components.NetID { return e.entity.ID }

// Kind returns the entity's kind.
func (e Entity) Kind() *registry.Kind { return e.entity.Kind }

// Owner returns the entity's owner.
func (e Entity) Owner() components.Owner { return e.entity.Owner }

// Creator returns who spawned the entity.
func (e Entity) Creator() components.Owner { return e.entity.Creator }

// Holder returns the client that controls a shared entity, or 0.
func (e Entity) Holder() components.PeerID { return e.entity.Holder }

// Dead reports whether the entity has been despawned.
func (e Entity) Dead() bool { return e.entity.Dead }

// Len returns the number of the entity's replicated components.
func (e Entity) Len() int { return len(e.entity.Values) }

// Value returns one of the entity's replicated components. They ascend by index, from the Transform.
func (e Entity) Value(i int) Value { return Value{e.entity.Values[i]} }

// Value is a view of one replicated component of one entity.
type Value struct{ value *core.Value }

// Component returns the component's declaration.
func (v Value) Component() *registry.Component { return v.value.Component }

// Type returns the layout of the value, which for a Transform is that of its kind.
func (v Value) Type() *codec.Type { return v.value.Codec.Type() }

// Bytes returns the server's value, encoded.
func (v Value) Bytes() []byte { return v.value.Bytes() }

// Shown returns the value that the game sees, encoded: on a client, with prediction and
// interpolation. If the game's value is missing or cannot be encoded, it returns the server's.
func (v Value) Shown() []byte {
	if v.value.Game != nil {
		if shown, err := v.value.Codec.Append(nil, v.value.Game); err == nil {
			return shown
		}
	}
	return v.Bytes()
}

// Digest sums up an Entities section as [World.Hash] does.
func Digest(section []byte) string { return core.Digest(section) }
