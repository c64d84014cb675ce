package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
)

// describe works out the wire type of a Go type. outer holds the types that contain it.
func describe(rt reflect.Type, g tag, outer []reflect.Type) (*Type, error) {
	if slices.Contains(outer, rt) {
		return nil, fmt.Errorf("%s is recursive: use a flat slice with indices, or a NetID", rt)
	}
	outer = append(outer, rt)
	t := &Type{Kind: kindOf(rt, g)}
	switch t.Kind {
	case "":
		return nil, fmt.Errorf(`%s is not supported: %s, or skip the field with net:"-"`, rt, remedy(rt))
	case Array, Slice, Map:
		return t, describeElements(t, rt, g, outer)
	case String:
		t.Len = defaultStringLen
	case Bytes:
		t.Len = defaultBytesLen
	}
	if err := g.apply(t); err != nil {
		return nil, err
	}
	if nativeInt(rt) && !t.ranged() {
		t.Varint = true
	}
	if t.Kind == Struct {
		return t, describeFields(t, rt, outer)
	}
	return t, nil
}

func nativeInt(rt reflect.Type) bool { return rt.Kind() == reflect.Int || rt.Kind() == reflect.Uint }

// kindOf returns "" for a type that cannot travel.
func kindOf(rt reflect.Type, g tag) Kind {
	switch rt {
	case reflect.TypeFor[components.Vec3]():
		return Vec3
	case reflect.TypeFor[components.Quat]():
		return Quat
	case reflect.TypeFor[components.NetID]():
		return NetID
	case reflect.TypeFor[components.PeerID]():
		return PeerID
	case reflect.TypeFor[components.Tick]():
		return Tick
	}
	switch rt.Kind() {
	case reflect.Int:
		return Int64
	case reflect.Uint:
		return Uint64
	case reflect.Struct:
		if isTime(rt) {
			return ""
		}
		// Reflection cannot tell `type Velocity Vec3` from any struct of X, Y and Z, so a tag decides.
		if len(g) > 0 && rt.AssignableTo(reflect.TypeFor[struct{ X, Y, Z float32 }]()) {
			return Vec3
		}
		if rt.ConvertibleTo(reflect.TypeFor[components.Owner]()) {
			return Owner
		}
	case reflect.Slice:
		if _, numeric := g.takeLen(0); rt.Elem().Kind() == reflect.Uint8 && len(numeric) == 0 {
			return Bytes
		}
	}
	kind := Kind(rt.Kind().String()) // the remaining kinds have reflect's names
	if _, known := kind.options(); !known {
		return ""
	}
	return kind
}

func isTime(rt reflect.Type) bool { return rt.ConvertibleTo(reflect.TypeFor[time.Time]()) }

func remedy(rt reflect.Type) string {
	switch kind := rt.Kind(); {
	case isTime(rt) || kind == reflect.Pointer && isTime(rt.Elem()):
		return "send a components.Tick, or an int64 from UnixMilli"
	case kind == reflect.Pointer:
		return "hold the value itself (or a NetID, for an entity)"
	case kind == reflect.Interface:
		return "use a concrete type"
	default:
		return "use numbers, strings, arrays, slices, maps and structs"
	}
}

func describeElements(t *Type, rt reflect.Type, g tag, outer []reflect.Type) (err error) {
	if t.Kind == Array {
		t.Len = rt.Len()
	} else {
		t.Len, g = g.takeLen(defaultCount)
	}
	if t.Kind == Map {
		t.Key, err = describe(rt.Key(), nil, outer)
		if err != nil {
			return at("[key]", err)
		}
	}
	t.Elem, err = describe(rt.Elem(), g, outer)
	if err != nil {
		return at("[]", err)
	}
	return nil
}

func describeFields(t *Type, rt reflect.Type, outer []reflect.Type) error {
	for f := range rt.Fields() {
		if skipped(f) {
			continue
		}
		ft, err := describeField(rt, f, outer)
		if err != nil {
			return at("."+f.Name, err)
		}
		t.Fields = append(t.Fields, Field{f.Name, ft})
	}
	return nil
}

func describeField(holder reflect.Type, f reflect.StructField, outer []reflect.Type) (*Type, error) {
	// An embedded struct's exported fields are public even when its own name is not.
	if !f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct) {
		return nil, errUnexported(holder)
	}
	g, err := parseTag(f.Tag)
	if err != nil {
		return nil, err
	}
	return describe(f.Type, g, outer)
}

// errUnexported gives a remedy for each case, since reflection cannot tell whose type the holder is.
func errUnexported(holder reflect.Type) error {
	const own = `it is unexported: export it, or skip it with net:"-"`
	if holder.Name() == "" {
		return errors.New(own)
	}
	return fmt.Errorf("%s; if %s is not yours to change, send its data as numbers or a string, or skip the field that holds it", own, holder)
}

// pointerFree looks at skipped fields too, since they are part of the value's memory.
func pointerFree(rt reflect.Type) bool {
	switch rt.Kind() {
	case reflect.Array:
		return rt.Len() == 0 || pointerFree(rt.Elem())
	case reflect.Struct:
		for f := range rt.Fields() {
			if !pointerFree(f.Type) {
				return false
			}
		}
		return true
	default:
		return rt.Kind() >= reflect.Bool && rt.Kind() <= reflect.Complex128
	}
}
