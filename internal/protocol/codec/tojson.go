package codec

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// maxJSONBytes bounds the JSON of one value, which long field names can make thousands of times
// larger than its bytes. Past it AppendJSON fails.
const maxJSONBytes = 64 << 20

// Check returns the length of the valid value at the start of b.
func (t *Type) Check(b []byte) (n int, err error) {
	w := printer{silent: true}
	rest, err := w.value(t, b)
	if err != nil {
		return 0, err
	}
	return len(b) - len(rest), nil
}

// AppendJSON appends the value at the start of b to dst as JSON. On error it returns dst at its
// original length.
func (t *Type) AppendJSON(dst, b []byte) (out, rest []byte, err error) {
	w := printer{out: dst, start: len(dst)}
	rest, err = w.value(t, b)
	if err != nil {
		return dst, nil, err
	}
	return w.out, rest, nil
}

// printer walks encoded bytes by their Type, and writes JSON unless it is silent.
type printer struct {
	out    []byte
	start  int
	silent bool
}

func (w *printer) text(s string) {
	if !w.silent {
		w.out = append(w.out, s...)
	}
}

func (w *printer) comma(i int) {
	if i > 0 {
		w.text(",")
	}
}

// name starts an object's i-th member. Field names are identifiers, so they need no escapes.
func (w *printer) name(i int, name string) {
	w.comma(i)
	w.text(`"`)
	w.text(name)
	w.text(`":`)
}

func (w *printer) quote(s string) error {
	quoted, err := json.Marshal(s)
	w.out = append(w.out, quoted...)
	return err
}

func (w *printer) value(t *Type, b []byte) ([]byte, error) {
	if len(w.out)-w.start > maxJSONBytes {
		return nil, fmt.Errorf("the value's JSON is over the limit of %d bytes", maxJSONBytes)
	}
	switch t.Kind {
	case Struct:
		return w.fields(t, b)
	case Array, Slice:
		return w.elements(t, b)
	case Map:
		return w.entries(t, b)
	case String, Bytes:
		return w.blob(t, b)
	case Vec3, Quat:
		return w.axes(t, b)
	case Float32, Float64:
		f := t.float()
		v, b, err := f.read(b)
		if err == nil && !w.silent {
			w.out = f.format(w.out, v)
		}
		return b, err
	default:
		return w.integer(t, b)
	}
}

func (w *printer) integer(t *Type, b []byte) ([]byte, error) {
	n := t.integer()
	v, b, err := n.read(b)
	switch {
	case err != nil || w.silent:
	case t.Kind == Bool:
		w.out = strconv.AppendBool(w.out, v == 1)
	case t.Kind != Owner:
		w.out = n.format(w.out, v)
	case v == varint.OwnerNobody:
		w.text(`"nobody"`)
	case v == varint.OwnerServer:
		w.text(`"server"`)
	default:
		w.out = n.format(w.out, v-1)
	}
	return b, err
}

func (w *printer) blob(t *Type, b []byte) ([]byte, error) {
	blob, b, err := t.readBlob(b)
	switch {
	case err != nil || w.silent:
		return b, err
	case t.Kind == String:
		return b, w.quote(string(blob))
	default:
		return b, w.quote(base64.StdEncoding.EncodeToString(blob))
	}
}

func (w *printer) axes(t *Type, b []byte) ([]byte, error) {
	v, b, err := t.readAxes(b)
	if err != nil || w.silent {
		return b, err
	}
	w.text("{")
	for i, axis := range t.axes() {
		w.name(i, string(axis))
		w.out = appendNumber(w.out, float64(v[i]), 32)
	}
	w.text("}")
	return b, nil
}

func (t *Type) readAxes(b []byte) (v [4]float32, rest []byte, err error) {
	switch {
	case t.Unit:
		*(*[3]float32)(v[:]), b, err = readUnit(b)
		return v, b, err
	case t.packedQuat():
		b, err = readQuat(b, &v)
		return v, b, err
	}
	f := t.float()
	for i, axis := range t.axes() {
		var wide float64
		wide, b, err = f.read(b)
		if err != nil {
			return v, nil, at("."+string(axis), err)
		}
		v[i] = float32(wide)
	}
	return v, b, nil
}

func (w *printer) fields(t *Type, b []byte) (_ []byte, err error) {
	w.text("{")
	for i, f := range t.Fields {
		w.name(i, f.Name)
		b, err = w.value(f.Type, b)
		if err != nil {
			return nil, at("."+f.Name, err)
		}
	}
	w.text("}")
	return b, nil
}

func (w *printer) elements(t *Type, b []byte) (_ []byte, err error) {
	n := t.Len
	if t.Kind == Slice {
		n, b, err = t.readLength(b, 1)
		if err != nil {
			return nil, err
		}
	}
	w.text("[")
	for i := range n {
		w.comma(i)
		b, err = w.value(t.Elem, b)
		if err != nil {
			return nil, atIndex(i, err)
		}
	}
	w.text("]")
	return b, nil
}

func (w *printer) entries(t *Type, b []byte) ([]byte, error) {
	n, b, err := t.readLength(b, 1)
	if err != nil {
		return nil, err
	}
	w.text("{")
	var key mapKey
	for i := range n {
		key, b, err = t.Key.nextKey(b, i, key)
		if err != nil {
			return nil, err
		}
		if !w.silent {
			w.comma(i)
			err = w.quote(t.Key.keyText(key))
			w.text(":")
		}
		if err == nil {
			b, err = w.value(t.Elem, b)
		}
		if err != nil {
			return nil, t.Key.atKey(key, err)
		}
	}
	w.text("}")
	return b, nil
}
