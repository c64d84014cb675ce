package codec

import (
	"errors"
	"fmt"
	"strings"
)

var (
	errShort  = errors.New("the bytes end before the value does")
	errVarint = errors.New("varint is padded or overflows 64 bits")
)

// pathError places an error inside a value. The path is built while unwinding, so success pays nothing.
type pathError struct {
	path string
	err  error
}

func (e *pathError) Error() string {
	if strings.HasPrefix(e.path, "[") {
		return fmt.Sprintf("element %s: %v", e.path, e.err)
	}
	return fmt.Sprintf("field %s: %v", strings.TrimPrefix(e.path, "."), e.err)
}

func (e *pathError) Unwrap() error { return e.err }

// at puts a step such as ".Name" or "[3]" in front of the path of a non-nil error.
func at(step string, err error) error {
	if step == "" {
		return err
	}
	if inner, ok := errors.AsType[*pathError](err); ok {
		return &pathError{step + inner.path, inner.err}
	}
	return &pathError{step, err}
}

func atIndex(i int, err error) error { return at(fmt.Sprintf("[%d]", i), err) }
