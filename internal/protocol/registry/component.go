package registry

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/patch"
)

// Component is a replicated component.
type Component struct {
	Registry    *Registry
	Name        string
	Index       int
	Audience    manifest.Audience
	SpawnOnly   bool
	OwnerWrites bool
	// Streamed is not in the manifest, since records say which of their changes travel apart.
	Streamed bool

	GoType reflect.Type
	Codec  *codec.Codec
	Parts  []*codec.Codec
	// Shapes has a shape for each part that can be patched, and nil for the others. It is nil if none can.
	Shapes []*patch.Shape
	// Exact encodes the component without rounding. It is nil if Codec does so too.
	Exact *codec.Codec
	// Neutral stands in for a value that has never been encodable.
	Neutral []byte
	// Blank is the zero value, for World.Spawn.
	Blank   ecs.Value
	Storage Storage
}

// Storage reaches a component in a world without its Go type.
type Storage interface {
	// Set gives an entity the component in valid bytes, so that the world's hooks see that value.
	Set(w *ecs.World, e ecs.Entity, c *codec.Codec, b []byte)
	// Get returns the entity's component, or nil.
	Get(w *ecs.World, e ecs.Entity) unsafe.Pointer
	Remove(w *ecs.World, e ecs.Entity)
	// Watch reports each addition of the component and, with nil, each removal.
	Watch(w *ecs.World, f func(ecs.Entity, unsafe.Pointer))
}

type storage[T any] struct{}

func (storage[T]) Set(w *ecs.World, e ecs.Entity, c *codec.Codec, b []byte) {
	ecs.Set(w, e, Decode[T](c, b))
}

func (storage[T]) Get(w *ecs.World, e ecs.Entity) unsafe.Pointer {
	p, _ := ecs.Get[T](w, e)
	return unsafe.Pointer(p)
}

func (storage[T]) Remove(w *ecs.World, e ecs.Entity) { ecs.Remove[T](w, e) }

func (storage[T]) Watch(w *ecs.World, f func(ecs.Entity, unsafe.Pointer)) {
	ecs.OnAdd(w, func(e ecs.Entity, p *T) { f(e, unsafe.Pointer(p)) })
	ecs.OnRemove(w, func(e ecs.Entity, _ *T) { f(e, nil) })
}

// NewComponent compiles a component, for its options to be set and then for [Registry.AddComponent].
func NewComponent[T any](name string) *Component {
	return newComponent[T](name, reflect.TypeFor[T]())
}

// newComponent encodes a T as if it were a layout, which must lie the same in memory.
func newComponent[T any](name string, layout reflect.Type) *Component {
	c := compile("component", name, layout)
	return &Component{
		Name: name, Audience: manifest.Everyone, GoType: reflect.TypeFor[T](),
		Codec: c, Parts: c.Parts(), Shapes: shapesOf(c.Parts()), Exact: c.Exact(), Neutral: neutral(c, layout), Storage: storage[T]{},
		Blank: ecs.With(*new(T)),
	}
}

func shapesOf(parts []*codec.Codec) []*patch.Shape {
	shapes := make([]*patch.Shape, len(parts))
	for i, part := range parts {
		shapes[i] = patch.For(part.Type())
	}
	if !slices.ContainsFunc(shapes, func(s *patch.Shape) bool { return s != nil }) {
		return nil
	}
	return shapes
}

// AddComponent declares c.
func (r *Registry) AddComponent(c *Component) {
	if c.OwnerWrites && (c.SpawnOnly || c.Audience == manifest.AllButOwner) {
		Panicf("component %q: its owner can write it only if it keeps receiving it, so drop one of the options", c.Name)
	}
	if c.Streamed && c.SpawnOnly {
		Panicf("component %q: a spawn-only component has no changes to stream, so drop one of the options", c.Name)
	}
	if isCore(c.GoType) {
		Panicf("component %q: every networked entity already has a %v, so declare a type of your own", c.Name, c.GoType)
	}
	if other := r.ComponentOf(c.GoType); other != nil && other.Name != c.Name {
		Panicf("component %q: the type %v is already %q, so give it a type of its own", c.Name, c.GoType, other.Name)
	}
	r.declare("component", []string{c.Name}, func() {
		c.Registry = r
		r.Components = append(r.Components, c)
	})
}

// IsTransform reports whether c is a kind's Transform.
func (c *Component) IsTransform() bool { return c.Index == 0 }

// Reaches reports whether the component replicates to its owner, or to another observer.
func (c *Component) Reaches(owner bool) bool {
	return c.Audience == manifest.Everyone || owner == (c.Audience == manifest.OwnerOnly)
}

func (c *Component) describe() manifest.Component {
	d := manifest.Component{Name: c.Name, Audience: c.Audience, SpawnOnly: c.SpawnOnly, OwnerWrites: c.OwnerWrites}
	if c.Codec != nil {
		d.Type = c.Codec.Type()
	}
	return d
}

// ComponentOf returns the component with this Go type, or nil.
func (r *Registry) ComponentOf(t reflect.Type) *Component {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.Components {
		if c.GoType == t {
			return c
		}
	}
	return nil
}

// Decode returns the value in bytes that the engine has checked.
func Decode[T any](c *codec.Codec, b []byte) (v T) {
	_, _ = c.Decode(b, unsafe.Pointer(&v))
	return v
}
