package codec

import (
	"fmt"
	"math"
	"strconv"
)

// Past these counts of steps from zero, rounding to the float's precision could move a decoded
// value to the next step. A range beyond them is refused, as is a value beyond them without a range.
const (
	maxSteps32 = 1<<23 - 1
	maxSteps64 = 1<<50 - 1
)

// float is the encoding of one floating-point number: its bits, or a count of steps from zero.
type float struct {
	wire     integer
	step     float64 // 0 when raw
	min, max float64 // at the float's own precision; infinite without a range
	bits     int
}

// grid is the part of the encoding that is safe to work out before the type is validated.
func (t *Type) grid() float {
	f := float{step: t.Step, bits: 32, min: math.Inf(-1), max: math.Inf(1)}
	if t.Kind == Float64 {
		f.bits = 64
	}
	if t.ranged() {
		f.min, f.max = f.narrow(t.Min), f.narrow(t.Max)
	}
	return f
}

// float returns the encoding of a float, or of one axis of a Vec3 or a raw Quat.
func (t *Type) float() float {
	f := t.grid()
	switch {
	case t.Step == 0:
		f.wire = wholeInteger(f.bits/8, false, false)
	case t.ranged():
		f.wire = rangedInteger(int64(f.nearest(f.min)), int64(f.nearest(f.max)), true)
	default:
		limit := int64(f.maxSteps())
		f.wire = integer{lo: uint64(-limit), span: uint64(2 * limit), size: 1, signed: true, varint: true}
	}
	return f
}

func (f *float) maxSteps() float64 {
	if f.bits == 32 {
		return maxSteps32
	}
	return maxSteps64
}

func (f *float) narrow(v float64) float64 {
	if f.bits == 32 {
		return float64(float32(v))
	}
	return v
}

func (f *float) nearest(v float64) float64 { return round(v / f.step) }

// round takes halves upwards, which any language can copy. The conversion forbids a fused
// multiply-add, whose result would depend on the processor.
func round(v float64) float64 { return math.Floor(float64(v) + 0.5) }

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func errNotFinite(v float64) error { return fmt.Errorf("%v is not a finite number", v) }

func (f *float) append(b []byte, v float64) ([]byte, error) {
	switch {
	case f.wire.ranged && v >= f.min && v <= f.max:
		return appendFixed(b, uint64(int64(f.nearest(v)))-f.wire.lo, f.wire.size), nil
	case !finite(v):
		return nil, errNotFinite(v)
	case f.step == 0 && f.bits == 32:
		return f.wire.put(b, uint64(math.Float32bits(float32(v)))), nil
	case f.step == 0:
		return f.wire.put(b, math.Float64bits(v)), nil
	}
	steps := f.nearest(v)
	if f.wire.ranged || math.Abs(steps) > f.maxSteps() {
		return nil, f.outside(v)
	}
	return f.wire.put(b, uint64(int64(steps))), nil
}

func (f *float) read(b []byte) (v float64, rest []byte, err error) {
	if w := &f.wire; w.ranged && len(b) >= w.size { // positions come this way, so it makes no calls
		if n := readFixed(b[:w.size]); n <= w.span {
			return f.value(int64(n + w.lo)), b[w.size:], nil
		}
	}
	n, rest, err := f.wire.read(b)
	switch {
	case err != nil && f.step != 0:
		return 0, nil, fmt.Errorf("in steps of %g: %w", f.step, err)
	case err != nil:
		return 0, nil, err
	case f.step != 0:
		return f.value(int64(n)), rest, nil
	case f.bits == 32:
		v = float64(math.Float32frombits(uint32(n)))
	default:
		v = math.Float64frombits(n)
	}
	if !finite(v) {
		return 0, nil, errNotFinite(v)
	}
	return v, rest, nil
}

// value keeps the outermost steps inside a range whose ends are not multiples of the step.
func (f *float) value(steps int64) float64 {
	v := f.narrow(float64(steps) * f.step)
	switch {
	case v < f.min:
		return f.min
	case v > f.max:
		return f.max
	}
	return v
}

func (f *float) outside(v float64) error {
	value := appendNumber(nil, v, f.bits)
	if f.wire.varint {
		return fmt.Errorf("%s is outside ±%s, the most that steps of %g reach: use a larger step",
			value, f.format(nil, f.value(int64(f.maxSteps()))), f.step)
	}
	return fmt.Errorf("%s is outside the range %s to %s", value, appendNumber(nil, f.min, f.bits), appendNumber(nil, f.max, f.bits))
}

// format prints a decoded value, without the noise that multiplying by the step leaves in a float64.
func (f *float) format(dst []byte, v float64) []byte {
	if f.step != 0 && f.bits == 64 {
		short, err := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
		if err == nil && short >= f.min && short <= f.max && f.nearest(short) == f.nearest(v) {
			v = short
		}
	}
	return appendNumber(dst, v, f.bits)
}

// appendNumber prints the fewest digits that read back as v, with an exponent only at the extremes.
func appendNumber(dst []byte, v float64, bits int) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, bits)
}
