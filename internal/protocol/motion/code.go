package motion

import (
	"math/bits"

	"github.com/tickwire/tickwire/components"
)

// maxCodeBits bounds a Code. A pose that needs more is cheaper as a plain record.
const maxCodeBits = 128

// absoluteBits is how many low bits of a position with no baseline are sent as they are.
const absoluteBits = 12

// Code is one pose as bits, from the low bit of the first word.
type Code struct {
	words [2]uint64
	// Bits is their number. Above maxCodeBits the code is unusable.
	Bits int32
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

// Encode returns a pose's code against some baselines.
func Encode(pose Pose, b *Baselines) (c Code) {
	if b.Newer == 0 {
		for _, n := range pose.Position {
			c.putRank(zigzag(int64(n >> absoluteBits)))
			c.put(uint64(n&(1<<absoluteBits-1)), absoluteBits)
		}
		c.put(uint64(pose.Rotation), 32)
		return c
	}
	for i, n := range pose.Position {
		c.putRank(b.predictAxis(i).rank(int64(n)))
	}
	if pose.Rotation == b.NewerPose.Rotation {
		c.put(0b10, 2)
		return c
	}
	expected, expectedLargest := b.predictRotation()
	largest := pose.Rotation & 3
	if largest == expectedLargest {
		c.put(1, 1)
	} else {
		c.put(uint64(largest)<<2, 4)
	}
	for i, g := range expected.fields(largest) {
		c.putRank(g.rank(int64(pose.Rotation >> (2 + 10*i) & 1023)))
	}
	return c
}

// Item is one entity's code, read but not yet added to its baselines.
type Item struct {
	ID components.NetID
	Ages

	// position and rotation are ranks, but position is the zigzagged steps if there is no baseline.
	position, rotation [3]uint64
	// word is the whole rotation if there is no baseline, and otherwise the component left out if named.
	word     uint32
	turned   bool
	wordSent bool
}

// Pose returns what an item codes. It reports false for numbers that no pose can hold.
func (it *Item) Pose(b *Baselines) (pose Pose, ok bool) {
	for i, n := range it.position {
		steps := unzigzag(n)
		if it.Newer != 0 {
			steps = b.predictAxis(i).ranked(n)
		}
		pose.Position[i] = int32(steps)
		if int64(pose.Position[i]) != steps {
			return pose, false
		}
	}
	if it.Newer == 0 {
		pose.Rotation = it.word
		return pose, true
	}
	if !it.turned {
		pose.Rotation = b.NewerPose.Rotation
		return pose, true
	}
	expected, largest := b.predictRotation()
	if it.wordSent {
		largest = it.word
	}
	pose.Rotation = largest
	for i, g := range expected.fields(largest) {
		field := g.ranked(it.rotation[i])
		if field < 0 || field > 1023 {
			return pose, false
		}
		pose.Rotation |= uint32(field) << (2 + 10*i)
	}
	return pose, true
}
