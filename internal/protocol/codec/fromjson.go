package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// FromJSON appends the encoding of one JSON value to dst. A struct, Vec3 or Quat is an object with
// every field, or an array of them in order. On error it returns dst at its original length.
func (t *Type) FromJSON(dst, text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return dst, errors.New("invalid JSON: it is not UTF-8")
	}
	r := parser{json.NewDecoder(bytes.NewReader(text))}
	r.tokens.UseNumber()
	out, err := r.value(t, dst)
	if err != nil {
		return dst, err
	}
	if _, err := r.tokens.Token(); !errors.Is(err, io.EOF) {
		return dst, errors.New("invalid JSON: more follows the value")
	}
	return out, nil
}

// parser reads tokens as a Type directs, so it nests no deeper than the Type and sees repeated keys.
type parser struct{ tokens *json.Decoder }

func (r parser) next() (json.Token, error) {
	token, err := r.tokens.Token()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("invalid JSON: %w", err)
	}
	return token, nil
}

func (r parser) value(t *Type, b []byte) ([]byte, error) {
	token, err := r.next()
	if err != nil {
		return nil, err
	}
	switch t.Kind {
	case Struct:
		return r.fields(t, b, token)
	case Vec3, Quat:
		return r.axes(t, b, token)
	case Array, Slice:
		return r.elements(t, b, token)
	case Map:
		return r.entries(t, b, token)
	default:
		return t.appendToken(b, token)
	}
}

// each calls f for every item of the array or object just opened, and reads its end.
func (r parser) each(open json.Token, f func(i int, name string) error) (n int, err error) {
	for ; r.tokens.More(); n++ {
		var name string
		if open == json.Delim('{') {
			token, err := r.next()
			if err != nil {
				return 0, err
			}
			name, _ = token.(string)
		}
		if err := f(n, name); err != nil {
			return 0, err
		}
	}
	_, err = r.next()
	return n, err
}

// members calls read once for each name, in the order that the JSON gives them.
func (r parser) members(open json.Token, names []string, read func(i int) error) error {
	list := func() string { return "(" + strings.Join(names, ", ") + ")" }
	positional := open == json.Delim('[')
	if !positional && open != json.Delim('{') {
		return unexpected(open, "an object or array of "+list())
	}
	seen := make([]bool, len(names))
	n, err := r.each(open, func(i int, name string) error {
		if !positional {
			i = slices.Index(names, name)
		}
		switch {
		case i < 0:
			return fmt.Errorf("unknown field %.40q: expected %s", name, list())
		case i >= len(names):
			return fmt.Errorf("expected %d values %s, got more", len(names), list())
		case seen[i]:
			return fmt.Errorf("field %s is given twice", name)
		}
		seen[i] = true
		if err := read(i); err != nil {
			return at("."+names[i], err)
		}
		return nil
	})
	switch {
	case err != nil || n == len(names):
		return err
	case positional:
		return fmt.Errorf("expected %d values %s, got %d", len(names), list(), n)
	default:
		return fmt.Errorf("missing field %s: expected %s", names[slices.Index(seen, false)], list())
	}
}

func (r parser) fields(t *Type, b []byte, open json.Token) ([]byte, error) {
	names, parts := make([]string, len(t.Fields)), make([][]byte, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	err := r.members(open, names, func(i int) (err error) {
		parts[i], err = r.value(t.Fields[i].Type, nil)
		return err
	})
	return append(b, bytes.Join(parts, nil)...), err
}

func (r parser) axes(t *Type, b []byte, open json.Token) ([]byte, error) {
	var v [4]float32
	names := strings.Split(t.axes(), "")
	err := r.members(open, names, func(i int) error {
		token, err := r.next()
		if err != nil {
			return err
		}
		wide, err := parseFloat(token, 32)
		v[i] = float32(wide)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case t.Unit:
		return appendUnit(b, [3]float32(v[:]))
	case t.packedQuat():
		return appendQuat(b, &v)
	}
	f := t.float()
	for i, name := range names {
		b, err = f.append(b, float64(v[i]))
		if err != nil {
			return nil, at("."+name, err)
		}
	}
	return b, nil
}

func (r parser) elements(t *Type, b []byte, open json.Token) ([]byte, error) {
	if open != json.Delim('[') {
		return nil, unexpected(open, "an array")
	}
	var body []byte
	n, err := r.each(open, func(i int, _ string) (err error) {
		body, err = r.value(t.Elem, body)
		if err != nil {
			return atIndex(i, err)
		}
		return nil
	})
	switch {
	case err != nil:
	case t.Kind == Slice:
		b, err = t.appendLength(b, n)
	case n != t.Len:
		err = fmt.Errorf("expected %d elements, got %d", t.Len, n)
	}
	return append(b, body...), err
}

func (r parser) entries(t *Type, b []byte, open json.Token) ([]byte, error) {
	if open != json.Delim('{') {
		return nil, unexpected(open, "an object")
	}
	var entries []mapEntry
	_, err := r.each(open, func(_ int, name string) (err error) {
		var e mapEntry
		e.bytes, err = t.Key.appendToken(nil, name)
		if err == nil {
			e.key, _, err = t.Key.readKey(e.bytes)
		}
		if err != nil {
			return at("[key]", err)
		}
		e.bytes, err = r.value(t.Elem, e.bytes)
		if err != nil {
			return t.Key.atKey(e.key, err)
		}
		entries = append(entries, e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.appendEntries(b, entries)
}
