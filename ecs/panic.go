package ecs

import (
	"fmt"
	"strings"

	"github.com/tickwire/tickwire/internal/base/panics"
)

// PanicError is a panic in a system or timer. Find it in the error from [World.Run] or
// [World.Step] with errors.As.
type PanicError struct {
	// Value is what was passed to panic.
	Value any
	// Stack is the goroutine's stack trace at the panic.
	Stack string
}

// Error returns one line, without the stack.
func (e *PanicError) Error() string {
	return "panic: " + strings.ReplaceAll(fmt.Sprint(e.Value), "\n", " ")
}

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

func guard(f func() error) (err error) {
	defer panics.Catch[PanicError](&err)
	return f()
}
