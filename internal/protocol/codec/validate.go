package codec

import (
	"errors"
	"fmt"
	"go/token"
	"math"
	"slices"
	"strings"
)

// A type past any of these limits is refused, by Compile and by Validate alike.
const (
	// maxDepth bounds recursion, and ends a description that contains itself.
	maxDepth = 32
	// maxNodes bounds the work of walking a description, even one whose members are shared.
	maxNodes = 4096
	// maxEmptyNodes bounds the members that cost time to visit but use up no input.
	maxEmptyNodes = 64
	// maxNameBytes bounds a field's name, which JSON repeats for every element.
	maxNameBytes = 128
	// maxLen bounds every length and a value's least size, so that their products fit 64 bits.
	maxLen = 1 << 24
	// maxExactInt is the last integer bound that a JSON reader in JavaScript keeps apart from the next.
	maxExactInt = 1<<53 - 1
	// minStep and maxStep keep every multiple of a step a normal, finite float32.
	minStep, maxStep = 1e-30, 1e30
)

// Validate reports whether t is a description that Compile could have made. After it succeeds, the
// other methods take time and memory in proportion to their input.
func (t *Type) Validate() error {
	return new(validator).visit(t, 1)
}

type validator struct{ nodes, empty int }

func (v *validator) visit(t *Type, depth int) error {
	v.nodes++
	switch {
	case t == nil:
		return errors.New("the type is missing")
	case depth > maxDepth:
		return fmt.Errorf("types nest more than %d deep: flatten them", maxDepth)
	case v.nodes > maxNodes:
		return fmt.Errorf("the type has more than %d members: split it, or use arrays", maxNodes)
	}
	if err := t.validateParams(); err != nil {
		return err
	}
	if err := v.members(t, depth+1); err != nil {
		return err
	}
	size := t.minSize()
	if size > maxLen {
		return fmt.Errorf("a value takes at least %d bytes, over the limit of %d: make it smaller", size, maxLen)
	}
	if size == 0 {
		v.empty++
	}
	if v.empty > maxEmptyNodes {
		return fmt.Errorf(`more than %d members hold no data: skip them with net:"-"`, maxEmptyNodes)
	}
	return nil
}

func (v *validator) members(t *Type, depth int) error {
	hasElem := t.Kind == Array || t.Kind == Slice || t.Kind == Map
	if t.Key != nil && t.Kind != Map || t.Elem != nil && !hasElem || len(t.Fields) > 0 && t.Kind != Struct {
		return fmt.Errorf("%s has a key, element or field that its kind does not take", t.Kind)
	}
	if !hasElem {
		return v.fields(t.Fields, depth)
	}
	if err := v.visit(t.Elem, depth); err != nil {
		return at("[]", err)
	}
	if t.Kind != Map {
		if t.Elem.minSize() == 0 {
			return errors.New("the elements hold no data: send a count instead")
		}
		return nil
	}
	if err := v.visit(t.Key, depth); err != nil {
		return at("[key]", err)
	}
	if key := t.Key.Kind; key.width() == 0 && !slices.Contains([]Kind{String, NetID, PeerID, Tick}, key) {
		return fmt.Errorf("a map's key cannot be a %s: use an integer or a string", key)
	}
	return nil
}

func (v *validator) fields(fields []Field, depth int) error {
	seen := map[string]bool{}
	for _, f := range fields {
		if len(f.Name) > maxNameBytes || !token.IsIdentifier(f.Name) || seen[f.Name] {
			return fmt.Errorf("field name %.40q must be a unique identifier of at most %d bytes", f.Name, maxNameBytes)
		}
		seen[f.Name] = true
		if err := v.visit(f.Type, depth); err != nil {
			return at("."+f.Name, err)
		}
	}
	return nil
}

// options lists the tag options that a kind takes, and reports whether the kind exists.
func (k Kind) options() ([]string, bool) {
	switch k {
	case Float32, Float64:
		return []string{"step", "min", "max", "range"}, true
	case Vec3:
		return []string{"step", "min", "max", "range", "unit"}, true
	case Quat:
		return []string{"raw"}, true
	case String, Bytes, Array, Slice, Map:
		return []string{"len"}, true
	case Bool, NetID, PeerID, Tick, Owner, Struct:
		return nil, true
	default:
		return []string{"varint", "min", "max", "range"}, k.width() > 0
	}
}

func (k Kind) allow(option string) error {
	options, _ := k.options()
	switch {
	case slices.Contains(options, option):
		return nil
	case k == Struct:
		return fmt.Errorf("%s does not apply to a struct: tag the fields inside it", option)
	case len(options) == 0:
		return fmt.Errorf("%s does not apply to %s, which takes no options: remove it", option, k)
	default:
		return fmt.Errorf("%s does not apply to %s, which takes %s", option, k, strings.Join(options, ", "))
	}
}

func (t *Type) validateParams() error {
	options, known := t.Kind.options()
	if !known {
		return fmt.Errorf("unknown kind %.40q", t.Kind)
	}
	for _, param := range t.params() {
		name, _, _ := strings.Cut(param, "=")
		if err := t.Kind.allow(name); err != nil {
			return err
		}
	}
	switch {
	case !finite(t.Step) || !finite(t.Min) || !finite(t.Max):
		return errors.New("step, min and max must be finite")
	case t.ranged() && t.Min >= t.Max:
		return errEmptyRange(t)
	case t.Len < 0 || t.Len > maxLen || t.Len == 0 && t.Kind != Array && slices.Contains(options, "len"):
		return fmt.Errorf("length %d must be from 1 to %d", t.Len, maxLen)
	case !t.ranged() && t.Step == 0:
		return nil
	case t.Kind.width() > 0:
		return t.validateBounds()
	default:
		return t.validateStep()
	}
}

func errEmptyRange(t *Type) error {
	return fmt.Errorf("min=%s must be below max=%s", formatParam(t.Min), formatParam(t.Max))
}

func (t *Type) validateBounds() error {
	lo, hi := t.Kind.limits()
	lo, hi = max(lo, -maxExactInt), min(hi, maxExactInt)
	switch {
	case t.Varint:
		return errors.New("varint and a range are two different encodings: keep one")
	case t.Min != math.Trunc(t.Min) || t.Max != math.Trunc(t.Max) || t.Min < lo || t.Max > hi:
		return fmt.Errorf("min and max of %s must be whole numbers from %.0f to %.0f", t.Kind, lo, hi)
	}
	return nil
}

func (t *Type) validateStep() error {
	switch {
	case t.Unit:
		return errors.New("unit has its own step and range: remove the other options")
	case t.Step == 0:
		return errors.New("a range on a float needs a step: add one, such as step=0.01")
	case t.Step < minStep || t.Step > maxStep:
		return fmt.Errorf("step=%g must be from %g to %g", t.Step, minStep, maxStep)
	case !t.ranged():
		return nil
	}
	f := t.grid()
	lo, hi := f.nearest(f.min), f.nearest(f.max)
	if limit := f.maxSteps(); lo < -limit || hi > limit {
		return fmt.Errorf("float%d cannot hold steps of %g beyond ±%g: use a larger step or a smaller range",
			f.bits, t.Step, limit*t.Step)
	}
	if lo == hi {
		return fmt.Errorf("the range holds only one step of %g: use a smaller step", t.Step)
	}
	return nil
}
