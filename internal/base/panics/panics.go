// Package panics turns a panic in a game's code into an error, so that the match can go on.
package panics

import "runtime/debug"

// report is the shape of an error that holds a panic, such as ecs.PanicError.
type report interface {
	~struct {
		Value any
		Stack string
	}
}

// Catch stops a panic and stores it in err as an *E, with the stack. It must be deferred directly:
//
//	defer panics.Catch[ecs.PanicError](&err)
func Catch[E report, P interface {
	*E
	error
}](err *error) {
	if value := recover(); value != nil {
		*err = P(&E{Value: value, Stack: string(debug.Stack())})
	}
}
