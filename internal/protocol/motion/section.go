package motion

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// The Motion section is the bits of its items, from the low bit of each byte. Zeros fill the last byte:
// an item that could hide there has a set bit.
//
//	item  = 0 code [numbers]                              the next NetID, and the same style
//	      | 1 rank(zigzag(id − last − 1)) (0 | 1 ages form) code [numbers]
//	ages  = 0 | 1 newer:5 rank(gap)
//	form  = 0 | 1 numbered steering [level:2 hinge:2]
//
// A style that changes neither its ages nor its form goes back to the one before the last change.

const (
	ageBits = 5
	// maxOnes starts the longest rank.
	maxOnes = 35
)

// firstStyle is that of a player on the ground, whose level and hinge are Y.
var firstStyle = Style{Form: 1 | 1<<1 | 1<<3}

// MaxItemHead is the most bytes that an item costs beyond the item's codes.
const MaxItemHead = 13

// Writer builds a Motion section, from its first Reset.
type Writer struct {
	bytes []byte
	// pending has the bits that do not fill four bytes yet.
	pending     uint64
	pendingBits int
	last        components.NetID
	// earlier is the style before the last change of style.
	style, earlier Style
}

// Reset starts a new section in the same storage.
func (w *Writer) Reset() { *w = Writer{bytes: w.bytes[:0], style: firstStyle} }

// Len returns the size of the items so far.
func (w *Writer) Len() int { return len(w.bytes) + (w.pendingBits+7)/8 }

// Add appends an entity's code, which must fit, and those of its numbers.
func (w *Writer) Add(id components.NetID, code *Code, numbers []Code) {
	style := code.Style
	style.numbered = len(numbers) > 0
	usual := id == w.last+1 && style == w.style
	if usual && code.Bits < 32 && !style.numbered {
		w.put(code.words[0]<<1, int(code.Bits)+1)
		w.last = id
		return
	}
	if usual {
		w.put(0, 1)
	} else {
		var head Code
		head.put(1, 1)
		head.putRank(varint.Zigzag(int64(id) - int64(w.last) - 1))
		if head.mark(style != w.style) {
			head.putStyle(style, w.style, w.earlier)
			w.earlier = w.style
		}
		w.putCode(&head)
	}
	w.putCode(code)
	for i := range numbers {
		w.putCode(&numbers[i])
	}
	if style.numbered {
		w.put(0, 1)
	}
	w.last, w.style = id, style
}

func (c *Code) putStyle(s, last, earlier Style) {
	if s == earlier {
		c.put(0, 2)
		return
	}
	if c.mark(s.Ages != last.Ages) {
		c.put(uint64(s.Newer), ageBits)
		c.putRank(uint64(max(s.Older, s.Newer) - s.Newer))
	}
	if c.mark(s.Form != last.Form || s.numbered != last.numbered) {
		c.mark(s.numbered)
		c.put(uint64(s.Form), 1+int(s.Form&1)*(formBits-1))
	}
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
	b = append(b, w.bytes...)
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
	at, tailAt     uint
	tail           uint64
	last           components.NetID
	style, earlier Style
	err            error
}

// Read starts reading a Motion section.
func Read(section []byte) Reader {
	var tail [8]byte
	from := max(len(section)-len(tail), 0)
	copy(tail[:], section[from:])
	return Reader{style: firstStyle, bits: section, tailAt: 8 * uint(from), tail: binary.LittleEndian.Uint64(tail[:])}
}

// Err returns why Next stopped early, or nil.
func (r *Reader) Err() error { return r.err }

// Next reads the next item, and returns false at the end or on an error.
func (r *Reader) Next(it *Item) bool {
	if r.err != nil || r.at+8 > 8*uint(len(r.bits)) && r.peek() == 0 {
		return false
	}
	id := int64(r.last) + 1
	if r.take(1) == 1 {
		id += varint.Unzigzag(r.rank())
		if r.take(1) == 1 {
			r.readStyle()
		}
	}
	r.last = components.NetID(id)
	if int64(r.last) != id {
		r.err = errRange
	}
	// Copying a whole Item here would take a third of the time.
	it.ID, it.Style, it.Numbers, it.turned, it.wordSent = r.last, r.style, it.Numbers[:0], false, false
	switch {
	case it.Newer == 0:
		r.readAbsolute(it)
	case it.Form == 0:
		r.readSteady(it)
	default:
		r.readSteering(it)
	}
	if it.numbered {
		r.readNumbers(it)
	}
	if r.at > 8*uint(len(r.bits)) {
		r.err = errShort
	}
	return r.err == nil
}

func (r *Reader) readStyle() {
	r.earlier, r.style = r.style, r.earlier
	if r.peek()&0b11 == 0 {
		r.at += 2
		return
	}
	r.style = r.earlier
	if r.take(1) == 1 {
		newer, gap := r.take(ageBits), r.rank()
		r.style.Ages = Ages{Newer: uint8(newer)}
		if gap != 0 {
			r.style.Older = uint8(newer + gap)
		}
		if newer+gap > MaxAge || newer == 0 && gap != 0 {
			r.err = errRange
		}
	}
	if r.take(1) == 1 {
		r.style.numbered = r.take(1) == 1
		steering := r.take(1)
		r.style.Form = Form(steering | r.take(uint(steering)*(formBits-1))<<1)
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
