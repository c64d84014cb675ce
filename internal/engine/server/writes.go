package server

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// grantPending marks a write permission that the client has not been told about yet.
const grantPending = math.MaxUint32

// regrant starts a new period of writing. Writes made before the client hears of it are ignored.
func (v *value) regrant() { v.grantedAt, v.writtenAt, v.written = grantPending, 0, nil }

// overrule makes the client that writes a value start again from the server's.
func (s *Server) overrule(e *entity, v *value) {
	v.regrant()
	if p := s.byID[e.Writer(&v.Value)]; p != nil && p.phase == ready {
		p.whole.Add(e.Slot)
	}
}

// takeWrites applies the writes of a client's frame, apart from moves that are ahead of their tick.
func (s *Server) takeWrites(p *peer, f *session.Frame) error {
	// A call must find what was written before it.
	early := !f.Commit && len(f.Sections[wire.Calls]) == 0 && !p.pending.playout.Due(f.Stamp, s.now)
	if !early {
		s.flushMoves(p, f.Stamp)
	}
	var w wire.Write
	var moves []byte
	r := wire.ReadWrites(f.Sections[wire.Writes])
	for r.Next(&w) {
		e, v := s.writable(p, &w, f.Stamp, f.Seen)
		switch {
		case v == nil:
		case !core.Valid(v.Component, w.Bytes):
			return fmt.Errorf("its write of %s on entity %d does not decode", v.Name, e.ID)
		case early && v.IsTransform() && e.Kind.Interpolated:
			moves = wire.AppendWrite(moves, w)
		default:
			v.writtenAt = f.Stamp
			s.acceptWrite(p, e, v, w.Bytes)
		}
	}
	if moves != nil {
		s.holdMoves(p, heldMoves{writes: moves, stamp: f.Stamp, seen: f.Seen, arrived: s.now})
	}
	return core.BadSection("writes", r.Err())
}

// writable returns the value that a write is for. It returns nil if the write is from an earlier
// period of writing, or a newer write has overtaken it.
func (s *Server) writable(p *peer, w *wire.Write, stamp, seen components.Tick) (*entity, *value) {
	shared := s.Find(w.ID)
	if shared == nil {
		return nil, nil
	}
	e := s.record(shared)
	v := e.value(e.Kind.Component(w.Component))
	if v == nil || e.Writer(&v.Value) != p.id || seen < v.grantedAt || stamp <= v.writtenAt {
		return nil, nil
	}
	return e, v
}

// acceptWrite takes a client's valid bytes, unless the validator turns them down.
func (s *Server) acceptWrite(p *peer, e *entity, v *value, now []byte) {
	was := v.Bytes()
	if v.written != nil {
		was = v.written
	}
	if bytes.Equal(was, now) {
		return
	}
	s.Stir(&e.Entity)
	// If the server's game has written the value since, in a handler or between ticks, that write stands.
	if current := s.Encode(&e.Entity, &v.Value); current != nil && !bytes.Equal(current.Bytes, was) {
		s.overrule(e, v)
		return
	}
	s.payer = payer{p, cause{component: v.Component}}
	defer func() { s.payer = payer{} }()
	if err := s.validateWrite(p, e, v, was, now); err != nil {
		if core.IsPanic(err) {
			s.Fault("The validator of "+v.Name, err)
		}
		s.counts.RefusedWrites++
		s.LogThrottled(slog.LevelInfo, v.Name, "write", "a write was refused", slog.String("component", v.Name),
			slog.Uint64("entity", uint64(e.ID)), slog.Uint64("peer", uint64(p.id)), slog.String("reason", err.Error()))
		s.overrule(e, v)
		return
	}
	if v.Game == nil {
		return // the validator removed the component
	}
	if len(now) > maxRecordBody {
		s.payer.charge(toOthers, len(now)) // smaller ones travel in datagrams, within each link's budget
	}
	v.written = append([]byte{}, now...) // not nil, even for a value of no bytes
	s.Load(&e.Entity, &v.Value, now)
	if v.IsTransform() {
		s.renewHold(e)
	}
}

func (s *Server) validateWrite(p *peer, e *entity, v *value, was, now []byte) (err error) {
	defer panics.Catch[core.PanicError](&err)
	if !s.mayCause(s.payer) {
		return fmt.Errorf(overShare, p.account.rate)
	}
	if validate := s.Hooks.ValidateWrite[v.Component]; validate != nil {
		return validate(e.Handle, p.id, was, now)
	}
	return nil
}
