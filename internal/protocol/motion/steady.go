package motion

import "github.com/tickwire/tickwire/internal/protocol/varint"

// absoluteBits is how many low bits of a position with no baseline are sent as they are.
const absoluteBits = 12

// Absolute returns the code of a pose that has no baseline.
func Absolute(pose Pose) (c Code) {
	for _, n := range pose.Position {
		c.putRank(varint.Zigzag(int64(n >> absoluteBits)))
		c.put(uint64(n&(1<<absoluteBits-1)), absoluteBits)
	}
	c.put(uint64(pose.Rotation), 32)
	return c
}

func (r *Reader) readAbsolute(it *Item) {
	for i := range it.position {
		high := varint.Unzigzag(r.rank())
		it.position[i] = varint.Zigzag(high<<absoluteBits | int64(r.take(absoluteBits)))
	}
	it.word = uint32(r.take(32))
}

// Steady returns a code that suits what flies and spins evenly, where most residuals are only rounding.
func Steady(pose Pose, b *Baselines) Code {
	c := Code{Style: Style{Ages: b.Ages}}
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
		c.putRank(g.rank(field(pose.Rotation, i)))
	}
	return c
}

func (r *Reader) readSteady(it *Item) {
	for i := range it.position {
		it.position[i] = r.rank()
	}
	if expected := r.take(1) == 1; !expected {
		if same := r.take(1) == 1; same {
			return
		}
		it.word, it.wordSent = uint32(r.take(2)), true
	}
	it.turned = true
	for i := range it.rotation {
		it.rotation[i] = r.rank()
	}
}

func (it *Item) steadyRotation(b *Baselines) (word uint32, ok bool) {
	expected, largest := b.predictRotation()
	if it.wordSent {
		largest = it.word
	}
	g := expected.fields(largest)
	return pack(largest, g[0].ranked(it.rotation[0]), g[1].ranked(it.rotation[1]), g[2].ranked(it.rotation[2]))
}
