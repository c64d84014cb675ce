// Package course builds obstacle courses out of triangles, and measures distances to them by brute
// force. It shares no geometry with the engine, so tests can hold the two against each other.
package course

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

type vec = components.Vec3

// Course is some triangles.
type Course [][3]vec

// Quad returns the two triangles between four corners.
func Quad(a, b, c, d vec) Course { return Course{{a, b, c}, {a, c, d}} }

// Box returns the faces of an upright box.
func Box(lo, hi vec) Course {
	return Prism(vec{Y: hi.Y - lo.Y}, lo, vec{X: hi.X, Y: lo.Y, Z: lo.Z}, vec{X: hi.X, Y: lo.Y, Z: hi.Z}, vec{X: lo.X, Y: lo.Y, Z: hi.Z})
}

// Prism returns the faces of a convex polygon that is drawn out by some length.
func Prism(by vec, base ...vec) (c Course) {
	for i, a := range base {
		b := base[(i+1)%len(base)]
		c = append(c, Quad(a, b, b.Add(by), a.Add(by))...)
		if i > 0 && i+1 < len(base) {
			c = append(c, [3]vec{base[0], b, a}, [3]vec{base[0].Add(by), a.Add(by), b.Add(by)})
		}
	}
	return c
}

// Tiles returns a floor of squares, at the height of its first corner.
func Tiles(lo, hi vec, size float32) (c Course) {
	for x := lo.X; x < hi.X; x += size {
		for z := lo.Z; z < hi.Z; z += size {
			p := vec{X: x, Y: lo.Y, Z: z}
			c = append(c, Quad(p, p.Add(vec{Z: size}), p.Add(vec{X: size, Z: size}), p.Add(vec{X: size}))...)
		}
	}
	return c
}

// Hills returns so many unit squares along each side of the origin, with heights from -1 to 1.
func Hills(side int) Course {
	half := float32(side) / 2
	return Tiles(vec{X: -half, Z: -half}, vec{X: half, Z: half}, 1).mapped(func(p vec) vec {
		p.Y = float32(math.Sin(float64(p.X)*0.7) * math.Cos(float64(p.Z)*0.4))
		return p
	})
}

// Stairs returns boxes that rise along +X from the origin.
func Stairs(steps int, rise, tread, width float32) (c Course) {
	for i := range steps {
		n := float32(i)
		c = append(c, Box(vec{X: n * tread, Z: -width / 2}, vec{X: (n + 1) * tread, Y: (n + 1) * rise, Z: width / 2})...)
	}
	return c
}

// Ramp returns a wedge that rises along +X from the origin, at an angle in radians.
func Ramp(run float32, angle float64, width float32) Course {
	z := -width / 2
	return Prism(vec{Z: width}, vec{Z: z}, vec{X: run, Z: z}, vec{X: run, Y: run * float32(math.Tan(angle)), Z: z})
}

// Moved returns a shifted copy.
func (c Course) Moved(by vec) Course { return c.mapped(by.Add) }

// Turned returns a copy that is turned about the origin.
func (c Course) Turned(q components.Quat) Course { return c.mapped(q.Rotate) }

func (c Course) mapped(f func(vec) vec) Course {
	result := make(Course, len(c))
	for i, t := range c {
		result[i] = [3]vec{f(t[0]), f(t[1]), f(t[2])}
	}
	return result
}
