package codec

// Numbers is a scalar or a vector as the whole numbers of its encoding: integers, counts of steps,
// or the bits of floats. A scalar has only the first.
type Numbers [3]int32

// Axes returns how many numbers a value has: 1 for a scalar, 3 for a vector, and 0 for any other type.
func (t *Type) Axes() int {
	switch {
	case t.Kind == Vec3 && !t.Unit:
		return 3
	case t.Kind == Float32, t.Kind == Float64 && t.Step != 0, t.Kind == Tick, t.Kind.width() > 0:
		return 1
	default:
		return 0
	}
}

// axis returns the encoding of each number of a type that has some.
func (t *Type) axis() integer {
	if t.Kind == Vec3 || t.Kind == Float32 || t.Kind == Float64 {
		return t.float().wire
	}
	return t.integer()
}

func (n *integer) widen(v int32) uint64 {
	if n.signed {
		return uint64(int64(v))
	}
	return uint64(uint32(v))
}

// ReadNumbers returns the numbers in a valid encoding. It reports false if one needs over 32 bits.
func (c *Codec) ReadNumbers(b []byte) (numbers Numbers, ok bool) {
	for i := range c.typ.Axes() {
		var v uint64
		v, b, _ = c.axis.read(b)
		numbers[i] = int32(v)
		if c.axis.widen(numbers[i]) != v {
			return numbers, false
		}
	}
	return numbers, true
}

// AppendNumbers undoes [Codec.ReadNumbers]. It reports false for numbers that are no value of the type.
func (c *Codec) AppendNumbers(b []byte, numbers Numbers) (_ []byte, ok bool) {
	start := len(b)
	for _, n := range numbers[:c.typ.Axes()] {
		if !c.axis.holds(c.axis.widen(n)) {
			return b, false
		}
		b = c.axis.put(b, c.axis.widen(n))
	}
	return b, c.Valid(b[start:])
}
