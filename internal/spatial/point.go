package spatial

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// point is a Vec3 in 64 bits. A sweep that grazes an edge far from the origin needs the extra digits.
type point struct{ x, y, z float64 }

var up = point{y: 1}

func pointOf(v vec) point { return point{float64(v.X), float64(v.Y), float64(v.Z)} }

func (p point) vec() vec              { return vec{X: float32(p.x), Y: float32(p.y), Z: float32(p.z)} }
func (p point) add(q point) point     { return point{p.x + q.x, p.y + q.y, p.z + q.z} }
func (p point) sub(q point) point     { return point{p.x - q.x, p.y - q.y, p.z - q.z} }
func (p point) scale(f float64) point { return point{p.x * f, p.y * f, p.z * f} }
func (p point) dot(q point) float64   { return p.x*q.x + p.y*q.y + p.z*q.z }
func (p point) len() float64          { return math.Sqrt(p.dot(p)) }
func (p point) abs() point            { return point{math.Abs(p.x), math.Abs(p.y), math.Abs(p.z)} }
func (p point) horizontal() point     { return point{x: p.x, z: p.z} }

func (p point) cross(q point) point {
	return point{p.y*q.z - p.z*q.y, p.z*q.x - p.x*q.z, p.x*q.y - p.y*q.x}
}

// unit leaves the zero vector as it is.
func (p point) unit() point {
	if length := p.len(); length > 0 {
		return p.scale(1 / length)
	}
	return p
}

// without takes from p its part along a unit vector.
func (p point) without(n point) point { return p.sub(n.scale(p.dot(n))) }

// lesser, greater and clamp are quicker than the built-in min and max, which must look for NaNs.
func lesser[F float32 | float64](a, b F) F {
	if a < b {
		return a
	}
	return b
}

func greater[F float32 | float64](a, b F) F {
	if a > b {
		return a
	}
	return b
}

func clamp(x, lo, hi float64) float64 { return lesser(greater(x, lo), hi) }

// frame is a Transform as an origin and three axes.
type frame struct{ origin, x, y, z point }

func frameOf(t *components.Transform) frame {
	r := t.Rotation
	v, w := point{float64(r.X), float64(r.Y), float64(r.Z)}, float64(r.W)
	f := frame{pointOf(t.Position), point{x: 1}, up, point{z: 1}}
	if v == (point{}) {
		return f
	}
	twice := v.scale(2 / (v.dot(v) + w*w))
	for _, axis := range [...]*point{&f.x, &f.y, &f.z} {
		t := twice.cross(*axis)
		*axis = axis.add(t.scale(w)).add(v.cross(t))
	}
	return f
}

// dirIn and pointIn give the frame's own coordinates, and dirOut and pointOut undo them.
func (f *frame) dirIn(d point) point    { return point{d.dot(f.x), d.dot(f.y), d.dot(f.z)} }
func (f *frame) pointIn(p point) point  { return f.dirIn(p.sub(f.origin)) }
func (f *frame) dirOut(d point) point   { return f.x.scale(d.x).add(f.y.scale(d.y)).add(f.z.scale(d.z)) }
func (f *frame) pointOut(p point) point { return f.origin.add(f.dirOut(p)) }

// extentIn returns the half size, in the frame, of the least box around an upright one. extentOut is the reverse.
func (f *frame) extentIn(half point) point {
	return point{half.dot(f.x.abs()), half.dot(f.y.abs()), half.dot(f.z.abs())}
}

func (f *frame) extentOut(half point) point {
	return f.x.abs().scale(half.x).add(f.y.abs().scale(half.y)).add(f.z.abs().scale(half.z))
}

// region is an upright box.
type region struct{ lo, hi point }

func regionAround(center, half point) region { return region{center.sub(half), center.add(half)} }

func (r *region) center() point { return r.lo.add(r.hi).scale(0.5) }
func (r *region) half() point   { return r.hi.sub(r.lo).scale(0.5) }

func (r *region) grown(by float64) region {
	return region{r.lo.sub(point{by, by, by}), r.hi.add(point{by, by, by})}
}

func (r *region) overlaps(s *region) bool {
	return r.hi.y >= s.lo.y && r.lo.y <= s.hi.y && r.hi.x >= s.lo.x && r.lo.x <= s.hi.x && r.hi.z >= s.lo.z && r.lo.z <= s.hi.z
}

func (r *region) holds(s *region) bool {
	return r.lo.x <= s.lo.x && r.lo.y <= s.lo.y && r.lo.z <= s.lo.z && r.hi.x >= s.hi.x && r.hi.y >= s.hi.y && r.hi.z >= s.hi.z
}
