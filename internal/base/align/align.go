// Package align finds where a list has lost and gained elements, in time that is linear in its length.
package align

import "iter"

const (
	// minRun is how many equal elements in a row show that two lists are in step again.
	minRun = 3
	// maxMisses bounds the searches that find no such run, each of which reads both lists to the end.
	// After that the remaining elements are paired in order.
	maxMisses = 4
)

// Splice removes elements from a list and inserts others in their place. At is an index into the
// list as the splices before this one have left it.
type Splice struct{ At, Removed, Inserted int }

// Equal reports whether an element of the old list equals one of the new.
type Equal func(was, now int) bool

// Lists appends the splices that turn a list of one length into a list of another. The elements
// that they leave pair up in order, and may differ. Unless shifting elements saves changes, it
// only adds or removes at the end.
func Lists(splices []Splice, was, now int, equal Equal) []Splice {
	start := len(splices)
	splices = shifts(splices, was, now, equal)
	if len(splices) == start {
		return splices
	}
	inPlace := AtEnd(nil, was, now)
	if cost(inPlace, now, equal) <= cost(splices[start:], now, equal) {
		return append(splices[:start], inPlace...)
	}
	return splices
}

// AtEnd appends the splice, if any, that changes a list's length at its end.
func AtEnd(splices []Splice, was, now int) []Splice { return resize(splices, 0, was, now) }

func resize(splices []Splice, at, was, now int) []Splice {
	if was == now {
		return splices
	}
	kept := min(was, now)
	return append(splices, Splice{at + kept, was - kept, now - kept})
}

func shifts(splices []Splice, was, now int, equal Equal) []Splice {
	i, j := 0, 0
	for i < was && j < now && equal(i, j) {
		i, j = i+1, j+1
	}
	for i < was && j < now && equal(was-1, now-1) {
		was, now = was-1, now-1
	}
	for misses := 0; i < was && j < now && misses < maxMisses; {
		if equal(i, j) {
			i, j = i+1, j+1
			continue
		}
		removed, inserted := nextRun(i, j, was, now, equal)
		if removed == 0 && inserted == 0 {
			removed, inserted, misses = 1, 1, misses+1
		}
		splices = resize(splices, j, removed, inserted)
		i, j = i+removed, j+inserted
	}
	return resize(splices, j, was-i, now-j)
}

// nextRun returns how many elements of each list to pass over for the nearest run, or zeros.
func nextRun(i, j, was, now int, equal Equal) (removed, inserted int) {
	startsRun := func(i, j int) bool {
		length := min(minRun, was-i, now-j)
		for k := range length {
			if !equal(i+k, j+k) {
				return false
			}
		}
		return length > 0
	}
	for d := 1; i+d < was || j+d < now; d++ {
		switch {
		case startsRun(i+d, j+d):
			return d, d
		case startsRun(i+d, j):
			return d, 0
		case startsRun(i, j+d):
			return 0, d
		}
	}
	return 0, 0
}

// cost counts the elements that are new or differ, and the runs that are removed.
func cost(splices []Splice, length int, equal Equal) (n int) {
	for was, now := range Pairs(splices, length) {
		if was == None || now != None && !equal(was, now) {
			n++
		}
	}
	for _, s := range splices {
		n += min(s.Removed, 1)
	}
	return n
}

// None is the index of an element in the list that lacks it.
const None = -1

// Pairs yields, in order, each element's index in the old list and in the new one of this length.
func Pairs(splices []Splice, length int) iter.Seq2[int, int] {
	return func(yield func(was, now int) bool) {
		was, now := 0, 0
		for next := 0; next <= len(splices); next++ {
			s := Splice{At: length}
			if next < len(splices) {
				s = splices[next]
			}
			for ; now < s.At; was, now = was+1, now+1 {
				if !yield(was, now) {
					return
				}
			}
			for end := was + s.Removed; was < end; was++ {
				if !yield(was, None) {
					return
				}
			}
			for end := now + s.Inserted; now < end; now++ {
				if !yield(None, now) {
					return
				}
			}
		}
	}
}
