package motion

import (
	"math/bits"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// maxCodeBits bounds a Code. A pose that needs more is cheaper as a plain record.
const maxCodeBits = 128

// Code is one pose as bits, from the low bit of the first word.
type Code struct {
	words [2]uint64
	// Bits is their number. Above maxCodeBits the code is unusable.
	Bits int32
	Style
}

// Fits reports whether the code can be sent.
func (c *Code) Fits() bool { return c.Bits <= maxCodeBits }

// put appends the low n bits of v, which has no others.
func (c *Code) put(v uint64, n int) {
	at := int(c.Bits)
	c.Bits += int32(n)
	switch {
	case !c.Fits():
	case at >= 64:
		c.words[1] |= v << (at - 64)
	default:
		c.words[0] |= v << at
		c.words[1] |= v >> (64 - at)
	}
}

// mark appends one bit, and returns it.
func (c *Code) mark(set bool) bool {
	if set {
		c.put(1, 1)
	} else {
		c.Bits++
	}
	return set
}

// smallRanks is how many ranks are sent as that many 1s and a 0.
const smallRanks = 3

// putRank appends a number that is mostly very small. A larger one is all three 1s, and then an
// exponential Golomb code of order 2.
func (c *Code) putRank(rank uint64) {
	if rank < smallRanks {
		c.put(1<<rank-1, int(rank)+1)
		return
	}
	v := rank - smallRanks + 4
	low := bits.Len64(v) - 1
	ones := smallRanks + low - 2
	c.put(1<<ones-1, ones+1)
	c.put(v&^(1<<low), low)
}

// Style is how a code is to be read. An item names it only if it differs from the last item's.
type Style struct {
	Ages
	Form Form
	// numbered is set if numbers follow the code.
	numbered bool
}

// Form is 0 for a steady code. For a steering code it holds a set bit, a level and a hinge.
type Form uint8

// Item is one entity's code, read but not yet added to its baselines.
type Item struct {
	ID components.NetID
	Style
	Numbers []Number

	// position and rotation are ranks, but position is the zigzagged steps if there is no baseline.
	position, rotation [3]uint64
	// word is the whole rotation or, in a steady code with baselines, the component left out.
	word     uint32
	turned   bool
	wordSent bool
}

// Pose returns what an item codes. It reports false for numbers that no pose can hold.
func (it *Item) Pose(b *Baselines) (pose Pose, ok bool) {
	for i, n := range &it.position {
		steps := varint.Unzigzag(n)
		if it.Newer != 0 {
			steps = b.predictAxis(i).ranked(n)
		}
		pose.Position[i] = int32(steps)
		if int64(pose.Position[i]) != steps {
			return pose, false
		}
	}
	switch {
	case it.Newer == 0:
		pose.Rotation, ok = it.word, true
	case !it.turned:
		pose.Rotation, ok = b.NewerPose.Rotation, true
	case it.Form == 0:
		pose.Rotation, ok = it.steadyRotation(b)
	default:
		pose.Rotation, ok = it.steeredRotation(b.NewerPose.Rotation)
	}
	return pose, ok
}
