package codec

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// Codec encodes and decodes the values of one Go type. Its methods take a pointer to such a value,
// which they do not keep, so the value may live on the caller's stack.
type Codec struct {
	short   shortRun
	only    *op // of a program with one step, which runs without the loop unless it fails
	program program
	typ     *Type
	goType  reflect.Type
	parts   []*Codec
	minSize int
	flat    bool
	// verbatim is set if the encoding is the whole of the value's memory.
	verbatim bool
	// axis encodes each number of a scalar or a vector.
	axis integer
}

// Compile builds the codec of a type. Its error names the field at fault and the remedy.
func Compile(t reflect.Type) (*Codec, error) {
	if t == nil {
		return nil, errors.New("cannot encode a nil type: use a concrete type")
	}
	typ, err := describe(t, nil, nil)
	if err == nil {
		err = typ.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", t, err)
	}
	c := newCodec(typ, t, place{})
	if typ.Kind == Struct {
		c.parts = make([]*Codec, len(typ.Fields))
		for i, f := range typ.Fields {
			ft, where := place{}.field(t, f.Name)
			c.parts[i] = newCodec(f.Type, ft, where)
		}
	}
	return c, nil
}

func newCodec(t *Type, rt reflect.Type, where place) *Codec {
	c := &Codec{typ: t, goType: rt, minSize: int(t.minSize()), flat: pointerFree(rt)}
	c.program.add(t, rt, where)
	c.short = shortRunOf(c.program)
	if t.Axes() > 0 {
		c.axis = t.axis()
	}
	if len(c.program) == 1 {
		c.only = &c.program[0]
		c.verbatim = c.only.code == opRun && c.only.offset == 0 && c.only.size == int(rt.Size())
	}
	c.parts = []*Codec{c}
	return c
}

// Append appends the encoding of *p to b. On error it returns b at its original length.
func (c *Codec) Append(b []byte, p unsafe.Pointer) ([]byte, error) {
	if s := &c.short; s.size != 0 {
		memory := unsafe.Add(p, s.offset)
		if head, tail := s.load(memory); s.finite(head, tail) {
			return append(b, memoryAt(memory, s.size)...), nil
		}
	}
	switch o := c.only; {
	case o == nil:
	case o.code == opFloat:
		if out, err := o.float.append(b, o.loadFloat(unsafe.Add(p, o.offset))); err == nil {
			return out, nil
		}
	case o.code == opQuat:
		if out, err := appendQuat(b, (*[4]float32)(unsafe.Add(p, o.offset))); err == nil {
			return out, nil
		}
	}
	out, err := c.program.append(b, p)
	if err != nil {
		return b, err
	}
	return out, nil
}

// Decode reads one value from the start of b into *p. Strings, slices and maps are made afresh; an
// empty slice is nil, and an empty map is ready for writing. On error *p may be partly written.
func (c *Codec) Decode(b []byte, p unsafe.Pointer) (rest []byte, err error) {
	if s := &c.short; s.size != 0 && len(b) >= s.size {
		if head, tail := s.load(unsafe.Pointer(&b[0])); s.finite(head, tail) {
			s.store(unsafe.Add(p, s.offset), head, tail)
			return b[s.size:], nil
		}
	}
	return c.read(b, p)
}

// read only checks the bytes when p is nil.
func (c *Codec) read(b []byte, p unsafe.Pointer) ([]byte, error) {
	switch o := c.only; {
	case o == nil:
	case o.code == opFloat:
		if v, rest, err := o.float.read(b); err == nil {
			o.storeFloat(advance(p, o.offset), v)
			return rest, nil
		}
	case o.code == opQuat:
		if rest, err := readQuat(b, (*[4]float32)(advance(p, o.offset))); err == nil {
			return rest, nil
		}
	}
	return c.program.decode(b, p)
}

// Check returns the length of the value at the start of b. It accepts exactly what Decode accepts,
// and allocates only its error.
func (c *Codec) Check(b []byte) (n int, err error) {
	if s := &c.short; s.size != 0 && len(b) >= s.size && s.finite(s.load(unsafe.Pointer(&b[0]))) {
		return s.size, nil
	}
	rest, err := c.read(b, nil)
	if err != nil {
		return 0, err
	}
	return len(b) - len(rest), nil
}

// Valid reports whether b is exactly one value.
func (c *Codec) Valid(b []byte) bool {
	n, err := c.Check(b)
	return err == nil && n == len(b)
}

// Verbatim reports whether b is valid values of this size end to end, each of which a caller may
// copy into memory in place of decoding it.
func (c *Codec) Verbatim(b []byte, size int) bool {
	if !c.verbatim || size != c.minSize {
		return false
	}
	if c.short.size != 0 {
		return c.short.allFinite(b)
	}
	for ; len(b) >= size; b = b[size:] {
		if c.only.checkRun(b) != nil {
			return false
		}
	}
	return len(b) == 0
}

// Parts returns a codec for each encoded field of a struct, or else c itself. Each takes the same
// pointer as c, and their bytes in order are c's bytes. A part's Type, Flat and MinSize are those
// of its field. The caller must not change the slice.
func (c *Codec) Parts() []*Codec { return c.parts }

// Flat reports whether the Go type holds no pointers, so that equal memory means equal encodings.
func (c *Codec) Flat() bool { return c.flat }

// MinSize returns the length of the shortest encoding.
func (c *Codec) MinSize() int { return c.minSize }

// Type returns the description of the layout. The caller must not change it.
func (c *Codec) Type() *Type { return c.typ }
