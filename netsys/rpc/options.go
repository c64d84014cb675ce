package rpc

import (
	"reflect"

	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/replica"
)

// Delivery says what a method promises. It has no default, because other engines disagree on one.
type Delivery uint8

// The deliveries.
const (
	// Reliable calls run exactly once, in the order in which their sender made them. Their
	// arguments may take up to 256 KiB.
	Reliable Delivery = iota + 1
	// Unreliable calls run at most once, in any order, and never wait for a lost packet. Their
	// arguments may take up to 1,024 bytes.
	Unreliable
)

// Option changes a method. One that does not fit the kind of method panics.
type Option interface {
	applyToMethod(*registry.Registry, *registry.Method)
}

type optionFunc func(*registry.Registry, *registry.Method)

func (f optionFunc) applyToMethod(r *registry.Registry, m *registry.Method) { f(r, m) }

// Trait is an Option that takes no value.
type Trait uint8

// The traits of a method.
const (
	// AnyCaller opens a server method or a relay to every observer of the entity, not just its owner.
	AnyCaller Trait = iota + 1
	// SkipOwner leaves the entity's owner out of a multicast.
	SkipOwner
	// Buffered makes a reliable multicast or relay also reach those who start to observe the entity
	// later. A call is kept until it is cleared, its entity despawns or its sender leaves.
	Buffered
	// InInputTick makes a client's call of a server method wait for the tick in which the client made
	// it. The handler runs before that tick's inputs, so it finds a predicted entity where the caller
	// had it. The calls sent in the same frame, and the sender's later reliable calls, wait too.
	InInputTick
)

func (t Trait) applyToMethod(_ *registry.Registry, m *registry.Method) {
	switch t {
	case AnyCaller:
		m.AnyCaller = true
	case SkipOwner:
		m.SkipOwner = true
	case Buffered:
		m.Buffered = true
	case InInputTick:
		m.InInputTick = true
	}
}

// Alias keeps a method's former name, so that it still matches in builds that know it by that.
func Alias(former string) Option {
	return optionFunc(func(_ *registry.Registry, m *registry.Method) { m.Aliases = append(m.Aliases, former) })
}

// BoundTo makes a method belong to a component: a call on an entity that lacks it is dropped.
func BoundTo[T any](*replica.Component[T]) Option {
	return optionFunc(func(r *registry.Registry, m *registry.Method) {
		m.Component = r.ComponentOf(reflect.TypeFor[T]())
		if m.Component == nil {
			registry.Panicf("method %q is bound to a component of another schema", m.Name)
		}
	})
}
