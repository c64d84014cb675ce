package client

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// blend is the series of one of an entity's components that the game interpolates.
type blend interface {
	value() *core.Value
	// add takes the server's present value as a sample.
	add(tick components.Tick, d timeline.Doubt)
	// show writes the value for some fraction of a tick after a time.
	show(at timeline.Time, fraction float32, into unsafe.Pointer)
}

type blendOf[T any] struct {
	of     *core.Value
	series timeline.Series[T]
	last   []byte
	mix    func(from, to T, t float32) T
}

// Interpolate makes a client show a component at the time of its view, mixed from two samples.
func Interpolate[T any](c *Client, component *registry.Component, mix func(from, to T, t float32) T) {
	if c.blenders == nil {
		c.blenders = map[*registry.Component]func(*core.Value) blend{}
	}
	if c.blenders[component] != nil {
		registry.Panicf("%s is interpolated already", component.Name)
	}
	c.blenders[component] = func(v *core.Value) blend { return &blendOf[T]{of: v, mix: mix} }
}

func (b *blendOf[T]) value() *core.Value { return b.of }

func (b *blendOf[T]) add(tick components.Tick, d timeline.Doubt) {
	changed := !bytes.Equal(b.last, b.of.Bytes())
	b.last = append(b.last[:0], b.of.Bytes()...)
	b.series.Forget(d.View - timeline.Fraction)
	b.series.Add(timeline.At(tick), registry.Decode[T](b.of.Codec, b.last), changed, d)
}

func (b *blendOf[T]) show(at timeline.Time, fraction float32, into unsafe.Pointer) {
	from, to, t := b.series.Around(at, fraction)
	if t > 0 {
		*(*T)(into) = b.mix(*from, *to, t)
	} else {
		*(*T)(into) = *from
	}
}

func (c *Client) sampleComponents(e *entity) {
	if x := e.extras; x != nil {
		x.blends = slices.DeleteFunc(x.blends, func(b blend) bool { return e.Value(b.value().Component) != b.value() })
	}
	for _, v := range e.Values {
		newBlend := c.blenders[v.Component]
		if newBlend == nil {
			continue
		}
		b := e.blend(v)
		if b == nil {
			b = newBlend(v)
			e.keep().blends = append(e.keep().blends, b)
		}
		b.add(e.Tick, c.doubt(e))
	}
}

func (e *entity) blend(v *core.Value) blend {
	for _, b := range e.has().blends {
		if b.value() == v {
			return b
		}
	}
	return nil
}

// DrawComponent writes an interpolated component as it is some fraction of a tick after the last
// step. It leaves any other as it is.
func (c *Client) DrawComponent(shared *core.Entity, component *registry.Component, fraction float32, into unsafe.Pointer) {
	e := c.record(shared)
	if v := e.Value(component); v != nil && e.blend(v) != nil && !c.locallyControlled(e, v) {
		e.blend(v).show(c.viewOf(e), clampFraction(fraction), into)
	}
}
