package motion

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// The Motion section is a count of items, and then their bits from the low bit of each byte.
//
//	item = 0 code                                 the next NetID, and the same ages
//	     | 1 rank(zigzag(id − last)) 0 code   the same ages
//	     | 1 rank(zigzag(id − last)) 1 newer:5 older:5 code

const (
	ageBits = 5
	// maxOnes starts the longest rank.
	maxOnes = 35
)

// MaxItemHead is the most bytes that an item and the count cost beyond the item's code.
const MaxItemHead = 11 + 2

// Writer builds a Motion section.
type Writer struct {
	bytes []byte
	// pending has the bits that do not fill four bytes yet.
	pending     uint64
	pendingBits int
	count       int
	last        components.NetID
	ages        Ages
}

// Reset starts a new section in the same storage.
func (w *Writer) Reset() { *w = Writer{bytes: w.bytes[:0]} }

// Len returns the size of the items so far.
func (w *Writer) Len() int { return len(w.bytes) + (w.pendingBits+7)/8 }

// Add appends an entity's code, which must fit.
func (w *Writer) Add(id components.NetID, ages Ages, code *Code) {
	if id == w.last+1 && ages == w.ages {
		w.put(0, 1)
	} else {
		var head Code
		head.put(1, 1)
		head.putRank(zigzag(int64(id) - int64(w.last)))
		if ages == w.ages {
			head.put(0, 1)
		} else {
			head.put(1|uint64(ages.Newer)<<1|uint64(ages.Older)<<(1+ageBits), 1+2*ageBits)
		}
		w.putCode(&head)
	}
	w.putCode(code)
	w.count, w.last, w.ages = w.count+1, id, ages
}

func (w *Writer) putCode(c *Code) {
	for at := 0; at < int(c.Bits); at += 32 {
		w.put(uint64(uint32(c.words[at/64]>>(at%64))), min(32, int(c.Bits)-at))
	}
}

// put appends at most 32 bits.
func (w *Writer) put(v uint64, n int) {
	w.pending, w.pendingBits = w.pending|v<<w.pendingBits, w.pendingBits+n
	if w.pendingBits >= 32 {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(w.pending))
		w.pending, w.pendingBits = w.pending>>32, w.pendingBits-32
	}
}

// AppendTo appends the section, which is empty if it has no item.
func (w *Writer) AppendTo(b []byte) []byte {
	if w.count == 0 {
		return b
	}
	b = append(binary.AppendUvarint(b, uint64(w.count)), w.bytes...)
	for at := 0; at < w.pendingBits; at += 8 {
		b = append(b, byte(w.pending>>at))
	}
	return b
}

var (
	errShort = errors.New("it ends in the middle of an item")
	errRange = errors.New("a number or an age is out of range")
)

// Reader walks a Motion section.
type Reader struct {
	bits []byte
	// at counts the bits that have been read. Tail is the last bytes, from the bit tailAt.
	at, tailAt uint
	tail       uint64
	left       uint32
	last       components.NetID
	ages       Ages
	err        error
}

// Read starts reading a Motion section.
func Read(section []byte) Reader {
	if len(section) == 0 {
		return Reader{}
	}
	head := varint.Reader{Rest: section}
	left := head.Uint32()
	var tail [8]byte
	from := max(len(head.Rest)-len(tail), 0)
	copy(tail[:], head.Rest[from:])
	return Reader{bits: head.Rest, tailAt: 8 * uint(from), tail: binary.LittleEndian.Uint64(tail[:]), left: left, err: head.Err()}
}

// Err returns why Next stopped early, or nil.
func (r *Reader) Err() error { return r.err }

// Next reads the next item, and returns false at the end or on an error.
func (r *Reader) Next(it *Item) bool {
	if r.left == 0 || r.err != nil {
		return false
	}
	r.left--
	id := int64(r.last) + 1
	if r.take(1) == 1 {
		id = int64(r.last) + unzigzag(r.rank())
		if r.take(1) == 1 {
			r.ages = Ages{uint8(r.take(ageBits)), uint8(r.take(ageBits))}
		}
	}
	r.last = components.NetID(id)
	if a := r.ages; int64(r.last) != id || max(a.Newer, a.Older) > MaxAge || a.Older != 0 && (a.Newer == 0 || a.Older <= a.Newer) {
		r.err = cmp.Or(r.err, errRange)
	}
	*it = Item{ID: r.last, Ages: r.ages}
	r.readCode(it)
	if r.at > 8*uint(len(r.bits)) {
		r.err = errShort
	}
	return r.err == nil
}

func (r *Reader) readCode(it *Item) {
	for i := range it.position {
		it.position[i] = r.rank()
		if it.Newer == 0 {
			it.position[i] = zigzag(unzigzag(it.position[i])<<absoluteBits | int64(r.take(absoluteBits)))
		}
	}
	if it.Newer == 0 {
		it.word = uint32(r.take(32))
		return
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

// peek returns the next bits, at least 57 of them. Past the end they are 0.
func (r *Reader) peek() uint64 {
	at := r.at / 8
	if at+8 <= uint(len(r.bits)) {
		return binary.LittleEndian.Uint64(r.bits[at:]) >> (r.at % 8)
	}
	return r.tail >> (r.at - r.tailAt)
}

// take returns the next n bits, of at most 57.
func (r *Reader) take(n uint) uint64 {
	v := r.peek() & (1<<n - 1)
	r.at += n
	return v
}

func (r *Reader) rank() uint64 {
	ones := uint(bits.TrailingZeros64(^r.peek()))
	r.at += ones + 1
	switch {
	case ones < smallRanks:
		return uint64(ones)
	case ones > maxOnes:
		r.err = errRange
		return 0
	default:
		return (1<<(ones-1) | r.take(ones-1)) - 1
	}
}
