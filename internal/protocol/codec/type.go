package codec

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind is the family of a wire type.
type Kind string

// The kinds. Go's int and uint are Int64 and Uint64 with [Type.Varint] set.
const (
	Bool    Kind = "bool"
	Int8    Kind = "int8"
	Int16   Kind = "int16"
	Int32   Kind = "int32"
	Int64   Kind = "int64"
	Uint8   Kind = "uint8"
	Uint16  Kind = "uint16"
	Uint32  Kind = "uint32"
	Uint64  Kind = "uint64"
	Float32 Kind = "float32"
	Float64 Kind = "float64"
	Vec3    Kind = "vec3"
	Quat    Kind = "quat"
	NetID   Kind = "netid"
	PeerID  Kind = "peerid"
	Tick    Kind = "tick"
	Owner   Kind = "owner"
	String  Kind = "string"
	Bytes   Kind = "bytes"
	Array   Kind = "array"
	Slice   Kind = "slice"
	Map     Kind = "map"
	Struct  Kind = "struct"
)

// Type describes a layout on the wire. Call [Type.Validate] before any other method on one that
// came from a peer or a file.
type Type struct {
	Kind Kind `json:"kind"`
	// Varint marks an integer of variable width.
	Varint bool `json:"varint,omitempty"`
	// Unit marks a Vec3 of 16 bits an axis.
	Unit bool `json:"unit,omitempty"`
	// Raw marks a Quat of four floats.
	Raw bool `json:"raw,omitempty"`
	// Step quantises a float or a Vec3.
	Step float64 `json:"step,omitempty"`
	// Min and Max bound a number, unless both are 0.
	Min float64 `json:"min,omitempty"`
	Max float64 `json:"max,omitempty"`
	// Len is the length of an array, or the greatest length of a string, bytes, slice or map.
	Len    int     `json:"len,omitempty"`
	Key    *Type   `json:"key,omitempty"`
	Elem   *Type   `json:"elem,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Field is a member of a struct.
type Field struct {
	Name string `json:"name"`
	Type *Type  `json:"type"`
}

// String returns the canonical layout. Two sides can talk when their strings are equal.
func (t *Type) String() string {
	switch t.Kind {
	case Struct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + " " + f.Type.String()
		}
		return "{" + strings.Join(fields, "; ") + "}"
	case Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	case Slice:
		return fmt.Sprintf("[len=%d]%s", t.Len, t.Elem)
	case Map:
		return fmt.Sprintf("map(len=%d)[%s]%s", t.Len, t.Key, t.Elem)
	}
	if params := t.params(); len(params) > 0 {
		return string(t.Kind) + "(" + strings.Join(params, ",") + ")"
	}
	return string(t.Kind)
}

// params lists the parameters that are set, as tags spell them.
func (t *Type) params() []string {
	var params []string
	add := func(set bool, param string) {
		if set {
			params = append(params, param)
		}
	}
	add(t.Varint, "varint")
	add(t.Unit, "unit")
	add(t.Raw, "raw")
	add(t.Step != 0, "step="+formatParam(t.Step))
	add(t.ranged(), "min="+formatParam(t.Min))
	add(t.ranged(), "max="+formatParam(t.Max))
	add(t.Len != 0, "len="+strconv.Itoa(t.Len))
	return params
}

func formatParam(v float64) string {
	if v == 0 {
		return "0" // also for −0, which JSON's omitempty would lose
	}
	return string(appendNumber(nil, v, 64))
}

func (t *Type) ranged() bool { return t.Min != 0 || t.Max != 0 }

// minSize is the length of the shortest encoding. It is 64 bits wide so that Validate can test it.
func (t *Type) minSize() int64 {
	switch t.Kind {
	case Struct:
		var sum int64
		for _, f := range t.Fields {
			sum += f.Type.minSize()
		}
		return sum
	case Array:
		return int64(t.Len) * t.Elem.minSize()
	case String, Bytes, Slice, Map:
		return 1
	case Float32, Float64, Vec3, Quat:
		switch {
		case t.Unit:
			return unitSize
		case t.packedQuat():
			return quatSize
		}
		return int64(max(1, len(t.axes())) * t.float().wire.size)
	default:
		return int64(t.integer().size)
	}
}

func (t *Type) packedQuat() bool { return t.Kind == Quat && !t.Raw }

// axes names the members of a Vec3 or Quat, a letter each.
func (t *Type) axes() string {
	switch t.Kind {
	case Vec3:
		return "XYZ"
	case Quat:
		return "XYZW"
	default:
		return ""
	}
}
