package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// option is one item of a net tag.
type option struct {
	name  string
	value float64
}

// tag is a field's options, in the order written.
type tag []option

func (g tag) get(name string) (float64, bool) {
	for _, o := range g {
		if o.name == name {
			return o.value, true
		}
	}
	return 0, false
}

func (g tag) has(name string) bool {
	_, ok := g.get(name)
	return ok
}

// takeLen returns the maximum length, and the options that are left for the elements.
func (g tag) takeLen(fallback int) (int, tag) {
	n, ok := g.get("len")
	if !ok {
		return fallback, g
	}
	return int(n), slices.DeleteFunc(slices.Clone(g), func(o option) bool { return o.name == "len" })
}

func skipped(f reflect.StructField) bool { return f.Tag.Get("net") == "-" }

func parseTag(raw reflect.StructTag) (tag, error) {
	text, ok := raw.Lookup("net")
	if !ok && mentionsNet(string(raw)) {
		return nil, fmt.Errorf("tag `%s` is malformed: write it as net:\"step=0.01,range=100\"", raw)
	}
	if text == "" {
		return nil, nil
	}
	var g tag
	for item := range strings.SplitSeq(text, ",") {
		o, err := parseOption(strings.TrimSpace(item))
		if err == nil && g.has(o.name) {
			err = fmt.Errorf("%s is given twice: keep one", o.name)
		}
		if err != nil {
			return nil, fmt.Errorf("tag net:%q: %w", text, err)
		}
		g = append(g, o)
	}
	return g, nil
}

// mentionsNet finds a net key, outside quotes, in a tag where reflect saw none.
func mentionsNet(raw string) bool {
	for i, piece := range strings.Split(raw, `"`) {
		words := strings.FieldsFunc(strings.ToLower(piece), func(r rune) bool { return strings.ContainsRune(" \t,;:=", r) })
		if i%2 == 0 && slices.Contains(words, "net") {
			return true
		}
	}
	return false
}

func parseOption(item string) (option, error) {
	name, text, hasValue := strings.Cut(item, "=")
	switch name {
	case "varint", "unit", "raw":
		if hasValue {
			return option{}, fmt.Errorf("%s takes no value: write it alone", name)
		}
		return option{name: name}, nil
	case "len":
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > maxLen {
			return option{}, fmt.Errorf("len needs a whole number from 1 to %d", maxLen)
		}
		return option{name, float64(n)}, nil
	case "step", "range", "min", "max":
		v, err := strconv.ParseFloat(text, 64)
		if err != nil || !finite(v) {
			return option{}, fmt.Errorf("%s needs a finite number, as in %[1]s=10", name)
		}
		if v <= 0 && (name == "step" || name == "range") {
			return option{}, fmt.Errorf("%s must be above 0", name)
		}
		return option{name, v}, nil
	default:
		return option{}, fmt.Errorf(`unknown option %q: use step=, min=, max=, range=, len=, varint, unit, raw, or "-" alone`, name)
	}
}

// apply sets the parameters of a type that has no elements. Validate judges their values.
func (g tag) apply(t *Type) error {
	for _, o := range g {
		if err := t.Kind.allow(o.name); err != nil {
			return err
		}
	}
	t.Varint, t.Unit, t.Raw = g.has("varint"), g.has("unit"), g.has("raw")
	t.Step, _ = g.get("step")
	t.Len, _ = g.takeLen(t.Len)
	return g.applyRange(t)
}

func (g tag) applyRange(t *Type) error {
	lo, hasMin := g.get("min")
	hi, hasMax := g.get("max")
	reach, hasRange := g.get("range")
	switch {
	case hasRange && (hasMin || hasMax):
		return errors.New("range=R stands for min=-R,max=R: give one form only")
	case hasRange:
		lo, hi = -reach, reach
	case !hasMin && !hasMax:
		return nil
	case hasMin != hasMax:
		// The missing end is the integer's own, where the manifest can state it exactly.
		least, most := t.Kind.limits()
		if hasMin {
			hi = most
		} else {
			lo = least
		}
		if t.Kind.width() == 0 || !hasMin && lo < -maxExactInt || !hasMax && hi > maxExactInt {
			return fmt.Errorf("a range on %s needs both min= and max=", t.Kind)
		}
	}
	t.Min, t.Max = lo, hi
	if lo >= hi {
		return errEmptyRange(t)
	}
	return nil
}
