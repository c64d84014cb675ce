package course

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tickwire/tickwire/components"
)

// yardReach is from the middle of a yard to each of its walls, and to its roof.
const yardReach = 12

// Yard is a closed room with random stairs, ramps, wedges, beams and walls of no thickness.
type Yard struct {
	Triangles Course
	// Start is a free point of the floor, in the middle.
	Start vec
	// solids are the convex shapes that have an inside.
	solids []solid
	// squares has, for each square metre of the floor, the triangles that reach within a metre of it.
	squares [2 * yardReach][2 * yardReach]Course
}

type solid struct {
	faces  Course
	center vec
	reach  float32
}

// NewYard builds a yard around a point of its floor.
func NewYard(r *rand.Rand, middle vec) *Yard {
	corner := vec{X: yardReach, Z: yardReach}
	y := &Yard{Start: middle}
	y.Triangles = slices.Concat(
		Tiles(corner.Scale(-1), corner, 3), Box(corner.Scale(-1).Sub(vec{Y: 0.001}), corner.Add(vec{Y: yardReach})),
	).Moved(middle)
	between := func(lo, hi float32) float32 { return lo + (hi-lo)*r.Float32() }
	for i := range 21 {
		at := middle.Add(components.Yaw(between(0, 2*math.Pi)).Rotate(vec{Z: between(6, 13)}))
		yaw := components.Yaw(between(0, 2*math.Pi) * float32(r.IntN(3)))
		place := func(c Course) Course { return c.Turned(yaw).Moved(at) }
		switch i % 7 {
		case 0:
			for box := range slices.Chunk(place(Stairs(8, between(0.1, 0.4), between(0.2, 0.5), 2)), 12) {
				y.addSolid(box)
			}
		case 1:
			y.addSolid(place(Ramp(between(1, 3), float64(between(0.2, 1.1)), 3)))
		case 2: // A valley between two steep faces.
			side := Ramp(1, float64(between(0.8, 1.2)), 4)
			y.addSolid(place(side))
			y.addSolid(place(side.Turned(components.Yaw(math.Pi + between(0, 0.3)))))
		case 3: // Two walls that meet at a sharp angle.
			wall := Quad(vec{}, vec{X: 4}, vec{X: 4, Y: 3}, vec{Y: 3})
			y.Triangles = slices.Concat(y.Triangles, place(wall), place(wall.Turned(components.Yaw(between(0.1, 1)))))
		case 4: // A roof that comes down to the floor.
			high := between(2, 4)
			y.Triangles = append(y.Triangles, place(Quad(vec{Z: -2}, vec{Z: 2}, vec{X: 4, Y: high, Z: 2}, vec{X: 4, Y: high, Z: -2}))...)
		case 5: // A tumbled beam.
			tumble := components.AxisAngle(vec{X: between(-1, 1), Z: between(-1, 1)}, between(0, 2))
			y.addSolid(place(Box(vec{}, vec{X: between(0.02, 1), Y: between(1, 4), Z: between(0.02, 1)}).Turned(tumble)))
		case 6: // A sealed cell of thin walls, which only tunnelling can enter.
			y.addSolid(place(Box(vec{Y: -1}, vec{X: 2, Y: between(2, 3), Z: 2})))
		}
	}
	y.sortIntoSquares()
	return y
}

func (y *Yard) addSolid(faces Course) {
	s := solid{faces: faces}
	for _, t := range faces {
		s.center = s.center.Add(t[0].Add(t[1]).Add(t[2]).Scale(1 / float32(3*len(faces))))
	}
	for _, t := range faces {
		s.reach = max(s.reach, s.center.Distance(t[0]), s.center.Distance(t[1]), s.center.Distance(t[2]))
	}
	y.Triangles, y.solids = append(y.Triangles, faces...), append(y.solids, s)
}

func (y *Yard) sortIntoSquares() {
	for i := range y.squares {
		for j := range y.squares[i] {
			lo := y.Start.Add(vec{X: float32(i - yardReach), Z: float32(j - yardReach)})
			for _, t := range y.Triangles {
				if !apart(lo.X, lo.X+1, t[0].X, t[1].X, t[2].X, 1) && !apart(lo.Z, lo.Z+1, t[0].Z, t[1].Z, t[2].Z, 1) {
					y.squares[i][j] = append(y.squares[i][j], t)
				}
			}
		}
	}
}

// Fault says what is wrong with the place of an upright capsule, whose radius is under 1. It is empty if nothing is.
func (y *Yard) Fault(center vec, radius, height float32) string {
	p := center.Sub(y.Start)
	if !(max(p.X, -p.X, p.Z, -p.Z, p.Y) < yardReach && p.Y > 0) {
		return "is beyond the yard"
	}
	for i := range y.solids {
		if y.solids[i].holds(center) {
			return "is inside a solid"
		}
	}
	axis := vec{Y: height/2 - radius}
	near := y.squares[int(p.X+yardReach)][int(p.Z+yardReach)]
	if d := near.distanceBelow(center.Sub(axis), center.Add(axis), radius); d < radius {
		return fmt.Sprintf("reaches %v into a triangle", radius-d)
	}
	return ""
}

func (s *solid) holds(p vec) bool {
	if p.Distance(s.center) > s.reach {
		return false
	}
	_, crosses := s.faces.Ray(s.center, p)
	return !crosses
}
