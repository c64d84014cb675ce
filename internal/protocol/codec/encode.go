package codec

import (
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

func (g program) append(b []byte, base unsafe.Pointer) (_ []byte, err error) {
	for i := range g {
		o := &g[i]
		p := unsafe.Add(base, o.offset)
		switch o.code {
		case opRun:
			err = o.checkRun(memoryAt(p, o.size))
			b = append(b, memoryAt(p, o.size)...)
		case opInteger:
			b, err = o.integer.append(b, o.loadInteger(p))
		case opFloat:
			b, err = o.float.append(b, o.loadFloat(p))
		case opQuat:
			b, err = appendQuat(b, (*[4]float32)(p))
		case opUnit:
			b, err = appendUnit(b, *(*[3]float32)(p))
		case opOwner:
			b = o.integer.put(b, varint.OwnerNumber(*(*components.Owner)(p)))
		case opString:
			s := *(*string)(p)
			b, err = o.typ.appendBlob(b, unsafe.Slice(unsafe.StringData(s), len(s)))
		case opBytes:
			b, err = o.typ.appendBlob(b, *(*[]byte)(p))
		case opArray:
			b, err = o.appendElements(b, p, o.typ.Len)
		case opSlice:
			s := (*sliceHeader)(p)
			b, err = o.typ.appendLength(b, s.len)
			if err == nil {
				b, err = o.appendElements(b, s.data, s.len)
			}
		case opMap:
			b, err = o.appendMap(b, *(*unsafe.Pointer)(p))
		}
		if err != nil {
			return nil, at(o.path, err)
		}
	}
	return b, nil
}

func (o *op) loadInteger(p unsafe.Pointer) (v uint64) {
	switch o.size {
	case 1:
		v = uint64(*(*uint8)(p))
	case 2:
		v = uint64(*(*uint16)(p))
	case 4:
		v = uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
	if o.integer.signed {
		return signExtend(v, o.size)
	}
	return v
}

func (o *op) loadFloat(p unsafe.Pointer) float64 {
	if o.size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

func (o *op) appendElements(b []byte, first unsafe.Pointer, n int) (_ []byte, err error) {
	if o.bulk() {
		return append(b, memoryAt(first, n*o.stride)...), nil
	}
	for i := range n {
		b, err = o.elem.append(b, unsafe.Add(first, i*o.stride))
		if err != nil {
			return nil, atIndex(i, err)
		}
	}
	return b, nil
}

// appendMap takes the map itself, not its address, which reflection would move to the heap.
func (o *op) appendMap(b []byte, header unsafe.Pointer) ([]byte, error) {
	m := reflect.NewAt(o.goType, unsafe.Pointer(&header)).Elem()
	if m.Len() > o.typ.Len {
		return nil, o.typ.tooLong(uint64(m.Len()))
	}
	key, value := reflect.New(o.goType.Key()), reflect.New(o.goType.Elem())
	entries := make([]mapEntry, 0, m.Len())
	scratch := make([]byte, 0, m.Len()*o.elemSize)
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		e := mapEntry{key: o.sortKey(key.Elem())}
		out, err := o.key.append(scratch, key.UnsafePointer())
		if err == nil {
			out, err = o.elem.append(out, value.UnsafePointer())
		}
		e.err = err
		if err == nil {
			e.bytes, scratch = out[len(scratch):], out
		}
		entries = append(entries, e)
	}
	return o.typ.appendEntries(b, entries)
}

func (o *op) sortKey(key reflect.Value) mapKey {
	switch {
	case key.CanInt():
		return mapKey{rank: uint64(key.Int()) - o.typ.Key.integer().lo}
	case key.CanUint():
		return mapKey{rank: key.Uint()}
	default:
		return mapKey{text: []byte(key.String())}
	}
}
