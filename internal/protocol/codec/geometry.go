package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A unit vector is three int16, each an axis times unitScale.
const (
	unitSize  = 6
	unitScale = 32767
	// maxUnitLength leaves 0.1% for rounding. A longer vector is an error, so that a peer cannot
	// gain speed or reach by sending (1, 1, 1) as a direction.
	maxUnitLength = 32800
)

func appendUnit(b []byte, v [3]float32) ([]byte, error) {
	var steps [3]float64
	for i, axis := range v {
		steps[i] = round(float64(axis) * unitScale)
	}
	if !unitFits(steps) {
		return nil, errNotUnit(v)
	}
	for _, n := range steps {
		b = binary.LittleEndian.AppendUint16(b, uint16(int16(n)))
	}
	return b, nil
}

func readUnit(b []byte) (v [3]float32, rest []byte, err error) {
	if len(b) < unitSize {
		return v, nil, errShort
	}
	var steps [3]float64
	for i := range steps {
		steps[i] = float64(int16(binary.LittleEndian.Uint16(b[2*i:])))
		v[i] = float32(steps[i] / unitScale)
	}
	if !unitFits(steps) {
		return v, nil, errNotUnit(v)
	}
	return v, b[unitSize:], nil
}

// unitFits is false for NaN too.
func unitFits(steps [3]float64) bool {
	x, y, z := steps[0], steps[1], steps[2]
	return x*x+y*y+z*z <= maxUnitLength*maxUnitLength &&
		math.Abs(x) <= unitScale && math.Abs(y) <= unitScale && math.Abs(z) <= unitScale
}

func errNotUnit(v [3]float32) error {
	return fmt.Errorf("%v is not a finite vector of length at most 1: normalise it with Unit", v)
}

// A rotation is a uint32: two bits say which component is the largest and left out, and ten bits
// hold each of the others, times quatScale, plus quatReach. The largest is positive.
const (
	quatSize  = 4
	quatReach = 511
	quatScale = quatReach * math.Sqrt2
	quatNorm  = 2 * quatReach * quatReach // the squared length of a rotation, in steps
)

var errQuat = errors.New("the bytes are not a canonical rotation")

// packedQuat is a rotation in steps: its largest component's index, and the others in order.
type packedQuat struct {
	largest int
	a, b, c int32
}

// missing is the square of the component that is left out.
func (p packedQuat) missing() int32 { return quatNorm - p.a*p.a - p.b*p.b - p.c*p.c }

// clear is the usual case of canonical, small enough to inline.
func (p packedQuat) clear() bool { return p.missing() > max(p.a*p.a, p.b*p.b, p.c*p.c) }

// canonical reports whether the component left out is the first of the largest once decoded.
// Only then does encoding the decoded value give the same bytes.
func (p packedQuat) canonical() bool {
	missing, squares := p.missing(), []int32{p.a * p.a, p.b * p.b, p.c * p.c}
	return missing >= slices.Max(squares) && !slices.Contains(squares[:p.largest], missing)
}

// recanonicalise moves a rotation towards canonical when rounding made another component the largest.
func (p packedQuat) recanonicalise() packedQuat {
	steps, rival := [3]int32{p.a, p.b, p.c}, 0
	for i, n := range steps {
		if n*n > steps[rival]*steps[rival] {
			rival = i
		}
	}
	n, sign := steps[rival], int32(1)
	if n < 0 {
		sign = -1
	}
	if n*n > p.missing() {
		steps[rival] -= sign
		return packedQuat{p.largest, steps[0], steps[1], steps[2]}
	}
	// A tie with an earlier component: leave that one out instead, so quarter turns stay exact.
	copy(steps[rival:], steps[rival+1:p.largest])
	steps[p.largest-1] = n * sign
	return packedQuat{rival, steps[0] * sign, steps[1] * sign, steps[2] * sign}
}

func appendQuat(b []byte, q *[4]float32) ([]byte, error) {
	x, y, z, w := float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])
	norm := x*x + y*y + z*z + w*w // the squares are exact, so fusing cannot change the sum
	if !finite(norm) {
		return nil, fmt.Errorf("rotation %v is not finite", *q)
	}
	if norm == 0 {
		w, norm = 1, 1
	}
	largest, top, first, second, third := 0, x, y, z, w
	if y*y > top*top {
		largest, top, first = 1, y, x
	}
	if z*z > top*top {
		largest, top, first, second = 2, z, x, y
	}
	if w*w > top*top {
		largest, top, first, second, third = 3, w, x, y, z
	}
	scale := math.Copysign(quatScale/math.Sqrt(norm), top)
	p := packedQuat{largest, int32(round(first * scale)), int32(round(second * scale)), int32(round(third * scale))}
	for !p.clear() && !p.canonical() {
		p = p.recanonicalise()
	}
	word := uint32(p.largest) | uint32(p.a+quatReach)<<2 | uint32(p.b+quatReach)<<12 | uint32(p.c+quatReach)<<22
	return binary.LittleEndian.AppendUint32(b, word), nil
}

// readQuat only checks the bytes when q is nil.
func readQuat(b []byte, q *[4]float32) (rest []byte, err error) {
	if len(b) < quatSize {
		return nil, errShort
	}
	word := binary.LittleEndian.Uint32(b)
	p := packedQuat{int(word & 3), int32(word>>2&1023) - quatReach, int32(word>>12&1023) - quatReach, int32(word>>22) - quatReach}
	if !p.clear() && !p.canonical() {
		return nil, errQuat
	}
	if q == nil {
		return b[quatSize:], nil
	}
	const step = 1 / quatScale
	top := float32(math.Sqrt(float64(p.missing())) * step)
	first, second, third := float32(float64(p.a)*step), float32(float64(p.b)*step), float32(float64(p.c)*step)
	switch p.largest {
	case 0:
		*q = [4]float32{top, first, second, third}
	case 1:
		*q = [4]float32{first, top, second, third}
	case 2:
		*q = [4]float32{first, second, top, third}
	default:
		*q = [4]float32{first, second, third, top}
	}
	return b[quatSize:], nil
}
