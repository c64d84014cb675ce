package registry

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

const transformName = builtinPrefix + "Transform"

// Transfer says how a client can come to own an entity.
type Transfer uint8

// The policies of transfer.
const (
	Fixed Transfer = iota
	Free
	OnRequest
)

// Kind is a kind of entity.
type Kind struct {
	Registry *Registry
	Name     string
	Index    int
	// Step and Range quantise the position. A Range of 0 is no bound.
	Step, Range float64
	Transform   *Component

	Transfer      Transfer
	OutlivesOwner bool
	OutlivesScene bool
	OwnerMoves    bool
	// Shared entities are moved by a holder, who loses them after IdleTicks without a move.
	Shared    bool
	IdleTicks int

	AlwaysVisible bool
	Private       bool
	Priority      float32
	// UpdateRate is in updates a second, or 0 for every send. It is not in the manifest.
	UpdateRate int

	Interpolated bool
	Predicted    bool
	// Predicts is what the owner predicts. Once sealed, it ascends by index from the Transform.
	Predicts []*Component
	// SteppedBy is the inputs whose step functions run from the spawn.
	SteppedBy []*Input

	Attachable, PredictedSpawn, OnViewTime bool

	Look manifest.Look
	// Level is set if the kind's entities are a level.
	Level *Level
}

// NewKind returns a kind with the defaults, for its options to be set and then for [Registry.AddKind].
func NewKind(name string) *Kind { return &Kind{Name: name, Step: 0.01, Priority: 1} }

// AddKind declares k.
func (r *Registry) AddKind(k *Kind) {
	k.check(r)
	k.checkLook()
	k.Transform = newComponent[components.Transform](k.Name+"'s Transform", transformLayout(k.Step, k.Range))
	k.Registry, k.Transform.Registry, k.Transform.OwnerWrites = r, r, k.OwnerMoves
	r.declare("kind", []string{k.Name}, func() {
		r.Kinds = append(r.Kinds, k)
		r.declareFor(k)
	})
}

func (k *Kind) check(r *Registry) {
	switch {
	case k.OwnerMoves && k.Shared || k.Predicted && (k.OwnerMoves || k.Shared):
		Panicf("kind %q: only one can move it, so choose among OwnerMoves, Shared and Predicted", k.Name)
	case k.Attachable && (k.OwnerMoves || k.Shared):
		Panicf("kind %q: a client that moves it would fight its parent, so choose between Attachable and OwnerMoves or Shared", k.Name)
	case k.OnViewTime && !k.Interpolated:
		Panicf("kind %q: OnViewTime needs Interpolated", k.Name)
	case slices.ContainsFunc(k.SteppedBy, func(in *Input) bool { return in.Registry != r }):
		Panicf("kind %q is stepped by an input of another schema", k.Name)
	case k.AlwaysVisible && k.Private:
		Panicf("kind %q: it cannot be both AlwaysVisible and Private", k.Name)
	case k.IdleTicks < 0:
		Panicf("kind %q: its idle time is negative, so use 0 for none", k.Name)
	case !(k.Priority > 0):
		Panicf("kind %q: its priority must be above 0", k.Name)
	}
	for _, c := range k.Predicts {
		if c.Registry != r || c.SpawnOnly || c.OwnerWrites || !c.Reaches(true) {
			Panicf("kind %q cannot predict %q: it must be of the same schema, written by the server and sent to the owner", k.Name, c.Name)
		}
	}
}

// transformLayout is a Transform with each axis as a field, so that each replicates by itself.
func transformLayout(step, bound float64) reflect.Type {
	tag := fmt.Sprintf("step=%v", step)
	if bound != 0 {
		tag += fmt.Sprintf(",range=%v", bound)
	}
	axis := func(name string) reflect.StructField {
		return reflect.StructField{Name: name, Type: reflect.TypeFor[float32](), Tag: reflect.StructTag(fmt.Sprintf("net:%q", tag))}
	}
	return reflect.StructOf([]reflect.StructField{
		axis("X"), axis("Y"), axis("Z"), {Name: "Rotation", Type: reflect.TypeFor[components.Quat]()},
	})
}

func isCore(t reflect.Type) bool {
	return t == reflect.TypeFor[components.Transform]() || t == reflect.TypeFor[components.Owner]() ||
		t == reflect.TypeFor[components.NetworkIdentity]()
}

// Component returns the component with this index for an entity of the kind, or nil.
func (k *Kind) Component(index uint32) *Component {
	switch all := k.Registry.Components; {
	case index == 0:
		return k.Transform
	case uint64(index) < uint64(len(all)):
		return all[index]
	default:
		return nil
	}
}

// IsPredicted reports whether the owner of an entity of the kind predicts c.
func (k *Kind) IsPredicted(c *Component) bool {
	return k.Predicted && (c.IsTransform() || slices.Contains(k.Predicts, c))
}

func (k *Kind) orderPredicted() {
	if k.Predicted {
		k.Predicts = append(k.Predicts, k.Transform)
		slices.SortFunc(k.Predicts, func(a, b *Component) int { return cmp.Compare(a.Index, b.Index) })
		k.Predicts = slices.Compact(k.Predicts)
	}
}

func (k *Kind) describe() manifest.Kind {
	d := manifest.Kind{
		Name: k.Name, Transform: k.Transform.Codec.Type(), Interpolated: k.Interpolated, Look: k.Look,
		Attachable: k.Attachable, PredictedSpawn: k.PredictedSpawn, OnViewTime: k.OnViewTime,
	}
	if k.Level != nil {
		d.Level = k.Level.Hash
	}
	switch {
	case k.OwnerMoves:
		d.Mover = "owner"
	case k.Shared:
		d.Mover = "holder"
	}
	for _, c := range k.Registry.Components {
		if k.IsPredicted(c) {
			d.Predicted = append(d.Predicted, c.Name)
		}
	}
	return d
}
