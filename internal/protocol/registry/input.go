package registry

import (
	"reflect"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Input is a type of input.
type Input struct {
	Registry *Registry
	Name     string
	Index    int
	Codec    *codec.Codec
	// Neutral is the input of an owner that has been silent for long.
	Neutral []byte
}

// AddInput declares a type of input.
func (r *Registry) AddInput(name string, t reflect.Type) *Input {
	c := compile("input", name, t)
	if c.MinSize() > wire.MaxInput {
		Panicf("input %q takes %d bytes and the limit is %d: quantise it, or send the rest as a call", name, c.MinSize(), wire.MaxInput)
	}
	in := &Input{Registry: r, Name: name, Codec: c, Neutral: neutral(c, t)}
	r.declare("input", []string{name}, func() { r.Inputs = append(r.Inputs, in) })
	return in
}

func (in *Input) describe() manifest.Input {
	return manifest.Input{Name: in.Name, Type: in.Codec.Type()}
}
