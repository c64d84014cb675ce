package replica

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/client"
)

// TransformAt returns where to draw an entity at some fraction of a tick, from 0 to 1, after a client's
// last step. Corrections are eased over about a tenth of a second. Calls and inputs that are made
// before the next step count as aimed at this picture. On the server it returns the Transform.
func TransformAt(w *ecs.World, e ecs.Entity, fraction float32) (components.Transform, bool) {
	side := engine.Of(w)
	switch entity := side.Entity(e); {
	case entity == nil:
		return components.Transform{}, false
	case side.Client == nil:
		return *entity.Transform, true
	default:
		return side.Client.Draw(entity, fraction), true
	}
}

// Interpolate makes a client's systems see the component at the time of its view, as they do the
// Transform of an [Interpolated] kind. Mix returns the value a fraction t of the way between two samples.
func (c *Component[T]) Interpolate(w *ecs.World, mix func(from, to T, t float32) T) {
	client.Interpolate(c.in(w).NeedClient("Interpolating "+c.decl.Name), c.decl, mix)
}

// At is [TransformAt] for a component. One that is not interpolated is returned as it is.
func (c *Component[T]) At(w *ecs.World, e ecs.Entity, fraction float32) (value T, ok bool) {
	side := c.in(w)
	shown, ok := ecs.Get[T](w, e)
	if !ok {
		return value, false
	}
	value = *shown
	if entity := side.Entity(e); entity != nil && side.Client != nil {
		side.Client.DrawComponent(entity, c.decl, fraction, unsafe.Pointer(&value))
	}
	return value, true
}
