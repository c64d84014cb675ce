package replica

import (
	"iter"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Kind is a kind of networked entity, as a prefab is in other engines.
type Kind struct{ decl *registry.Kind }

// DeclareKind declares a kind. It panics if the name is taken or the options contradict each other.
func DeclareKind(s *schema.Schema, name string, options ...KindOption) *Kind {
	decl := registry.NewKind(name)
	for _, o := range options {
		o.applyToKind(decl)
	}
	registry.Of(s).AddKind(decl)
	return &Kind{decl}
}

// Spawn makes an entity on the server, with a NetworkIdentity, an Owner, a Transform, an RpcQueue
// and the given values. If the owner is a peer that has left, the server owns it instead.
// The world's Despawn destroys it.
//
// For a kind with [PredictedSpawn], a step function may call it on the owner too. There it returns the
// zero Entity if the server has already run that tick, so give the entity all that it needs as values.
func (k *Kind) Spawn(w *ecs.World, owner components.Owner, values ...ecs.Value) ecs.Entity {
	side, _ := k.in(w)
	if side.Client != nil && k.decl.PredictedSpawn {
		return side.Client.Spawn(k.decl, owner, values...)
	}
	if side.Server == nil { // joining the words would otherwise allocate at every spawn
		side.NeedServer("Spawning a " + k.decl.Name)
	}
	return side.Server.Spawn(k.decl, owner, values...)
}

// Simulate sets a step function that needs no input, such as a rocket's flight. It runs once a tick for
// each entity of the kind, after those of the entity's inputs: on the server and, for a [Predicted]
// kind, on the owner, if the game declares some input. Put it in Game.Shared.
func (k *Kind) Simulate(w *ecs.World, f func(Step)) {
	side, kind := k.in(w)
	if kind.Simulate != nil {
		registry.Panicf("kind %q has a step function already: call both from one", k.decl.Name)
	}
	kind.Simulate = func(s core.Step) { f(Step(s)) }
	if side.Server != nil {
		for e := range kind.All() {
			side.StartStepping(e, side.Server.Now())
		}
	}
}

// OnSpawn adds a callback for each entity of the kind that comes to this world. On a client it
// sees current values, and so do the other entities of the same commit.
func (k *Kind) OnSpawn(w *ecs.World, f func(ecs.Entity)) {
	_, kind := k.in(w)
	kind.OnSpawn = append(kind.OnSpawn, f)
}

// DespawnReason says why an entity goes from a world.
type DespawnReason uint8

// The reasons for a despawn. On the server it is always Destroyed.
const (
	Destroyed    = DespawnReason(core.Destroyed)
	OutOfView    = DespawnReason(core.OutOfView)
	Disconnected = DespawnReason(core.Disconnected)
	// Withdrawn is for a predicted spawn that the server did not make.
	Withdrawn = DespawnReason(core.Withdrawn)
)

// String returns "destroyed", "out of view", "disconnected" or "withdrawn".
func (r DespawnReason) String() string {
	switch r {
	case OutOfView:
		return "out of view"
	case Disconnected:
		return "disconnected"
	case Withdrawn:
		return "withdrawn"
	default:
		return "destroyed"
	}
}

// OnDespawn adds a callback for each entity of the kind that goes from this world. The entity can
// still be read, and if it was destroyed it has its final state.
func (k *Kind) OnDespawn(w *ecs.World, f func(ecs.Entity, DespawnReason)) {
	_, kind := k.in(w)
	kind.OnDespawn = append(kind.OnDespawn, func(e ecs.Entity, why core.DespawnReason) { f(e, DespawnReason(why)) })
}

// OnMove is [Component.OnChange] for the kind's Transform.
func (k *Kind) OnMove(w *ecs.World, f func(e ecs.Entity, was, now components.Transform)) {
	side, _ := k.in(w)
	onChange(side, k.decl.Transform, f)
}

// ValidateMove is [Component.Validate] for the Transform of a kind that is [Shared] or has [OwnerMoves].
func (k *Kind) ValidateMove(w *ecs.World, f func(Write[components.Transform]) error) {
	if !k.decl.OwnerMoves && !k.decl.Shared {
		registry.Panicf("no client moves a %s, so its validator would never run: declare it with replica.OwnerMoves or replica.Shared", k.decl.Name)
	}
	side, _ := k.in(w)
	validate(side, k.decl.Transform, f)
}

// All yields this world's entities of the kind, in the order in which they came. The loop may spawn
// and despawn: it passes over those that go, and does not visit new ones.
func (k *Kind) All(w *ecs.World) iter.Seq[ecs.Entity] { return k.each(w, false) }

// Mine is All for the entities that this side owns.
func (k *Kind) Mine(w *ecs.World) iter.Seq[ecs.Entity] { return k.each(w, true) }

func (k *Kind) each(w *ecs.World, mine bool) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		side, kind := k.in(w)
		for e := range kind.All() {
			if (!mine || e.Owner == side.Self) && !yield(e.Handle) {
				return
			}
		}
	}
}

// One returns the first entity of the kind, for a kind of which there is only one.
func (k *Kind) One(w *ecs.World) (ecs.Entity, bool) {
	for e := range k.All(w) {
		return e, true
	}
	return ecs.Entity{}, false
}

// Is reports whether e is a live entity of the kind.
func (k *Kind) Is(w *ecs.World, e ecs.Entity) bool {
	side, _ := k.in(w)
	entity := side.Entity(e)
	return entity != nil && entity.Kind == k.decl
}

func (k *Kind) in(w *ecs.World) (*engine.Side, *core.Kind) {
	side := engine.In(w, k.decl.Registry, k.decl.Name)
	return side, &side.Kinds[k.decl.Index]
}
