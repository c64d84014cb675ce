package codec

// Scalar returns what the encoding of a type with no members and no length is made of: either so
// many bytes, or so many varints.
func (t *Type) Scalar() (size, varints int) {
	switch t.Kind {
	case Float32, Float64, Vec3, Quat:
		if !t.Unit && !t.packedQuat() && t.float().wire.varint {
			return 0, max(1, len(t.axes()))
		}
	default:
		if t.integer().varint {
			return 0, 1
		}
	}
	return int(t.minSize()), 0
}

// CompareKeys orders the valid map keys at the start of a and b as a map's encoding does.
func (t *Type) CompareKeys(a, b []byte) int {
	first, _, _ := t.readKey(a)
	second, _, _ := t.readKey(b)
	return first.compare(second)
}
