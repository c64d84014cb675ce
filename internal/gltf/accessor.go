package gltf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sort"
)

// The component types of an accessor.
const (
	typeInt8    = 5120
	typeUint8   = 5121
	typeInt16   = 5122
	typeUint16  = 5123
	typeUint32  = 5125
	typeFloat32 = 5126
)

var (
	componentSizes = map[integer]int{typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeUint32: 4, typeFloat32: 4}
	widths         = map[string]int{"SCALAR": 1, "VEC3": 3, "VEC4": 4}
)

// elements is an accessor whose ranges have been checked. It decodes an element on demand,
// so that a count costs nothing by itself, however large it is and however many accessors share the bytes.
type elements struct {
	data          []byte // nil if every element that is not replaced is zero
	count, stride int
	width         int // components in an element
	componentType integer
	componentSize int
	normalized    bool

	// A sparse accessor replaces the elements at these rising indices.
	replaced, replacements *elements
}

// accessor returns the elements of accessor i, which must be of a type such as "VEC3".
func (r *reader) accessor(i integer, elementType string) (*elements, error) {
	a, err := entry(r.doc.Accessors, i, "accessor")
	if err != nil {
		return nil, err
	}
	if a.Type != elementType {
		return nil, fmt.Errorf("accessor %d has the type %s, not %q", i, Quote(a.Type), elementType)
	}
	if e, ok := r.accessors[i]; ok {
		return e, nil
	}
	e, err := r.locate(a)
	if err == nil && a.Sparse != nil {
		err = r.addSparse(e, a)
	}
	if err != nil {
		return nil, fmt.Errorf("accessor %d: %w", i, err)
	}
	r.accessors[i] = e
	return e, nil
}

// locate finds an accessor's bytes, without its sparse replacements.
func (r *reader) locate(a *accessor) (*elements, error) {
	e := &elements{
		count:         int(a.Count),
		width:         widths[a.Type],
		componentType: a.ComponentType,
		componentSize: componentSizes[a.ComponentType],
		normalized:    a.Normalized,
	}
	if e.componentSize == 0 {
		return nil, fmt.Errorf("the component type %d is unknown", a.ComponentType)
	}
	if a.Count == 0 {
		return e, nil
	}
	if a.BufferView == nil {
		if a.Sparse == nil {
			// Only an extension could fill it. To read zeros would lose the mesh without a word.
			return nil, errors.New("it has no buffer view: export the file without mesh compression")
		}
		return e, nil
	}
	data, stride, err := r.view(*a.BufferView)
	if err != nil {
		return nil, err
	}
	size := integer(e.width * e.componentSize)
	if stride == 0 {
		stride = size
	}
	if stride < size {
		return nil, fmt.Errorf("a stride of %d bytes is too short for elements of %d", stride, size)
	}
	if end := a.ByteOffset + (a.Count-1)*stride + size; end > integer(len(data)) {
		return nil, fmt.Errorf("it is out of range: it ends at byte %d of a buffer view of %d", end, len(data))
	}
	e.data, e.stride = data[a.ByteOffset:], int(stride)
	return e, nil
}

func (r *reader) addSparse(e *elements, a *accessor) error {
	s := a.Sparse
	if s.Count > integer(maxSparse-r.sparse) {
		return fmt.Errorf("sparse accessors replace more than %d elements", maxSparse)
	}
	r.sparse += int(s.Count)
	replaced, err := r.locate(&accessor{
		BufferView: &s.Indices.BufferView, ByteOffset: s.Indices.ByteOffset,
		ComponentType: s.Indices.ComponentType, Count: s.Count, Type: "SCALAR",
	})
	if err != nil {
		return err
	}
	if err := replaced.checkIndexType(); err != nil {
		return err
	}
	previous := integer(-1)
	for i := range replaced.count {
		index := replaced.index(i)
		if index <= previous || index >= a.Count {
			return fmt.Errorf("sparse index %d is out of range or out of order", index)
		}
		previous = index
	}
	e.replaced = replaced
	e.replacements, err = r.locate(&accessor{
		BufferView: &s.Values.BufferView, ByteOffset: s.Values.ByteOffset,
		ComponentType: a.ComponentType, Count: s.Count, Type: a.Type,
	})
	return err
}

func (e *elements) checkIndexType() error {
	if e.componentType != typeUint8 && e.componentType != typeUint16 && e.componentType != typeUint32 {
		return fmt.Errorf("indices have the component type %d, which is not an unsigned integer", e.componentType)
	}
	return nil
}

// zeros is as long as the longest element.
var zeros [16]byte

// bytes returns a slice that starts with element i.
func (e *elements) bytes(i int) []byte {
	if e.replaced != nil {
		at, found := sort.Find(e.replaced.count, func(j int) int { return i - int(e.replaced.index(j)) })
		if found {
			return e.replacements.bytes(at)
		}
	}
	if e.data == nil {
		return zeros[:]
	}
	return e.data[i*e.stride:]
}

// index returns element i of a list of indices.
func (e *elements) index(i int) integer {
	b := e.bytes(i)
	switch e.componentType {
	case typeUint8:
		return integer(b[0])
	case typeUint16:
		return integer(binary.LittleEndian.Uint16(b))
	}
	return integer(binary.LittleEndian.Uint32(b))
}

// read fills into with the components of element i.
func (e *elements) read(i int, into []float64) {
	b := e.bytes(i)
	for c := range into {
		into[c] = e.component(b[c*e.componentSize:])
	}
}

func (e *elements) component(b []byte) float64 {
	var value, largest float64
	switch e.componentType {
	case typeFloat32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	case typeInt8:
		value, largest = float64(int8(b[0])), math.MaxInt8
	case typeUint8:
		value, largest = float64(b[0]), math.MaxUint8
	case typeInt16:
		value, largest = float64(int16(binary.LittleEndian.Uint16(b))), math.MaxInt16
	case typeUint16:
		value, largest = float64(binary.LittleEndian.Uint16(b)), math.MaxUint16
	default:
		value, largest = float64(binary.LittleEndian.Uint32(b)), math.MaxUint32
	}
	if e.normalized {
		return max(value/largest, -1)
	}
	return value
}
