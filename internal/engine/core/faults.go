package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/netsys"
)

// logInterval is the least time between two log lines about the same thing, in seconds. Those in
// between are counted, and the next line says how many there were.
const logInterval = 5

// Reporter is a world's log, and its guard against the game's mistakes.
type Reporter struct {
	Log *slog.Logger
	// Debug caches whether the logger wants a line for every call. See [Reporter.RefreshLevel].
	Debug bool
	// Faults counts errors and panics of the game's callbacks, and state that cannot be encoded.
	Faults uint64

	world  *ecs.World
	logged map[logKey]*logState
}

type logKey struct{ name, kind string }

type logState struct {
	next    uint64
	skipped int
}

// RefreshLevel asks the logger for its level, which is too slow to do for every call.
func (r *Reporter) RefreshLevel() { r.Debug = r.Log.Enabled(context.Background(), slog.LevelDebug) }

// LogThrottled logs a line, unless there was one of the same name and kind a moment ago.
func (r *Reporter) LogThrottled(level slog.Level, name, kind, message string, attrs ...slog.Attr) {
	if repeats, due := r.due(level, logKey{name, kind}, 1); due {
		r.log(level, repeats, message, attrs...)
	}
}

// due notes n events, and reports whether the first gets a line and how many had none before it.
func (r *Reporter) due(level slog.Level, key logKey, n int) (repeats int, due bool) {
	if !r.Log.Enabled(context.Background(), level) {
		return 0, false
	}
	state, now := r.logged[key], uint64(r.world.Tick())
	if state == nil {
		state = new(logState)
		r.logged[key] = state
	}
	if now < state.next {
		state.skipped += n
		return 0, false
	}
	repeats = state.skipped
	*state = logState{next: now + logInterval*uint64(r.world.TickRate()), skipped: n - 1}
	return repeats, true
}

func (r *Reporter) log(level slog.Level, repeats int, message string, attrs ...slog.Attr) {
	if repeats > 0 {
		attrs = append(attrs, slog.Int("repeats", repeats))
	}
	r.Log.LogAttrs(context.Background(), level, message, attrs...)
}

// PanicError is a panic that the engine has caught. It is not an ecs.PanicError, which the game
// may return as an ordinary error, and it does not unwrap to the panic's value.
type PanicError struct {
	Value any
	Stack string
}

func (p *PanicError) Error() string { return fmt.Sprint("panic: ", p.Value) }

// Try runs a function of the game's, and returns its panic as an error.
func Try(f func() error) (err error) {
	defer panics.Catch[PanicError](&err)
	return f()
}

// Guard runs a callback of the game. Its error or panic is reported, and the match goes on.
func (r *Reporter) Guard(name string, f func() error) {
	if err := Try(f); err != nil && !IsDrop(err) {
		r.Fault(name, err)
	}
}

// Notify is [Reporter.Guard] for a callback that returns nothing.
func (r *Reporter) Notify(name string, f func()) {
	r.Guard(name, func() error { f(); return nil })
}

// Fault counts and logs a mistake of the game.
func (r *Reporter) Fault(name string, err error) {
	r.Faults++
	attrs := []slog.Attr{slog.String("error", err.Error())}
	if p, ok := errors.AsType[*PanicError](err); ok {
		attrs = append(attrs, slog.String("stack", p.Stack))
	}
	r.LogThrottled(slog.LevelError, name, "fault", name+" failed", attrs...)
}

// IsPanic reports whether err stands for a panic.
func IsPanic(err error) bool {
	_, is := errors.AsType[*PanicError](err)
	return is
}

// IsDrop reports whether all of err comes from dropped calls, which have been counted and logged already.
func IsDrop(err error) bool { return consistsOf(err, false) }

// IsExpected is [IsDrop] for a handler's error, which may hold refusals too.
func IsExpected(err error) bool { return consistsOf(err, true) }

// consistsOf reports whether every cause in an error's tree is a drop or, if allowed, a refusal.
func consistsOf(err error, refusals bool) bool {
	switch err := err.(type) { //nolint:errorlint // errors.As would stop at the first cause that matches
	case *netsys.DropError:
		return true
	case *Refusal:
		return refusals
	case interface{ Unwrap() error }:
		return consistsOf(err.Unwrap(), refusals)
	case interface{ Unwrap() []error }:
		causes := err.Unwrap()
		return len(causes) > 0 && !slices.ContainsFunc(causes, func(cause error) bool { return !consistsOf(cause, refusals) })
	default:
		return false
	}
}
