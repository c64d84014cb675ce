package codec

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// program is the steps that encode or decode a value, with nested structs flattened.
type program []op

type opCode uint8

const (
	opRun opCode = iota // adjacent fields whose memory is their encoding
	opInteger
	opFloat
	opQuat
	opUnit
	opOwner
	opString
	opBytes
	opArray
	opSlice
	opMap
)

// place is where a field lies in a value.
type place struct {
	offset int
	path   string
}

func (p place) field(rt reflect.Type, name string) (reflect.Type, place) {
	f, _ := rt.FieldByName(name)
	return f.Type, place{p.offset + int(f.Offset), p.path + "." + name}
}

type op struct {
	code opCode
	place
	size    int // of the field in memory
	integer integer
	float   float
	fields  []runField // of an opRun

	typ       *Type
	goType    reflect.Type
	key, elem program
	stride    int // of an element in memory
	elemSize  int // the least, of an element or a map's entry on the wire
}

func (g *program) add(t *Type, rt reflect.Type, where place) {
	o := op{place: where, size: int(rt.Size()), typ: t, goType: rt}
	switch {
	case t.Kind == Struct:
		for _, f := range t.Fields {
			ft, inner := where.field(rt, f.Name)
			g.add(f.Type, ft, inner)
		}
		return
	case t.Unit:
		o.code = opUnit
	case t.packedQuat():
		o.code = opQuat
	case t.Kind == Vec3 || t.Kind == Quat:
		for _, axis := range t.axes() {
			ft, inner := where.field(rt, string(axis))
			g.add(&Type{Kind: Float32, Step: t.Step, Min: t.Min, Max: t.Max}, ft, inner)
		}
		return
	case t.Kind == Float32 || t.Kind == Float64:
		o.code, o.float = opFloat, t.float()
	case t.Kind == String:
		o.code = opString
	case t.Kind == Bytes:
		o.code = opBytes
	case t.Elem != nil:
		o.compileElements()
	case t.Kind == Owner:
		o.code, o.integer = opOwner, t.integer()
	default:
		o.code, o.integer = opInteger, t.integer()
	}
	if o.verbatim() {
		g.addToRun(&o)
	} else if o.size > 0 {
		*g = append(*g, o)
	}
}

func (o *op) compileElements() {
	t, elem := o.typ, o.goType.Elem()
	o.elem.add(t.Elem, elem, place{})
	o.stride, o.elemSize = int(elem.Size()), int(t.Elem.minSize())
	switch t.Kind {
	case Array:
		o.code = opArray
	case Slice:
		o.code = opSlice
	default:
		o.code = opMap
		o.key.add(t.Key, o.goType.Key(), place{})
		o.elemSize += int(t.Key.minSize())
	}
}

// verbatim reports whether the field's memory is its encoding.
func (o *op) verbatim() bool {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return false
	}
	return o.code == opFloat && o.float.step == 0 || o.code == opInteger && !o.integer.varint && !o.integer.ranged
}

// bulk reports whether the elements of an array or slice are one copy, with nothing to check.
func (o *op) bulk() bool {
	if len(o.elem) != 1 {
		return false
	}
	e := &o.elem[0]
	return e.code == opRun && e.size == o.stride && e.checkless()
}

// sliceHeader is the memory of any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func memoryAt(p unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(p), size) }
