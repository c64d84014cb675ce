package codec

// ReadSteps returns the count of steps in valid bytes of a quantised float32.
func (c *Codec) ReadSteps(b []byte) (steps int32, rest []byte) {
	n, rest, _ := c.only.float.wire.read(b)
	return int32(n), rest
}

// AppendSteps undoes [Codec.ReadSteps]. It reports false for a count outside the range.
func (c *Codec) AppendSteps(b []byte, steps int32) (_ []byte, ok bool) {
	w := &c.only.float.wire
	if uint64(int64(steps))-w.lo > w.span {
		return b, false
	}
	return w.put(b, uint64(int64(steps))), true
}
