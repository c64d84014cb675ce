package registry

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

// Builtin is the engine's own declarations. What a client asks of the engine is an ordinary
// reliable call, so it keeps its order among the game's calls and needs no protocol of its own.
type Builtin struct {
	// Ready says that the scene is loaded, and Done that the client has stopped for the ending.
	Ready, Done *Method
	// Subscribe asks to receive a group, or to stop.
	Subscribe *Method
	// Own asks for an entity or gives it up, and Hold does the same for a shared entity's control.
	Own, Hold *Method
	// Place carries the last Transform of a client that lets go before it has heard that it holds.
	Place *Method
	// Confirm asks for a commit with the entity's state, which tells the client that its
	// earlier calls have been handled.
	Confirm *Method

	Teleports *Component
	// Attachment and SpawnKey are nil unless some kind needs them.
	Attachment, SpawnKey *Component

	complete bool
}

// Subscription is the arguments of Subscribe.
type Subscription struct {
	Group uint32 `net:"varint"`
	On    bool
}

// Teleports counts an interpolated entity's jumps. No sample is blended across a change of it.
type Teleports struct{ Count uint8 }

// Attachment is an entity's parent, and its pose relative to that.
type Attachment struct {
	Parent   components.NetID
	Position components.Vec3 `net:"step=0.001"`
	Rotation components.Quat
}

// SpawnKey says which spawn of which step made an entity, so that its owner can find what it predicted.
type SpawnKey struct {
	By   components.NetID
	Tick components.Tick
	// Ordinal counts the step's earlier spawns of the same kind.
	Ordinal uint32 `net:"varint"`
}

// declareFor adds the components that a kind's traits need. Other games' manifests stay without them.
func (r *Registry) declareFor(k *Kind) {
	b := &r.Builtin
	add := func(c *Component) *Component {
		c.Registry, r.Components = r, append(r.Components, c)
		return c
	}
	if k.Attachable && b.Attachment == nil {
		b.Attachment = add(NewComponent[Attachment](builtinPrefix + "Attachment"))
	}
	if k.PredictedSpawn && b.SpawnKey == nil {
		b.SpawnKey = add(NewComponent[SpawnKey](builtinPrefix + "SpawnKey"))
		b.SpawnKey.Audience, b.SpawnKey.SpawnOnly = manifest.OwnerOnly, true
	}
	if k.Attachable && k.Predicted {
		k.Predicts = append(k.Predicts, b.Attachment)
	}
	r.HasViewTime = r.HasViewTime || k.OnViewTime
}

func (r *Registry) declareBuiltins() {
	teleports := NewComponent[Teleports](builtinPrefix + "Teleports")
	r.AddComponent(teleports)
	r.Builtin = Builtin{
		Ready:     builtin[struct{}](r, "Ready", manifest.Message),
		Done:      builtin[struct{}](r, "Done", manifest.Message),
		Subscribe: builtin[Subscription](r, "Subscribe", manifest.Message),
		Own:       builtin[bool](r, "Own", manifest.Server),
		Hold:      builtin[bool](r, "Hold", manifest.Server),
		Place:     builtin[[]byte](r, "Place", manifest.Server),
		Confirm:   builtin[struct{}](r, "Confirm", manifest.Server),
		Teleports: teleports,
		complete:  true,
	}
}

func builtin[T any](r *Registry, name string, kind manifest.MethodKind) *Method {
	m := NewMethod[T](builtinPrefix+name, kind, true)
	m.Builtin, m.AnyCaller = true, m.OnEntity
	r.AddMethod(m)
	return m
}
