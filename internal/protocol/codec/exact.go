package codec

import "slices"

// Exact returns a codec for the same Go type that rounds nothing, or nil if c does not either.
func (c *Codec) Exact() *Codec {
	t, rounds := c.typ.exact()
	if !rounds {
		return nil
	}
	return newCodec(t, c.goType, place{})
}

// exact returns the layout with every float at full precision, and whether that differs from t.
func (t *Type) exact() (_ *Type, differs bool) {
	if t == nil {
		return nil, false
	}
	if t.Step != 0 || t.Unit || t.packedQuat() {
		return &Type{Kind: t.Kind, Raw: t.Kind == Quat}, true
	}
	exact := *t
	exact.Elem, differs = t.Elem.exact()
	exact.Fields = slices.Clone(t.Fields)
	for i := range exact.Fields {
		field, rounds := t.Fields[i].Type.exact()
		exact.Fields[i].Type, differs = field, differs || rounds
	}
	return &exact, differs
}
