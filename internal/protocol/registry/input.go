package registry

import (
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxButtons is how many presses one input may have.
const maxButtons = 8

// Input is a type of input.
type Input struct {
	Registry *Registry
	Name     string
	Index    int
	GoType   reflect.Type
	Codec    *codec.Codec
	// Neutral is the input of an owner that has been silent for long.
	Neutral []byte
	// Buttons is the fields whose presses act exactly once.
	Buttons []Button
}

// Button is a bool in an input.
type Button struct {
	Name   string
	Offset uintptr
}

// In returns the button of an input in memory.
func (b Button) In(input unsafe.Pointer) *bool { return (*bool)(unsafe.Add(input, b.Offset)) }

// AddInput declares a type of input. Its fields of the type press are its buttons.
func (r *Registry) AddInput(name string, t, press reflect.Type) *Input {
	c := compile("input", name, t)
	in := &Input{Registry: r, Name: name, GoType: t, Codec: c, Neutral: neutral(c, t)}
	in.findButtons(c.Type(), t, press, Button{Name: name}, true)
	if len(in.Buttons) > maxButtons {
		Panicf("input %q has %d presses and the limit is %d: move some to a second input", name, len(in.Buttons), maxButtons)
	}
	if size := c.MinSize() + len(in.Buttons); size > wire.MaxInput {
		Panicf("input %q takes %d bytes and the limit is %d: quantise it, or send the rest as a call", name, size, wire.MaxInput)
	}
	r.declare("input", []string{name}, func() { r.Inputs = append(r.Inputs, in) })
	return in
}

func (in *Input) findButtons(layout *codec.Type, t, press reflect.Type, at Button, isField bool) {
	switch {
	case t == press && !isField:
		Panicf("input %q has a press in the collection %s: make each press a field", in.Name, at.Name)
	case t == press:
		in.Buttons = append(in.Buttons, at)
	case layout.Elem != nil:
		in.findButtons(layout.Elem, t.Elem(), press, at, false)
	}
	for _, encoded := range layout.Fields {
		f, _ := t.FieldByName(encoded.Name)
		in.findButtons(encoded.Type, f.Type, press, Button{at.Name + "." + f.Name, at.Offset + f.Offset}, isField)
	}
}

func (in *Input) describe() manifest.Input {
	d := manifest.Input{Name: in.Name, Type: in.Codec.Type()}
	for _, b := range in.Buttons {
		d.Presses = append(d.Presses, b.Name)
	}
	return d
}
