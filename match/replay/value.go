package replay

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// Value is a component, a call's arguments or the settings. It never changes. The zero Value is null.
type Value struct {
	layout *layout
	bytes  []byte
}

// layout is a declaration's name and type.
type layout struct {
	name string
	wire *codec.Type
	// last is the decoder of the latest [Decode], which saves compiling the Go type for each value.
	last atomic.Pointer[decoder]
}

type decoder struct {
	goType reflect.Type
	codec  *codec.Codec
}

func newLayout(name string, t *codec.Type) *layout {
	if t == nil {
		return nil
	}
	return &layout{name: name, wire: t}
}

func valid(t *codec.Type, b []byte) bool {
	n, err := t.Check(b)
	return err == nil && n == len(b)
}

// read copies the bytes, so that a value that is kept does not keep its whole block.
func (l *layout) read(c *cursor) Value {
	switch b := c.Sized(); {
	case l == nil:
		c.Fail(errors.New("a value has no type"))
	case !valid(l.wire, b):
		c.Fail(fmt.Errorf("a value of %q is not valid", l.name))
	default:
		return Value{l, bytes.Clone(b)}
	}
	return Value{}
}

// Name returns the name of the component or the method.
func (v Value) Name() string {
	if v.layout == nil {
		return ""
	}
	return v.layout.name
}

// Size returns the number of bytes that the value takes on the wire.
func (v Value) Size() int { return len(v.bytes) }

// Equal reports whether two values from one [Reader] are the same value of the same declaration.
func (v Value) Equal(other Value) bool {
	return v.layout == other.layout && bytes.Equal(v.bytes, other.bytes)
}

// MarshalJSON returns the value in the form that docs/types.md gives.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.layout == nil {
		return []byte("null"), nil
	}
	text, _, err := v.layout.wire.AppendJSON(nil, v.bytes)
	return text, err
}

// Decode returns a value as the Go type that the game declared, or one with the same fields and tags.
func Decode[T any](v Value) (value T, err error) {
	goType := reflect.TypeFor[T]()
	if v.layout == nil {
		return value, fmt.Errorf("replay: there is no value to decode as a %v", goType)
	}
	d := v.layout.last.Load()
	if d == nil || d.goType != goType {
		c, err := codec.Compile(goType)
		if err != nil {
			return value, fmt.Errorf("replay: %w", err)
		}
		if got, want := c.Type().String(), v.layout.wire.String(); got != want {
			return value, fmt.Errorf("replay: %s was recorded as %s, but %v is %s: use the game's own type, or the value's JSON", v.layout.name, want, goType, got)
		}
		d = &decoder{goType, c}
		v.layout.last.Store(d)
	}
	_, err = d.codec.Decode(v.bytes, unsafe.Pointer(&value))
	return value, err
}
