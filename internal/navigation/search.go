package navigation

import "math/bits"

// The costs of a move. Small whole numbers let a ring of buckets serve as the priority queue.
const (
	sideCost     = 5
	diagonalCost = 7
	goalCost     = 1 // of a goal's own cell, since 0 means not reached
)

// clearedPerUnit is how many marks are wiped for one unit of the budget, in about the time that
// visiting a cell takes.
const clearedPerUnit = 64

// onward gives, for the direction in which the search came to a cell, those in which it goes on.
// In the open, every cell has a shortest way that goes diagonally first and then straight, so the
// other directions need trying only at corners and doors.
var onward = [8]uint8{
	1 << east, 1 << north, 1 << west, 1 << south,
	1<<(4+east) | 1<<east | 1<<north, 1<<(4+north) | 1<<north | 1<<west,
	1<<(4+west) | 1<<west | 1<<south, 1<<(4+south) | 1<<south | 1<<east,
}

// mark is what a search has learnt about a cell.
type mark struct {
	packed uint32 // the cost of reaching the goal, above three bits for the first move
	corner int32  // the next cell on the way at which it may bend, or the goal
}

func (m mark) cost() uint32      { return m.packed >> 3 }
func (m mark) direction() uint32 { return m.packed & 7 }

// field is the way to the nearest of some places, from every cell.
type field struct {
	marks       []mark
	places      []place
	doorChanges uint64 // the planner's count when the search began
}

// search is Dijkstra's algorithm, outwards from a field's places, in a form that can pause.
type search struct {
	field
	running         bool
	cleared, seeded int
	cost            uint32 // of the bucket that is being emptied
	preloaded       uint32 // keeps the compiler from dropping what preload reads
	queued          int
	buckets         [diagonalCost + 1][]int32
}

func (s *search) begin(t *terrain, places []place, doorChanges uint64) {
	if s.marks == nil {
		s.marks = make([]mark, len(t.cells))
	}
	s.places, s.doorChanges = append(s.places[:0], places...), doorChanges
	s.running, s.cleared, s.seeded, s.cost = true, 0, 0, goalCost
}

// advance does at most a budget of work, and returns how much it did.
func (s *search) advance(t *terrain, budget int) (spent int) {
	for ; spent < budget && s.cleared < len(s.marks); spent++ {
		end := min(s.cleared+clearedPerUnit, len(s.marks))
		clear(s.marks[s.cleared:end])
		s.cleared = end
	}
	for ; spent < budget && s.seeded < len(s.places); spent++ {
		i := s.places[s.seeded].cell
		s.reach(i, goalCost, 0, i)
		s.seeded++
	}
	for spent < budget && s.queued > 0 {
		bucket := &s.buckets[s.cost%uint32(len(s.buckets))]
		keep := max(len(*bucket)-(budget-spent), 0)
		s.preload(t, (*bucket)[keep:])
		for n := len(*bucket) - 1; n >= keep; n-- {
			s.visit(t, (*bucket)[n])
		}
		spent += len(*bucket) - keep
		s.queued -= len(*bucket) - keep
		*bucket = (*bucket)[:keep]
		if keep == 0 {
			s.cost++
		}
	}
	s.running = s.cleared < len(s.marks) || s.seeded < len(s.places) || s.queued > 0
	return spent
}

// preload reads what some visits will need. Visits branch too much for the processor to wait for
// several cache misses at once, and this loop does not.
func (s *search) preload(t *terrain, cells []int32) {
	var sum uint32
	for _, i := range cells {
		links := &t.cells[i].links
		sum += s.marks[i].packed + s.marks[links[north]].packed + s.marks[links[south]].packed
	}
	s.preloaded = sum
}

func (s *search) visit(t *terrain, i int32) {
	m, c := s.marks[i], &t.cells[i]
	if m.cost() != s.cost {
		return // it was queued again at a lower cost
	}
	moves, careful := c.moves, t.doorways.Has(int(i))
	switch {
	case c.corner:
		m.corner = i
	case s.cost != goalCost && !careful:
		moves &= onward[m.direction()^2]
	}
	for ; moves != 0; moves &= moves - 1 {
		direction := uint32(bits.TrailingZeros8(moves))
		j, cost := t.neighbour(i, direction), s.cost+sideCost
		if direction >= 4 {
			cost = s.cost + diagonalCost
		}
		// A cost of 0 wraps round, and so is beaten by any other.
		if s.marks[j].cost()-1 >= cost && (!careful || t.doorsAllow(i, direction)) {
			s.reach(j, cost, direction^2, m.corner)
		}
	}
}

func (s *search) reach(i int32, cost, direction uint32, corner int32) {
	s.marks[i] = mark{cost<<3 | direction, corner}
	bucket := &s.buckets[cost%uint32(len(s.buckets))]
	*bucket = append(*bucket, i)
	s.queued++
}
