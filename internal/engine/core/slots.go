package core

// Slots numbers a side's own records of entities densely, so that a set of entities is a bit set.
type Slots[E any] struct {
	// All is by slot, with nil in the free ones.
	All  []*E
	free []int
}

// Add stores a record and returns its slot.
func (s *Slots[E]) Add(e *E) (slot int) {
	last := len(s.free) - 1
	if last < 0 {
		s.All = append(s.All, e)
		return len(s.All) - 1
	}
	slot, s.free = s.free[last], s.free[:last]
	s.All[slot] = e
	return slot
}

// Free lets another record have a slot.
func (s *Slots[E]) Free(slot int) { s.All[slot], s.free = nil, append(s.free, slot) }
