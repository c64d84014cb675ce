package codec

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// decode reads a value into base. With a nil base it makes the same checks and stores nothing.
func (g program) decode(b []byte, base unsafe.Pointer) (_ []byte, err error) {
	for i := range g {
		o := &g[i]
		p := advance(base, o.offset)
		switch o.code {
		case opRun:
			err = o.checkRun(b)
			if err == nil {
				b = copyOut(b, p, o.size)
			}
		case opInteger, opOwner:
			b, err = o.decodeInteger(b, p)
		case opFloat:
			var v float64
			v, b, err = o.float.read(b)
			if err == nil {
				o.storeFloat(p, v)
			}
		case opQuat:
			b, err = readQuat(b, (*[4]float32)(p))
		case opUnit:
			var v [3]float32
			v, b, err = readUnit(b)
			if err == nil && p != nil {
				*(*[3]float32)(p) = v
			}
		case opString, opBytes:
			b, err = o.decodeBlob(b, p)
		case opArray:
			b, err = o.decodeElements(b, p, o.typ.Len)
		case opSlice:
			b, err = o.decodeSlice(b, p)
		case opMap:
			b, err = o.decodeMap(b, p)
		}
		if err != nil {
			return nil, at(o.path, err)
		}
	}
	return b, nil
}

// advance is unsafe.Add that leaves nil as it is.
func advance(p unsafe.Pointer, offset int) unsafe.Pointer {
	if p == nil {
		return nil
	}
	return unsafe.Add(p, offset)
}

func copyOut(b []byte, p unsafe.Pointer, size int) (rest []byte) {
	if p != nil {
		copy(memoryAt(p, size), b)
	}
	return b[size:]
}

func (o *op) decodeInteger(b []byte, p unsafe.Pointer) ([]byte, error) {
	v, b, err := o.integer.read(b)
	if err != nil {
		return nil, err
	}
	if unsafe.Sizeof(0) == 4 && o.size == 4 && o.typ.Kind.width() == 8 {
		if native := wholeInteger(4, o.integer.signed, false); !native.holds(v) {
			return nil, fmt.Errorf("int has 32 bits on this machine: %w", native.outside(v))
		}
	}
	switch {
	case p == nil:
	case o.code == opOwner:
		*(*components.Owner)(p) = varint.OwnerOf(v)
	case o.size == 1:
		*(*uint8)(p) = uint8(v)
	case o.size == 2:
		*(*uint16)(p) = uint16(v)
	case o.size == 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
	return b, nil
}

func (o *op) storeFloat(p unsafe.Pointer, v float64) {
	switch {
	case p == nil:
	case o.size == 4:
		*(*float32)(p) = float32(v)
	default:
		*(*float64)(p) = v
	}
}

func (o *op) decodeBlob(b []byte, p unsafe.Pointer) ([]byte, error) {
	blob, b, err := o.typ.readBlob(b)
	switch {
	case err != nil || p == nil:
	case o.code == opString:
		*(*string)(p) = string(blob)
	default:
		*(*[]byte)(p) = append([]byte(nil), blob...)
	}
	return b, err
}

func (o *op) decodeElements(b []byte, first unsafe.Pointer, n int) (_ []byte, err error) {
	if o.bulk() && len(b) >= n*o.stride {
		return copyOut(b, first, n*o.stride), nil
	}
	for i := range n {
		b, err = o.elem.decode(b, advance(first, i*o.stride))
		if err != nil {
			return nil, atIndex(i, err)
		}
	}
	return b, nil
}

func (o *op) decodeSlice(b []byte, p unsafe.Pointer) ([]byte, error) {
	n, b, err := o.typ.readLength(b, o.elemSize)
	if err != nil {
		return nil, err
	}
	var s sliceHeader
	if p != nil && n > 0 {
		s = sliceHeader{reflect.MakeSlice(o.goType, n, n).UnsafePointer(), n, n}
	}
	b, err = o.decodeElements(b, s.data, n)
	if err == nil && p != nil {
		*(*sliceHeader)(p) = s
	}
	return b, err
}

func (o *op) decodeMap(b []byte, p unsafe.Pointer) ([]byte, error) {
	n, b, err := o.typ.readLength(b, o.elemSize)
	if err != nil {
		return nil, err
	}
	var m, key, value reflect.Value
	var keyAt, valueAt unsafe.Pointer
	if p != nil {
		m, key, value = reflect.MakeMapWithSize(o.goType, n), reflect.New(o.goType.Key()), reflect.New(o.goType.Elem())
		keyAt, valueAt = key.UnsafePointer(), value.UnsafePointer()
	}
	var last mapKey
	for i := range n {
		last, _, err = o.typ.Key.nextKey(b, i, last)
		if err != nil {
			return nil, err
		}
		b, err = o.key.decode(b, keyAt)
		if err == nil {
			b, err = o.elem.decode(b, valueAt)
		}
		if err != nil {
			return nil, o.typ.Key.atKey(last, err)
		}
		if p != nil {
			m.SetMapIndex(key.Elem(), value.Elem())
		}
	}
	if p != nil {
		*(*unsafe.Pointer)(p) = m.UnsafePointer()
	}
	return b, nil
}
