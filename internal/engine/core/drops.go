package core

import (
	"fmt"
	"log/slog"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

// Dropped names some calls of one method that do not run, for one reason.
type Dropped struct {
	Method *Method
	// Entity is that of the first call.
	Entity components.NetID
	From   components.Owner
	Reason netsys.Drop
	Count  int
}

// Drop counts and logs dropped calls. It formats the detail only for a line that is due, since a
// few bytes from a peer can stand for very many calls.
func (s *State) Drop(d Dropped, format string, args ...any) {
	stats := &d.Method.Stats
	if stats.Dropped == nil {
		stats.Dropped = map[netsys.Drop]uint64{}
	}
	stats.Dropped[d.Reason] += uint64(d.Count)
	s.logDrop(d.Method.Name, d, format, args...)
}

func (d Dropped) describe(method, format string, args ...any) *netsys.DropError {
	return &netsys.DropError{Method: method, Entity: d.Entity, From: d.From, Reason: d.Reason, Detail: fmt.Sprintf(format, args...)}
}

func (s *State) logDrop(method string, d Dropped, format string, args ...any) {
	level := dropLevel(d.Reason)
	if repeats, due := s.due(level, logKey{method, string(d.Reason)}, d.Count); due {
		s.log(level, repeats, d.describe(method, format, args...).Error(), slog.String("method", method),
			slog.Uint64("entity", uint64(d.Entity)), slog.String("from", d.From.String()), slog.String("reason", string(d.Reason)))
	}
}

// dropLevel keeps the drops that a correct game meets on a slow link below the level of a warning.
func dropLevel(reason netsys.Drop) slog.Level {
	switch reason {
	case netsys.DropDespawned, netsys.DropOldEpoch, netsys.DropNoBudget, netsys.DropMatchEnded, netsys.DropVetoed, netsys.DropNotObserver:
		return slog.LevelInfo
	default:
		return slog.LevelWarn
	}
}
