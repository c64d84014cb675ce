package csharpgen

import (
	"fmt"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// value is a wire type in C#: its type, an expression for its codec and, for a struct, its fields.
type value struct {
	typ, codec string
	fields     []field
}

type field struct {
	name string
	value
}

// scalars gives the C# type and the member of Codecs for each kind that has no members.
var scalars = map[codec.Kind][2]string{
	"bool": {"bool", "Bool"}, "string": {"string", "String"}, "bytes": {"byte[]", "Bytes"},
	"int8": {"sbyte", "Int8"}, "int16": {"short", "Int16"}, "int32": {"int", "Int32"}, "int64": {"long", "Int64"},
	"uint8": {"byte", "UInt8"}, "uint16": {"ushort", "UInt16"}, "uint32": {"uint", "UInt32"}, "uint64": {"ulong", "UInt64"},
	"float32": {"float", "Float32"}, "float64": {"double", "Float64"}, "vec3": {"Vec3", "Vec3"}, "quat": {"Quat", "Quat"},
	"netid": {"uint", "UInt32"}, "peerid": {"uint", "UInt32"}, "tick": {"uint", "UInt32"}, "owner": {"Owner", "Owner"},
}

// value declares what a type needs. A struct in it is called by the name given.
func (g *generator) value(name string, t *codec.Type) value {
	if scalar, ok := scalars[t.Kind]; ok {
		return value{typ: scalar[0], codec: "Codecs." + scalar[1]}
	}
	switch {
	case t.Key != nil:
		key, elem := g.value(name, t.Key), g.value(name, t.Elem)
		typ := fmt.Sprintf("Dictionary<%s, %s>", key.typ, elem.typ)
		return value{typ: typ, codec: g.shareCodec(typ, "Codecs.Map("+key.codec+", "+elem.codec+")")}
	case t.Elem != nil:
		elem := g.value(name, t.Elem)
		return value{typ: elem.typ + "[]", codec: g.shareCodec(elem.typ+"[]", "Codecs.List("+elem.codec+")")}
	case len(t.Fields) == 0:
		return value{typ: "Empty", codec: "Codecs.Empty"}
	}
	return g.structure(name, t)
}

func (g *generator) structure(name string, t *codec.Type) value {
	v := value{typ: g.typeNames.claim(pascal(name))}
	members := newScope(objectMembers, v.typ)
	for _, f := range t.Fields {
		member := members.claim(pascal(f.Name))
		v.fields = append(v.fields, field{member, g.value(v.typ+member, f.Type)})
	}

	var reads, writes lines
	g.structs.add("public partial struct %s", v.typ)
	g.structs.add("{")
	for i, f := range v.fields {
		g.structs.add("public %s %s;", f.typ, f.name)
		reads.add("value.%s = %s.Read(ref r, type[%d]);", f.name, f.codec, i)
		writes.add("%s.Write(w, type[%d], value.%s);", f.codec, i, f.name)
	}
	g.structs.add("}\n")

	// No generated type has an underscore in its name.
	g.codecs.add("private sealed class %s_Codec : Codec<%[1]s>\n{", v.typ)
	g.codecs.add("public override %s Read(ref Reader r, WireType type)\n{\n%[1]s value = default;\n%sreturn value;\n}\n", v.typ, reads.String())
	g.codecs.add("public override void Write(ByteBuffer w, WireType type, in %s value)\n{\n%s}\n}\n", v.typ, writes.String())
	v.codec = g.shareCodec(v.typ, "new "+v.typ+"_Codec()")
	return v
}

// shareCodec declares a static codec, after those that it is made of, and returns an expression for it.
func (g *generator) shareCodec(typ, initial string) string {
	g.shared++
	g.codecs.add("public static readonly Codec<%s> codec%d = %s;\n", typ, g.shared, initial)
	return fmt.Sprintf("Wire.codec%d", g.shared)
}
