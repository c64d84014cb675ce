package codec

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
)

// The exponent's bits within a float's last two bytes. All are set in NaN and ±Inf only.
const (
	exponent32 = 0x7f80
	exponent64 = 0x7ff0
)

// runField is one of the fields that an opRun copies together.
type runField struct {
	end      int    // from the start of the run
	exponent uint16 // 0 for an integer
	path     string
}

func (g *program) addToRun(o *op) {
	if n := len(*g); n == 0 || (*g)[n-1].code != opRun || (*g)[n-1].offset+(*g)[n-1].size != o.offset {
		*g = append(*g, op{code: opRun, place: place{offset: o.offset}})
	}
	run := &(*g)[len(*g)-1]
	run.size += o.size
	f := runField{end: run.size, path: o.path}
	switch o.float.bits {
	case 32:
		f.exponent = exponent32
	case 64:
		f.exponent = exponent64
	}
	run.fields = append(run.fields, f)
}

func (o *op) checkless() bool {
	return !slices.ContainsFunc(o.fields, func(f runField) bool { return f.exponent != 0 })
}

// checkRun reports the first field of the run that b lacks or that is not finite.
func (o *op) checkRun(b []byte) error {
	for i := range o.fields {
		f := &o.fields[i]
		if f.end > len(b) {
			return at(f.path, errShort)
		}
		if f.exponent != 0 && binary.LittleEndian.Uint16(b[f.end-2:])&f.exponent == f.exponent {
			return at(f.path, errNotFinite(f.float(b)))
		}
	}
	return nil
}

func (f *runField) float(b []byte) float64 {
	if f.exponent == exponent32 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b[f.end-4:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(b[f.end-8:]))
}

// shortRun is the fast path for a value that is one run of 8 to 16 bytes, as most arguments are.
// It moves two words, which may overlap, and leaves every failure for the program to explain.
type shortRun struct {
	offset, size int // size is 0 when there is no fast path
	head, tail   exponents
}

// exponents finds the floats in a word that are not finite: adding one to a full exponent carries
// into the sign bit, and no other sum reaches the top bit of any pair of bytes.
type exponents struct{ mask, ones uint64 }

func shortRunOf(g program) shortRun {
	if len(g) != 1 || g[0].code != opRun || g[0].size < 8 || g[0].size > 16 {
		return shortRun{}
	}
	s := shortRun{offset: g[0].offset, size: g[0].size}
	for _, f := range g[0].fields {
		word, start := &s.head, f.end-2
		if f.end > 8 {
			word, start = &s.tail, start-(s.size-8)
		}
		if f.exponent == 0 {
			continue
		}
		if start < 0 || start%2 != 0 {
			return shortRun{}
		}
		word.mask |= uint64(f.exponent) << (8 * start)
		word.ones |= uint64(f.exponent&-f.exponent) << (8 * start)
	}
	return s
}

// load and store touch s.size bytes at p.
func (s *shortRun) load(p unsafe.Pointer) (head, tail uint64) {
	return binary.LittleEndian.Uint64((*[8]byte)(p)[:]), binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, s.size-8))[:])
}

// signs is the top bit of each pair of bytes.
const signs = 0x8000_8000_8000_8000

func (x exponents) carries(word uint64) uint64 { return word&x.mask + x.ones }

func (s *shortRun) finite(head, tail uint64) bool {
	return (s.head.carries(head)|s.tail.carries(tail))&signs == 0
}

// allFinite reports whether b is finite values end to end. It has no branch for a value, so its loads overlap.
func (s *shortRun) allFinite(b []byte) bool {
	head, tail, size, carries, at := s.head, s.tail, s.size, uint64(0), 0
	for start := unsafe.Pointer(unsafe.SliceData(b)); at+size <= len(b); at += size {
		carries |= head.carries(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, at))[:]))
		carries |= tail.carries(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, at+size-8))[:]))
	}
	return carries&signs == 0 && at == len(b)
}

func (s *shortRun) store(p unsafe.Pointer, head, tail uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(p)[:], head)
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(p, s.size-8))[:], tail)
}
