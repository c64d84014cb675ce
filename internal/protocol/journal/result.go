package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

const (
	// maxValue bounds the JSON of a result. A larger one is left out, and the resimulation says so.
	maxValue = 1 << 20
	// maxCauses and maxCauseValue bound what is kept of an error's tree. The rest is left out.
	maxCauses, maxCauseValue = 32, 16 << 10
)

// Result is what a piece of work off the tick came to.
type Result struct {
	// Job counts the work in the order of starting, from 1.
	Job uint64
	// Type is the Go type of the value. Exact is set if the JSON gives all of the value back.
	Type  string
	Exact bool
	json  []byte
	// causes is empty for success. The first is the error itself.
	causes []cause
}

// cause is one error in the tree of another.
type cause struct {
	goType, text string
	json         []byte
}

// NewResult describes an error and the value that value points to. It calls their methods, which may panic.
func NewResult(job uint64, value any, err error) Result {
	r := Result{Job: job, Type: TypeOf(value), json: marshal(value, maxValue)}
	back := reflect.New(reflect.TypeOf(value).Elem()).Interface()
	r.Exact = json.Unmarshal(r.json, back) == nil && reflect.DeepEqual(back, value)
	r.addCauses(err)
	// An error of the system stands for these without wrapping them.
	for _, common := range []error{context.Canceled, context.DeadlineExceeded, os.ErrDeadlineExceeded, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission} {
		if errors.Is(err, common) && !(&playedError{causes: r.causes}).Is(common) {
			r.addCauses(common)
		}
	}
	return r
}

// TypeOf names the type that value points to.
func TypeOf(value any) string { return reflect.TypeOf(value).Elem().String() }

func marshal(value any, limit int) []byte {
	if b, err := json.Marshal(value); err == nil && len(b) <= limit {
		return b
	}
	return nil
}

func (r *Result) addCauses(err error) {
	if err == nil || len(r.causes) == maxCauses {
		return
	}
	r.causes = append(r.causes, cause{fmt.Sprintf("%T", err), err.Error(), marshal(err, maxCauseValue)})
	switch err := err.(type) { //nolint:errorlint // this walks the tree
	case interface{ Unwrap() error }:
		r.addCauses(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			r.addCauses(inner)
		}
	}
}

// Decode fills in what value points to, as far as it can, and reports whether that is all of the value.
func (r Result) Decode(value any) (exact bool) {
	return json.Unmarshal(r.json, value) == nil && r.Exact
}

// Err returns nil, or an error with the same text, on which errors.Is and errors.As go by type and text.
// It calls warn when errors.As asks what the recording cannot answer.
func (r Result) Err(warn func(string)) error {
	if len(r.causes) == 0 {
		return nil
	}
	return &playedError{r.causes, warn}
}

func (r Result) encode(b []byte) []byte {
	b = putSized(putFlag(putSized(put(b, r.Job), r.Type), r.Exact), r.json)
	for _, c := range r.causes {
		b = putSized(putSized(putSized(b, c.goType), c.text), c.json)
	}
	return b
}

func readResult(r *varint.Reader) Result {
	result := Result{Job: r.Uint64(), Type: string(r.Sized()), Exact: readFlag(r), json: r.Sized()}
	for r.More() && len(result.causes) < maxCauses {
		result.causes = append(result.causes, cause{string(r.Sized()), string(r.Sized()), r.Sized()})
	}
	if r.More() || len(result.json) > maxValue {
		r.Fail(errors.New("the result of a piece of work is too large"))
	}
	return result
}

// playedError stands for an error that was recorded.
type playedError struct {
	causes []cause
	warn   func(string)
}

func (e *playedError) Error() string { return e.causes[0].text }

func (e *playedError) Is(target error) bool {
	goType := fmt.Sprintf("%T", target)
	return slices.ContainsFunc(e.causes, func(c cause) bool { return c.goType == goType && c.text == target.Error() })
}

func (e *playedError) As(target any) bool {
	into := reflect.ValueOf(target).Elem()
	goType, doubtful := TypeOf(target), into.Kind() == reflect.Interface
	for _, c := range e.causes {
		if c.goType != goType {
			continue
		}
		decoded := reflect.New(into.Type()) // a failure must leave the target as it was
		if string(c.json) != "null" && json.Unmarshal(c.json, decoded.Interface()) == nil {
			if isLossy(into.Type(), map[reflect.Type]bool{}) {
				e.warn(fmt.Sprintf("errors.As found a %s in an error of work off the tick, which may not have survived JSON whole", goType))
			}
			into.Set(decoded.Elem())
			return true
		}
		doubtful = true
	}
	if doubtful {
		e.warn(fmt.Sprintf("errors.As looked for a %s in an error of work off the tick, which the recording cannot give", goType))
	}
	return false
}

// isLossy reports whether a type has a part that JSON leaves out, or gives back as another type.
func isLossy(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return isLossy(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if !f.IsExported() || f.Tag.Get("json") == "-" || isLossy(f.Type, seen) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Interface
}
