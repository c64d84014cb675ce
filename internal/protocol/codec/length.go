package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// The default maxima bound what one value from a peer can make us allocate. A longer value is an
// error on both sides; the tag len=N moves the limit.
const (
	defaultStringLen = 1024
	defaultCount     = 1024
	defaultBytesLen  = 65536
)

var (
	errUTF8     = errors.New("the string is not valid UTF-8: use []byte for binary data")
	errKeyOrder = errors.New("map keys are repeated or out of order")
)

func (t *Type) tooLong(n uint64) error {
	return fmt.Errorf(`length %d is over the limit of %d (the tag net:"len=N" sets it)`, n, t.Len)
}

func (t *Type) appendLength(b []byte, n int) ([]byte, error) {
	if n > t.Len {
		return nil, t.tooLong(uint64(n))
	}
	return binary.AppendUvarint(b, uint64(n)), nil
}

// readLength reads a count of elements that take at least elemSize bytes each.
func (t *Type) readLength(b []byte, elemSize int) (n int, rest []byte, err error) {
	claimed, rest, err := readUvarint(b)
	switch {
	case err != nil:
		return 0, nil, err
	case claimed > uint64(t.Len):
		return 0, nil, t.tooLong(claimed)
	case claimed*uint64(elemSize) > uint64(len(rest)):
		return 0, nil, fmt.Errorf("length %d with %d bytes left: %w", claimed, len(rest), errShort)
	}
	return int(claimed), rest, nil
}

// appendBlob appends the content of a String or Bytes.
func (t *Type) appendBlob(b, blob []byte) ([]byte, error) {
	b, err := t.appendLength(b, len(blob))
	if err != nil {
		return nil, err
	}
	if t.Kind == String && !utf8.Valid(blob) {
		return nil, errUTF8
	}
	return append(b, blob...), nil
}

// readBlob returns the content of a String or Bytes, as a part of b.
func (t *Type) readBlob(b []byte) (blob, rest []byte, err error) {
	n, b, err := t.readLength(b, 1)
	if err != nil {
		return nil, nil, err
	}
	if t.Kind == String && !utf8.Valid(b[:n]) {
		return nil, nil, errUTF8
	}
	return b[:n], b[n:], nil
}

// mapKey is a key in a form that sorts: a string's bytes, or an integer's distance from its least.
type mapKey struct {
	text []byte
	rank uint64
}

func (k mapKey) compare(other mapKey) int {
	return cmp.Or(cmp.Compare(k.rank, other.rank), bytes.Compare(k.text, other.text))
}

func (t *Type) readKey(b []byte) (key mapKey, rest []byte, err error) {
	if t.Kind == String {
		key.text, rest, err = t.readBlob(b)
		return key, rest, err
	}
	n := t.integer()
	v, rest, err := n.read(b)
	return mapKey{rank: v - n.lo}, rest, err
}

// nextKey reads the key of a map's i-th entry, which must follow the one before it.
func (t *Type) nextKey(b []byte, i int, last mapKey) (key mapKey, rest []byte, err error) {
	key, rest, err = t.readKey(b)
	if err == nil && i > 0 && key.compare(last) <= 0 {
		err = errKeyOrder
	}
	if err != nil {
		return key, nil, at("[key]", err)
	}
	return key, rest, nil
}

func (t *Type) keyText(key mapKey) string {
	if t.Kind == String {
		return string(key.text)
	}
	n := t.integer()
	return string(n.format(nil, key.rank+n.lo))
}

func (t *Type) atKey(key mapKey, err error) error {
	if t.Kind == String {
		return at(fmt.Sprintf("[%.40q]", t.keyText(key)), err)
	}
	return at("["+t.keyText(key)+"]", err)
}

// mapEntry is an encoded key and value, or the reason why they have no encoding.
type mapEntry struct {
	key   mapKey
	bytes []byte
	err   error
}

// appendEntries appends a map in key order. The error reported is the first in that order too.
func (t *Type) appendEntries(b []byte, entries []mapEntry) ([]byte, error) {
	b, err := t.appendLength(b, len(entries))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(x, y mapEntry) int { return x.key.compare(y.key) })
	for i, e := range entries {
		if i > 0 && e.key.compare(entries[i-1].key) == 0 {
			e.err = errors.New("the key is given twice")
		}
		if e.err != nil {
			return nil, t.Key.atKey(e.key, e.err)
		}
		b = append(b, e.bytes...)
	}
	return b, nil
}
