// Package patch sends what changed in a struct, an array, a slice or a map, in place of all of it.
// It works on encoded bytes.
//
//	patch  = (stamp−since) edit
//	edit   = (count<<1 | spliced) [splices splice*] member*
//	splice = (stamp−tick) at removed inserted
//	member = (gap<<1 | nested) (value | edit)
//
// A patch fits the value of any tick from since to its stamp. Members hold present values, which
// are safe to set twice. Splices are dated, so the receiver passes over those that it has had.
// A map is a list of its entries in key order, and an entry is a struct of key and value.
package patch

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// Below these sizes a value goes whole, since naming its members would save next to nothing.
const (
	minPart   = 16
	minMember = 8
)

type form uint8

const (
	scalar form = iota
	blob
	// A tuple is a struct or an array, and a list is a slice or a map.
	tuple
	list
)

// varies is the size of a shape whose values differ in size.
const varies = -1

// Shape is what patches need to know of a type: where its members lie.
type Shape struct {
	form form
	size int
	// varints is how many make up a scalar whose size varies.
	varints int
	// length is the number of a tuple's members, or the most that a list has.
	length int
	// A struct has fields, and any other tuple or list an elem. A map has a key.
	fields []*Shape
	elem   *Shape
	key    *codec.Type
}

// For returns the shape of a part of a component, or nil if that always goes whole.
func For(t *codec.Type) *Shape {
	s := shapeOf(t)
	if !s.hasMembers() || s.size != varies && s.size < minPart {
		return nil
	}
	return s
}

func shapeOf(t *codec.Type) *Shape {
	switch t.Kind {
	case codec.String, codec.Bytes:
		return &Shape{form: blob, size: varies}
	case codec.Slice:
		return &Shape{form: list, size: varies, length: t.Len, elem: shapeOf(t.Elem)}
	case codec.Map:
		return &Shape{form: list, size: varies, length: t.Len, elem: structOf(shapeOf(t.Key), shapeOf(t.Elem)), key: t.Key}
	case codec.Array:
		s := &Shape{form: tuple, size: varies, length: t.Len, elem: shapeOf(t.Elem)}
		if s.elem.size != varies {
			s.size = t.Len * s.elem.size
		}
		return s
	case codec.Struct:
		fields := make([]*Shape, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = shapeOf(f.Type)
		}
		return structOf(fields...)
	}
	size, varints := t.Scalar()
	if varints > 0 {
		size = varies
	}
	return &Shape{form: scalar, size: size, varints: varints}
}

func structOf(fields ...*Shape) *Shape {
	s := &Shape{form: tuple, length: len(fields), fields: fields}
	for _, f := range fields {
		if f.size == varies {
			s.size = varies
			break
		}
		s.size += f.size
	}
	return s
}

func (s *Shape) hasMembers() bool { return s.form >= tuple }

func (s *Shape) member(i int) *Shape {
	if s.elem != nil {
		return s.elem
	}
	return s.fields[i]
}

// open returns the number of members of the value at the start of b, and the bytes from the first on.
func (s *Shape) open(b []byte) (count int, rest []byte, ok bool) {
	if s.form == tuple {
		return s.length, b, true
	}
	n, size := binary.Uvarint(b)
	if size <= 0 || n > uint64(len(b)-size) { // every element, and every byte of a blob, takes a byte
		return 0, nil, false
	}
	return int(n), b[size:], true
}

// skip returns what follows the value at the start of b. It checks no more than that the value ends.
func (s *Shape) skip(b []byte) (rest []byte, ok bool) {
	if s.size != varies {
		return after(b, int64(s.size))
	}
	if s.form == scalar {
		for range s.varints {
			_, size := binary.Uvarint(b)
			if size <= 0 {
				return nil, false
			}
			b = b[size:]
		}
		return b, true
	}
	count, b, ok := s.open(b)
	switch {
	case !ok:
		return nil, false
	case s.form == blob:
		return b[count:], true
	}
	return s.skipMembers(b, 0, count)
}

// skipMembers passes over so many members, of which the first has this index.
func (s *Shape) skipMembers(b []byte, first, count int) (rest []byte, ok bool) {
	if s.elem != nil && s.elem.size != varies {
		return after(b, int64(count)*int64(s.elem.size))
	}
	for i := range count {
		b, ok = s.member(first + i).skip(b)
		if !ok {
			return nil, false
		}
	}
	return b, true
}

func after(b []byte, size int64) ([]byte, bool) {
	if size > int64(len(b)) {
		return nil, false
	}
	return b[size:], true
}
