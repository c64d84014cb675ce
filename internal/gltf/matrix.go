package gltf

import (
	"errors"
	"fmt"
	"math"

	"github.com/tickwire/tickwire/components"
)

type vector [3]float64

func (v vector) dot(u vector) float64 {
	return float64(v[0]*u[0]) + float64(v[1]*u[1]) + float64(v[2]*u[2])
}

func (v vector) cross(u vector) vector {
	return vector{
		float64(v[1]*u[2]) - float64(v[2]*u[1]),
		float64(v[2]*u[0]) - float64(v[0]*u[2]),
		float64(v[0]*u[1]) - float64(v[1]*u[0]),
	}
}

func (v vector) scale(f float64) vector {
	return vector{float64(v[0] * f), float64(v[1] * f), float64(v[2] * f)}
}

func (v vector) add(u vector) vector { return vector{v[0] + u[0], v[1] + u[1], v[2] + u[2]} }

func (v vector) length() float64 { return math.Sqrt(v.dot(v)) }

// direction returns the first of the candidates that has a length, at length 1.
func direction(candidates ...vector) vector {
	for _, v := range candidates {
		if length := v.length(); length > 0 {
			return vector{v[0] / length, v[1] / length, v[2] / length}
		}
	}
	return vector{}
}

var errNotFinite = errors.New("it has a number that is not finite")

// narrow returns v in the engine's precision, if no coordinate passes the limit.
func (v vector) narrow(limit float64) (components.Vec3, error) {
	for _, f := range v {
		if math.Abs(f) <= limit {
			continue
		}
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return components.Vec3{}, errNotFinite
		}
		return components.Vec3{}, fmt.Errorf("it reaches %.7g m along an axis, past the limit of %g m", math.Abs(f), limit)
	}
	return components.Vec3{X: narrow(v[0]), Y: narrow(v[1]), Z: narrow(v[2])}, nil
}

// narrow never returns negative zero, which would print as "-0" and change a hash.
func narrow(f float64) float32 {
	if float32(f) == 0 {
		return 0
	}
	return float32(f)
}

// matrix is an affine transform: where it takes the three axes, and the origin.
type matrix struct{ x, y, z, origin vector }

// engineAxes takes glTF's right-handed space to the engine's left-handed one, as Unity's importers do.
var engineAxes = matrix{x: vector{-1, 0, 0}, y: vector{0, 1, 0}, z: vector{0, 0, 1}}

func (m *matrix) linear(v vector) vector {
	return vector{
		float64(m.x[0]*v[0]) + float64(m.y[0]*v[1]) + float64(m.z[0]*v[2]),
		float64(m.x[1]*v[0]) + float64(m.y[1]*v[1]) + float64(m.z[1]*v[2]),
		float64(m.x[2]*v[0]) + float64(m.y[2]*v[1]) + float64(m.z[2]*v[2]),
	}
}

func (m *matrix) point(v vector) vector { return m.linear(v).add(m.origin) }

// mul returns the transform that applies inner first, and then m.
func (m *matrix) mul(inner matrix) matrix {
	return matrix{m.linear(inner.x), m.linear(inner.y), m.linear(inner.z), m.point(inner.origin)}
}

func (m *matrix) mirrors() bool { return m.x.cross(m.y).dot(m.z) < 0 }

// rotation returns the turn that keeps m's forward axis, and its up axis as nearly as a shear allows.
// A mirror is thus taken to be along X. An axis that is scaled to nothing is made up from the others.
func (m *matrix) rotation() components.Quat {
	// The cross products take m to mirror, as it does unless a node undoes engineAxes.
	z := direction(m.z, m.y.cross(m.x), vector{0, 0, 1})
	x := direction(m.y.cross(z), z.cross(z.cross(m.x)), vector{0, 1, 0}.cross(z), vector{1, 0, 0})
	y := z.cross(x)

	// Each row is the quaternion times four times one of its components. The longest is the most exact.
	rows := [4][4]float64{
		{1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]},
		{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
		{z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
		{y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
	}
	best := 3
	for i := range 3 {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q := rows[best]
	length := math.Sqrt(vector(q[:3]).dot(vector(q[:3])) + float64(q[3]*q[3]))
	if q[3] < 0 {
		length = -length
	}
	return components.Quat{X: narrow(q[0] / length), Y: narrow(q[1] / length), Z: narrow(q[2] / length), W: narrow(q[3] / length)}
}

// pose is a translation, a rotation as a quaternion, and a scale.
type pose struct {
	translation vector
	rotation    [4]float64
	scale       vector
}

var restPose = pose{rotation: [4]float64{3: 1}, scale: vector{1, 1, 1}}

func (p pose) matrix() matrix {
	x, y, z, w := p.rotation[0], p.rotation[1], p.rotation[2], p.rotation[3]
	twice := func(a, b float64) float64 { return float64(2 * float64(a*b)) }
	xx, yy, zz := twice(x, x), twice(y, y), twice(z, z)
	xy, xz, yz := twice(x, y), twice(x, z), twice(y, z)
	wx, wy, wz := twice(w, x), twice(w, y), twice(w, z)
	return matrix{
		x:      vector{1 - yy - zz, xy + wz, xz - wy}.scale(p.scale[0]),
		y:      vector{xy - wz, 1 - xx - zz, yz + wx}.scale(p.scale[1]),
		z:      vector{xz + wy, yz - wx, 1 - xx - yy}.scale(p.scale[2]),
		origin: p.translation,
	}
}

// checkRotation refuses a quaternion whose length would distort what it turns.
func checkRotation(q [4]float64) error {
	if math.Abs(vector(q[:3]).dot(vector(q[:3]))+float64(q[3]*q[3])-1) > 0.02 {
		return fmt.Errorf("its rotation %v is not a quaternion of length 1", q)
	}
	return nil
}

// local returns a node's transform within its parent.
func (n *node) local() (matrix, error) {
	p := restPose
	var m [16]float64
	for _, field := range []struct {
		name string
		from []number
		into []float64
	}{
		{"matrix", n.Matrix, m[:]},
		{"translation", n.Translation, p.translation[:]},
		{"rotation", n.Rotation, p.rotation[:]},
		{"scale", n.Scale, p.scale[:]},
	} {
		if len(field.from) != 0 && len(field.from) != len(field.into) {
			return matrix{}, fmt.Errorf("its %s has %d numbers, not %d", field.name, len(field.from), len(field.into))
		}
		for i, f := range field.from {
			field.into[i] = float64(f)
		}
	}
	if len(n.Matrix) == 0 {
		return p.matrix(), checkRotation(p.rotation)
	}
	if p != restPose {
		return matrix{}, errors.New("it has both a matrix and a translation, rotation or scale, which glTF forbids")
	}
	// A matrix that was written row by row has its translation here, where it would be lost.
	if max(math.Abs(m[3]), math.Abs(m[7]), math.Abs(m[11]), math.Abs(m[15]-1)) > 1e-4 {
		return matrix{}, fmt.Errorf("its matrix ends in the row [%v %v %v %v], not [0 0 0 1]: write it column by column", m[3], m[7], m[11], m[15])
	}
	return matrix{vector(m[0:3]), vector(m[4:7]), vector(m[8:11]), vector(m[12:15])}, nil
}
