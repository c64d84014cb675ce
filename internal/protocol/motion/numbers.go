package motion

import (
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// An item may also carry parts of its entity that are numbers, coded against the same baselines.
//
//	numbers = (1 rank(part − last part − 1) rank(2 − baselines) vector wide)* 0

// MaxNumbers is how many such parts an item may have. The server leaves any others in the record.
const MaxNumbers = 8

// FirstNumber is the first part after the Transform's.
const FirstNumber = 4

// Number is one part in an item.
type Number struct {
	// Part is its bit in a record's mask.
	Part uint32
	// Baselines is how many of the item's it is coded against, from the newer.
	Baselines uint8
	Vector    bool

	// residuals wrap round at 32 bits, so that any value has one.
	residuals codec.Numbers
}

// Axes returns how many numbers the part has.
func (n *Number) Axes() int {
	if n.Vector {
		return 3
	}
	return 1
}

func (n *Number) predict(ages Ages, newer, older *codec.Numbers) (p codec.Numbers) {
	if n.Baselines == 1 {
		return *newer
	}
	for i := 0; i < n.Axes() && n.Baselines == 2; i++ {
		p[i] = newer[i] + int32(int64(newer[i]-older[i])*int64(ages.Newer)/ages.gap())
	}
	return p
}

// Code returns the code of a value, which follows that of an earlier part. It always fits.
func (n *Number) Code(value codec.Numbers, lastPart uint32, ages Ages, newer, older *codec.Numbers) (c Code) {
	c.put(1, 1)
	c.putRank(uint64(n.Part - lastPart - 1))
	c.putRank(uint64(2 - n.Baselines))
	c.mark(n.Vector)
	var ranks [3]uint64
	for i, predicted := range n.predict(ages, newer, older) {
		ranks[i] = varint.Zigzag(int64(value[i] - predicted))
	}
	c.putWide(ranks[:n.Axes()], noAxis)
	return c
}

// Value returns what the number codes.
func (n *Number) Value(ages Ages, newer, older *codec.Numbers) codec.Numbers {
	value := n.predict(ages, newer, older)
	for i := range value {
		value[i] += n.residuals[i]
	}
	return value
}

func (r *Reader) readNumbers(it *Item) {
	part := uint64(FirstNumber - 1)
	for r.err == nil && r.take(1) == 1 {
		part += 1 + r.rank()
		unused := r.rank()
		n := Number{Part: uint32(part), Baselines: uint8(2 - unused), Vector: r.take(1) == 1}
		var ranks [3]uint64
		r.readWide(ranks[:n.Axes()], noAxis)
		for i, rank := range ranks {
			n.residuals[i] = int32(varint.Unzigzag(rank))
		}
		if part > MaxPart || unused > 2 || n.Baselines > it.count() || len(it.Numbers) == MaxNumbers {
			r.err = errRange
		}
		it.Numbers = append(it.Numbers, n)
	}
}

// MaxPart is the last part that an item can name, which keeps a number's code within maxCodeBits.
const MaxPart = 255

// count returns the number of baselines.
func (a Ages) count() uint8 { return min(a.Newer, 1) + min(a.Older, 1) }
