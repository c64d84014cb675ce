// Package motion codes a quantised Transform as its residual from a prediction, which both sides
// make from one or two earlier Transforms that the client has acknowledged. It loses nothing.
// docs/protocol.md specifies the bits.
package motion

import (
	"math"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// MaxAge is how many ticks before its frame a baseline may lie.
const MaxAge = 23

// Pose is a Transform in the steps of the wire.
type Pose struct {
	Position [3]int32
	// Rotation is the packed word of a quat.
	Rotation uint32
}

// Ages names the baselines by how many ticks before the frame they lie. Newer is 0 for none, and
// Older is 0 or greater than Newer.
type Ages struct{ Newer, Older uint8 }

// Baselines is the poses that Ages names.
type Baselines struct {
	Ages
	NewerPose, OlderPose Pose
}

// guess is the whole number nearest to a prediction, and on which side of it the prediction lies.
type guess struct {
	value int64
	below bool
}

func nearest(prediction float64) guess {
	rounded := math.Floor(prediction + 0.5)
	return guess{int64(rounded), prediction < rounded}
}

// rank numbers the values by their distance from the prediction.
func (g guess) rank(value int64) uint64 {
	off := value - g.value
	if g.below {
		off = -off
	}
	return varint.Zigzag(-off)
}

// ranked undoes rank.
func (g guess) ranked(rank uint64) int64 {
	if g.below {
		return g.value + varint.Unzigzag(rank)
	}
	return g.value - varint.Unzigzag(rank)
}

// gap returns the ticks between the baselines, and 1 if there is only one.
func (a Ages) gap() int64 { return max(int64(a.Older)-int64(a.Newer), 1) }

// extrapolate continues the line through two values to the frame's tick, and returns that times the gap.
func (a Ages) extrapolate(newer, older int32) int64 {
	if a.Older == 0 {
		return int64(newer)
	}
	return int64(newer)*int64(a.Older) - int64(older)*int64(a.Newer)
}

func (b *Baselines) predictAxis(i int) guess {
	if n := b.NewerPose.Position[i]; b.Older == 0 || n == b.OlderPose.Position[i] {
		return guess{value: int64(n)}
	}
	line := b.extrapolate(b.NewerPose.Position[i], b.OlderPose.Position[i])
	if b.gap() == 1 {
		return guess{value: line}
	}
	return nearest(float64(line) / float64(b.gap()))
}

const (
	quatReach = 511
	quatNorm  = 2 * quatReach * quatReach
)

// quat is the four components of a rotation, in steps.
type quat [4]int32

func unpack(word uint32) quat {
	a, b, c := int32(word>>2&1023)-quatReach, int32(word>>12&1023)-quatReach, int32(word>>22)-quatReach
	top := int32(math.Sqrt(float64(max(quatNorm-a*a-b*b-c*c, 0))) + 0.5)
	switch word & 3 {
	case 0:
		return quat{top, a, b, c}
	case 1:
		return quat{a, top, b, c}
	case 2:
		return quat{a, b, top, c}
	default:
		return quat{a, b, c, top}
	}
}

// direction is a rotation at any length.
type direction [4]int64

// predictRotation returns the expected rotation, and which of its components is the first of the largest.
func (b *Baselines) predictRotation() (d direction, largest uint32) {
	newer, older := unpack(b.NewerPose.Rotation), unpack(b.OlderPose.Rotation)
	// A rotation and its negative are the same, so the older is taken on the newer's side.
	if newer[0]*older[0]+newer[1]*older[1]+newer[2]*older[2]+newer[3]*older[3] < 0 {
		older = quat{-older[0], -older[1], -older[2], -older[3]}
	}
	for i := range d {
		d[i] = b.extrapolate(newer[i], older[i])
		if d[i]*d[i] > d[largest]*d[largest] {
			largest = uint32(i)
		}
	}
	return d, largest
}

// fields predicts the three numbers of a packed word that leaves this component out. Bringing the
// line back to length 1 is what makes it follow a steady spin.
func (d *direction) fields(largest uint32) (fields [3]guess) {
	scale, n := math.Sqrt(quatNorm/float64(max(d[0]*d[0]+d[1]*d[1]+d[2]*d[2]+d[3]*d[3], 1))), 0
	if d[largest] < 0 {
		scale = -scale
	}
	for i := range d {
		if uint32(i) != largest {
			// The conversion forbids a fused multiply-add, whose result would depend on the processor.
			fields[n], n = nearest(float64(float64(d[i])*scale)+quatReach), n+1
		}
	}
	return fields
}
