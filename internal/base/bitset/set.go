// Package bitset holds sets of small numbers. Views, changes and selections of calls are such
// sets, so the work per connection is a few word operations and not a visit to every entity.
package bitset

import (
	"iter"
	"math/bits"
)

// Set grows as needed. The zero value is empty.
type Set []uint64

// Word returns the members from 64×i to 64×i+63 as bits.
func (s Set) Word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Has reports whether n is a member.
func (s Set) Has(n int) bool { return s.Word(n>>6)&(1<<(n&63)) != 0 }

// Add makes n a member.
func (s *Set) Add(n int) {
	s.Grow(n>>6 + 1)
	(*s)[n>>6] |= 1 << (n & 63)
}

// Remove takes n out.
func (s Set) Remove(n int) {
	if n>>6 < len(s) {
		s[n>>6] &^= 1 << (n & 63)
	}
}

// Put adds or removes n.
func (s *Set) Put(n int, member bool) {
	if member {
		s.Add(n)
	} else {
		s.Remove(n)
	}
}

// Grow makes the set at least this many words long.
func (s *Set) Grow(words int) {
	for len(*s) < words {
		*s = append(*s, 0)
	}
}

// Clear empties the set and keeps its storage.
func (s *Set) Clear() { *s = (*s)[:0] }

// Assign makes s equal to t.
func (s *Set) Assign(t Set) { *s = append((*s)[:0], t...) }

// Union adds the members of t.
func (s *Set) Union(t Set) {
	s.Grow(len(t))
	for i, word := range t {
		(*s)[i] |= word
	}
}

// Subtract removes the members of t.
func (s Set) Subtract(t Set) {
	for i := range min(len(s), len(t)) {
		s[i] &^= t[i]
	}
}

// Intersect removes the members that are not in t.
func (s Set) Intersect(t Set) {
	for i := range s {
		s[i] &= t.Word(i)
	}
}

// Contains reports whether every member of t is in s.
func (s Set) Contains(t Set) bool {
	for i, word := range t {
		if word&^s.Word(i) != 0 {
			return false
		}
	}
	return true
}

// Len returns the number of members.
func (s Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Empty reports whether there are no members.
func (s Set) Empty() bool { return Set(nil).Contains(s) }

// All yields the members in ascending order. The loop may remove the member that it is given.
func (s Set) All() iter.Seq[int] { return s.And(s) }

// And yields the members that are also in t, in ascending order.
func (s Set) And(t Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range min(len(s), len(t)) {
			for word := s[i] & t[i]; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
