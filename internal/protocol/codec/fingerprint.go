package codec

import (
	"hash/maphash"
	"reflect"
	"unsafe"
)

// fingerprintSeed is secret, so that nobody can choose two values with the same fingerprint.
var fingerprintSeed = maphash.MakeSeed()

// Fingerprint hashes the memory that the encoding of *p is made from, which is quicker than
// encoding it. Values that encode differently share a fingerprint by a chance of about 2⁻⁶⁴.
// It holds only within this process.
func (c *Codec) Fingerprint(p unsafe.Pointer) uint64 { return c.program.fingerprint(0, p) }

func mix(h, next uint64) uint64 { return maphash.Comparable(fingerprintSeed, [2]uint64{h, next}) }

func mixBytes(h uint64, b []byte) uint64 { return mix(h, maphash.Bytes(fingerprintSeed, b)) }

func (g program) fingerprint(h uint64, base unsafe.Pointer) uint64 {
	for i := range g {
		o := &g[i]
		p := unsafe.Add(base, o.offset)
		switch o.code {
		case opString:
			h = mix(h, maphash.String(fingerprintSeed, *(*string)(p)))
		case opBytes:
			h = mixBytes(h, *(*[]byte)(p))
		case opArray:
			h = o.fingerprintElements(h, p, o.typ.Len)
		case opSlice:
			s := (*sliceHeader)(p)
			h = o.fingerprintElements(mix(h, uint64(s.len)), s.data, s.len)
		case opMap:
			h = mix(h, o.fingerprintMap(*(*unsafe.Pointer)(p)))
		default:
			h = mixBytes(h, memoryAt(p, o.size))
		}
	}
	return h
}

func (o *op) fingerprintElements(h uint64, first unsafe.Pointer, n int) uint64 {
	if !o.elem.followsPointers() {
		return mixBytes(h, memoryAt(first, n*o.stride))
	}
	for i := range n {
		h = o.elem.fingerprint(h, unsafe.Add(first, i*o.stride))
	}
	return h
}

// fingerprintMap adds up its entries' hashes, so that their order does not matter.
func (o *op) fingerprintMap(header unsafe.Pointer) (sum uint64) {
	m := reflect.NewAt(o.goType, unsafe.Pointer(&header)).Elem()
	if m.Len() == 0 {
		return 0
	}
	key, value := reflect.New(o.goType.Key()), reflect.New(o.goType.Elem())
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		sum += o.elem.fingerprint(o.key.fingerprint(0, key.UnsafePointer()), value.UnsafePointer())
	}
	return sum
}

func (g program) followsPointers() bool {
	for i := range g {
		o := &g[i]
		if o.code == opString || o.code == opBytes || o.code == opSlice || o.code == opMap || o.code == opArray && o.elem.followsPointers() {
			return true
		}
	}
	return false
}
