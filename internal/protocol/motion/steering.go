package motion

import (
	"math/bits"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// A steering code suits what keeps changing course, such as a player. Its residuals are of any
// size, so it states their width. It leaves out the level axis, along which the prediction is
// right, and gives a rotation about a hinge axis as one angle.
const (
	formBits  = 5
	classBits = 3
	lastClass = 1<<classBits - 1
	// noAxis is the level or the hinge of a code that has none.
	noAxis = 3

	// A class stands for the width of its number plus one of these.
	rankWidth, fieldWidth, angleWidth = 2, 2, 4
	// widthBits holds the width of ranks beyond the classes, less the least of those.
	widthBits = 5
)

// axisOrder puts first the axes that games keep level, so that neighbouring items share a style.
var axisOrder = [...]int{1, 2, 0}

func (f Form) level() int { return int(f >> 1 & 3) }

func (f Form) hinge() int { return int(f >> 3 & 3) }

// Steering returns a steering code. It needs a baseline.
func Steering(pose Pose, b *Baselines) Code {
	var ranks [3]uint64
	for i, n := range pose.Position {
		ranks[i] = b.predictAxis(i).rank(int64(n))
	}
	level, hinge, turn := noAxis, noAxis, int64(0)
	for _, axis := range axisOrder {
		if level == noAxis && ranks[axis] == 0 && pose.Position[axis] == b.NewerPose.Position[axis] {
			level = axis
		}
		if hinge != noAxis {
			continue
		}
		from, was := angleOf(b.NewerPose.Rotation, axis)
		to, is := angleOf(pose.Rotation, axis)
		if was && is {
			hinge, turn = axis, (to-from+fullTurn*3/2)%fullTurn-fullTurn/2
		}
	}
	c := Code{Style: Style{Ages: b.Ages, Form: Form(1 | level<<1 | hinge<<3)}}
	c.putWide(ranks[:], level)
	switch {
	case pose.Rotation == b.NewerPose.Rotation:
		c.put(0, classBits)
	case hinge != noAxis:
		c.putTurn(varint.Zigzag(turn))
	default:
		c.putFields(pose.Rotation, b.NewerPose.Rotation)
	}
	return c
}

// putWide appends some ranks in one width, but for that of the level axis.
func (c *Code) putWide(ranks []uint64, level int) {
	width := rankWidth
	for _, rank := range ranks {
		width = max(width, bits.Len64(rank))
	}
	c.put(uint64(min(width-rankWidth, lastClass)), classBits)
	if beyond := width - rankWidth - lastClass; beyond >= 0 {
		c.put(uint64(beyond), widthBits)
	}
	for i, rank := range ranks {
		if i != level {
			c.put(rank, width)
		}
	}
}

// putTurn leaves out the top bit of a turn that is above the first class, since it is always set.
func (c *Code) putTurn(turn uint64) {
	class := max(bits.Len64(turn)-angleWidth, 1)
	width := turnWidth(class)
	c.put(uint64(class)|turn&(1<<width-1)<<classBits, classBits+width)
}

func turnWidth(class int) int { return angleWidth + max(class-1, 1) }

func (c *Code) putFields(word, from uint32) {
	var changes [3]uint64
	for i := range changes {
		changes[i] = varint.Zigzag(field(word, i) - field(from, i))
	}
	class := max(bits.Len64(changes[0]|changes[1]|changes[2])-fieldWidth, 1)
	if word&3 != from&3 || class >= lastClass {
		c.put(lastClass|uint64(word)<<classBits, classBits+32)
		return
	}
	c.put(uint64(class), classBits)
	for _, change := range changes {
		c.put(change, class+fieldWidth)
	}
}

func (r *Reader) readWide(ranks []uint64, level int) {
	width := uint(r.take(classBits)) + rankWidth
	if width == lastClass+rankWidth {
		width += uint(r.take(widthBits))
	}
	for i := range ranks {
		ranks[i] = 0
		if i != level {
			ranks[i] = r.take(width)
		}
	}
}

func (r *Reader) readSteering(it *Item) {
	r.readWide(it.position[:], it.Form.level())
	class := int(r.take(classBits))
	it.turned = class != 0
	switch {
	case !it.turned:
	case it.Form.hinge() != noAxis:
		width := uint(turnWidth(class))
		it.rotation[0] = r.take(width) | uint64(min(class-1, 1))<<width
	case class == lastClass:
		it.word, it.wordSent = uint32(r.take(32)), true
	default:
		for i := range it.rotation {
			it.rotation[i] = r.take(uint(class + fieldWidth))
		}
	}
}

func (it *Item) steeredRotation(from uint32) (word uint32, ok bool) {
	if hinge := it.Form.hinge(); hinge != noAxis {
		angle, ok := angleOf(from, hinge)
		return wordOf((angle+varint.Unzigzag(it.rotation[0])+fullTurn)%fullTurn, hinge), ok
	}
	if it.wordSent {
		return it.word, true
	}
	changed := func(i int) int64 { return field(from, i) + varint.Unzigzag(it.rotation[i]) }
	return pack(from&3, changed(0), changed(1), changed(2))
}
