package replica

import (
	"reflect"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Settings is the values that a match is started with. They travel to every client in the handshake.
type Settings[T any] struct{ registry *registry.Registry }

// DeclareSettings declares a game's settings, a struct, with their defaults. Each field becomes a
// flag of the commands, described by its "help" tag. A schema has at most one such struct.
func DeclareSettings[T any](s *schema.Schema, defaults T) *Settings[T] {
	r := registry.Of(s)
	r.AddSettings(reflect.ValueOf(&defaults))
	return &Settings[T]{r}
}

// Get returns the match's settings. A client has them by the time Game.Shared and Game.Client run.
func (s *Settings[T]) Get(w *ecs.World) T {
	return registry.Decode[T](s.registry.Settings.Codec, engine.In(w, s.registry, "the settings").Settings)
}
