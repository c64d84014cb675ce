package replica

import "github.com/tickwire/tickwire/internal/protocol/registry"

// KindOption changes a kind.
type KindOption interface{ applyToKind(*registry.Kind) }

type kindFunc func(*registry.Kind)

func (f kindFunc) applyToKind(k *registry.Kind) { f(k) }

// KindTrait is a KindOption that takes no value.
type KindTrait uint8

// The traits of a kind.
const (
	// OutlivesOwner hands an entity to the server when its owner leaves, instead of destroying it.
	OutlivesOwner KindTrait = iota + 1
	// OutlivesScene keeps an entity when the scene changes.
	OutlivesScene
	// OwnerMoves lets the owning client write the Transform.
	OwnerMoves
	// AlwaysVisible exempts an entity from distance and groups, as befits one that stands for the scene.
	AlwaysVisible
	// Private hides an entity from all but its owner, and those that it is shown to.
	Private
	// Interpolated moves an entity smoothly on clients, a few ticks behind the server. Handlers and
	// callbacks still see its newest Transform.
	Interpolated
	// Attachable lets an entity have a parent. See [Attach].
	Attachable
	// PredictedSpawn lets a step function spawn an entity on its owner at once. The server's then takes
	// its place, or it is despawned as [Withdrawn]. Such an entity is no viewpoint for its owner.
	PredictedSpawn
	// OnViewTime makes an [Interpolated] entity's spawn, calls and despawn wait on other clients until
	// their view reaches that tick. So a rocket leaves the muzzle and arrives at its impact.
	OnViewTime
)

func (t KindTrait) applyToKind(k *registry.Kind) {
	switch t {
	case OutlivesOwner:
		k.OutlivesOwner = true
	case OutlivesScene:
		k.OutlivesScene = true
	case OwnerMoves:
		k.OwnerMoves = true
	case AlwaysVisible:
		k.AlwaysVisible = true
	case Private:
		k.Private = true
	case Interpolated:
		k.Interpolated = true
	case Attachable:
		k.Attachable = true
	case PredictedSpawn:
		k.PredictedSpawn = true
	case OnViewTime:
		k.OnViewTime = true
	}
}

// Transfer says how a client can come to own an entity. As a KindOption it is the default for
// the kind's entities. The server can always use [SetOwner].
type Transfer uint8

// The policies of transfer.
const (
	// Fixed refuses every request. It is the default.
	Fixed = Transfer(registry.Fixed)
	// FreeToTake grants every request, even for an entity that has an owner.
	FreeToTake = Transfer(registry.Free)
	// OnRequest asks the function given to [Kind.AllowTransfer].
	OnRequest = Transfer(registry.OnRequest)
)

func (t Transfer) applyToKind(k *registry.Kind) { k.Transfer = registry.Transfer(t) }

// Precision sets the step to which each axis of the position is rounded, by default 0.01, and the
// largest distance from the origin along an axis. A bound fixes the bytes of an axis; 0 means none.
// The server's own Transform is not rounded.
func Precision(step, bound float64) KindOption {
	return kindFunc(func(k *registry.Kind) { k.Step, k.Range = step, bound })
}

// Shared lets any observer take control of an entity, with [TakeControl], and move it.
// A holder that has not moved it for idleTicks loses control; with 0 it never does.
func Shared(idleTicks int) KindOption {
	return kindFunc(func(k *registry.Kind) { k.Shared, k.IdleTicks = true, idleTicks })
}

// Priority weighs a kind's state against that of others, by default 1, when a link cannot carry all.
func Priority(weight float32) KindOption {
	return kindFunc(func(k *registry.Kind) { k.Priority = weight })
}

// UpdateRate sends the changes of a kind's entities less often than the server's send rate: in every
// nth send, for the largest n that still gives perSecond updates a second. Clients interpolate such a
// kind further in the past, by up to two of its intervals. The rate holds back no spawn, despawn or
// reliable call, nor an entity that its receiver predicts. Only the server needs the option.
func UpdateRate(perSecond int) KindOption {
	return kindFunc(func(k *registry.Kind) {
		if perSecond < 1 {
			registry.Panicf("kind %q: its update rate is %d, and must be at least 1 a second", k.Name, perSecond)
		}
		k.UpdateRate = perSecond
	})
}

// Declared is a [Component] of any type.
type Declared interface{ declaration() *registry.Component }

// Predicted makes the owning client run an entity's inputs at once. The step function may write the
// Transform and the listed components, which are compared with the server's and corrected.
func Predicted(also ...Declared) KindOption {
	return kindFunc(func(k *registry.Kind) {
		k.Predicted = true
		for _, c := range also {
			if c.declaration().Streamed {
				registry.Panicf("kind %q: a predicted component must arrive with its entity, so drop Streamed from %q", k.Name, c.declaration().Name)
			}
			k.Predicts = append(k.Predicts, c.declaration())
		}
	})
}

// DeclaredInput is an [Input] of any type.
type DeclaredInput interface{ declaredInput() *registry.Input }

// SteppedBy runs the inputs' step functions from an entity's spawn. Until its first input they get the zero value, as a guess.
func SteppedBy(inputs ...DeclaredInput) KindOption {
	return kindFunc(func(k *registry.Kind) {
		for _, in := range inputs {
			k.SteppedBy = append(k.SteppedBy, in.declaredInput())
		}
	})
}
