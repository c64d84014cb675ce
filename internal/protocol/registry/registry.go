// Package registry is the storage behind schema.Schema: a game's declarations, with their codecs.
// A mistake in a declaration panics with its name and the remedy.
package registry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

const (
	// builtinPrefix starts the names of the engine's own declarations.
	builtinPrefix = "tickwire."
	// MaxName keeps names fit for logs and labels. A longer one panics.
	MaxName = 128
)

// Registry is open to declarations until Seal. From then on it never changes, and any number of
// worlds share it.
type Registry struct {
	Game, Version string
	Settings      *Settings
	Kinds         []*Kind
	// Components starts with a stand-in for the Transform, which each kind declares for itself.
	Components []*Component
	Inputs     []*Input
	Methods    []*Method
	Builtin    Builtin
	// HasViewTime is set if some kind is OnViewTime.
	HasViewTime bool

	Manifest     *manifest.Manifest
	ManifestJSON []byte
	Hash         string

	mu    sync.Mutex
	taken map[string]bool
}

// New returns a registry that holds the engine's own declarations.
func New(game string) *Registry {
	checkName("game", game)
	r := &Registry{Game: game, taken: map[string]bool{}}
	r.Components = []*Component{{Name: transformName, Audience: manifest.Everyone}}
	r.declareBuiltins()
	return r
}

// declare claims the names of one declaration and then adds it.
func (r *Registry) declare(what string, names []string, add func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Manifest != nil {
		Panicf("%s %q is declared after the schema was first used: declare it in a package-level var", what, names[0])
	}
	for _, name := range names {
		checkName(what, name)
		if r.Builtin.complete && strings.HasPrefix(name, builtinPrefix) {
			Panicf("%s %q: names that start with %q are the engine's, so choose another", what, name, builtinPrefix)
		}
		if r.taken[what+" "+name] {
			Panicf("%s %q is declared twice: give each its own name", what, name)
		}
		r.taken[what+" "+name] = true
	}
	add()
}

func checkName(what, name string) {
	if name == "" || len(name) > MaxName || !utf8.ValidString(name) {
		Panicf("%s %q: a name is text of 1 to %d bytes", what, name, MaxName)
	}
}

// Seal numbers the declarations by name, so that their order in the source does not matter.
func (r *Registry) Seal() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Manifest != nil {
		return
	}
	for _, k := range r.Kinds {
		k.checkGauge()
	}
	number(r.Kinds, 0, func(k *Kind) (string, *int) { return k.Name, &k.Index })
	number(r.Components[1:], 1, func(c *Component) (string, *int) { return c.Name, &c.Index })
	number(r.Inputs, 0, func(in *Input) (string, *int) { return in.Name, &in.Index })
	number(r.Methods, 0, func(m *Method) (string, *int) { return m.Name, &m.Index })
	for _, k := range r.Kinds {
		k.orderPredicted()
	}

	r.Manifest = r.describe()
	var err error
	r.ManifestJSON, err = json.Marshal(r.Manifest)
	if err != nil {
		panic(err) // compiled types hold only finite numbers
	}
	r.Hash = manifest.Hash(r.ManifestJSON)
}

func number[T any](list []T, first int, fields func(T) (name string, index *int)) {
	slices.SortFunc(list, func(a, b T) int {
		nameA, _ := fields(a)
		nameB, _ := fields(b)
		return cmp.Compare(nameA, nameB)
	})
	for i, item := range list {
		_, index := fields(item)
		*index = first + i
	}
}

func (r *Registry) describe() *manifest.Manifest {
	m := &manifest.Manifest{
		Format: manifest.Format, Game: r.Game, Version: r.Version,
		Kinds:      describeAll(r.Kinds, (*Kind).describe),
		Components: describeAll(r.Components, (*Component).describe),
		Inputs:     describeAll(r.Inputs, (*Input).describe),
		Methods:    describeAll(r.Methods, (*Method).Describe),
	}
	if r.Settings != nil {
		m.Settings = r.Settings.Codec.Type()
	}
	return m
}

func describeAll[T, D any](list []T, describe func(T) D) []D {
	described := make([]D, len(list))
	for i, item := range list {
		described[i] = describe(item)
	}
	return described
}

// Panicf reports a mistake in a game's set-up.
func Panicf(format string, args ...any) { panic("tickwire: " + fmt.Sprintf(format, args...)) }

func compile(what, name string, t reflect.Type) *codec.Codec {
	c, err := codec.Compile(t)
	if err != nil {
		Panicf("%s %q: %v", what, name, err)
	}
	return c
}

// neutral returns the bytes of a type's zero value or, if that is out of range, of its least value.
func neutral(c *codec.Codec, t reflect.Type) (b []byte) {
	zero := reflect.New(t).UnsafePointer()
	for _, part := range c.Parts() {
		var err error
		b, err = part.Append(b, zero)
		if err != nil {
			b = append(b, make([]byte, part.MinSize())...)
		}
	}
	return b
}
