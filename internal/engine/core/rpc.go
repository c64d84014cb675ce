package core

import (
	"errors"
	"log/slog"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// maxDepth bounds handlers that call methods which run on the caller. A deeper call is an error,
// where it would otherwise overflow the stack and end the process.
const maxDepth = 64

// RPC is one call that the engine has in hand: a [Draft] on its way out, or a [Delivery] on its way in.
type RPC struct {
	Method *Method
	Args   []byte
	From   components.Owner

	state *State
	// named is the entity that the caller gave, for a drop that comes before it is looked up.
	named ecs.Entity
	// callerAbsent is set if the caller is remote or has returned, so that a drop needs no error.
	callerAbsent bool
}

// FromPeer returns the client that made the call, or 0 for the server.
func (r *RPC) FromPeer() components.PeerID {
	peer, _ := r.From.Peer()
	return peer
}

// HasHandler reports whether anything in this world takes the method's calls.
func (r *RPC) HasHandler() bool {
	return r.Method.Handle != nil || r.state.callsObserved && !r.Method.Builtin
}

// RunHere runs a call on its own caller. Without a handler it does nothing, or is dropped if one is required.
func (r *RPC) RunHere(e *Entity, handlerRequired bool) error {
	s := r.state
	switch {
	case !r.HasHandler() && handlerRequired:
		return r.dropNoHandler(e)
	case !r.HasHandler():
		return nil
	case s.Outbox.depth == maxDepth:
		return r.Drop(e, netsys.DropOverLimit, "calls that run on their caller are nested %d deep", maxDepth)
	}
	r.Method.Stats.Expected++
	r.LogDebug(e)
	s.Outbox.depth++
	r.run(e, Call{World: s.World, Entity: e.Handle, From: r.FromPeer(), Tick: s.World.Tick()})
	s.Outbox.depth--
	return nil
}

func (r *RPC) run(e *Entity, call Call) {
	m := r.Method
	m.Stats.Executed++
	if r.state.callsObserved {
		r.state.observeCall(ObservedCall{Method: m.Method, Entity: IDOf(e), From: call.From, Tick: call.Tick, Args: r.Args})
	}
	if m.Handle == nil {
		return
	}
	if err := m.Handle.Try(call, r.Args); err != nil {
		r.failed(e, err)
	}
}

// failed accounts for the error of a handler that has been counted as executed.
func (r *RPC) failed(e *Entity, err error) {
	m, s := r.Method, r.state
	if cause, is := errors.AsType[*malformedError](err); is {
		m.Stats.Executed--
		_ = r.Drop(e, netsys.DropMalformed, "%v", cause)
		return
	}
	// A handler that passes on the error of its own dropped call has been reported once already.
	if !IsExpected(err) {
		m.Stats.Failed++
		s.Fault("The handler of "+m.Name, err)
	} else if _, refused := errors.AsType[*Refusal](err); refused {
		m.Stats.Refused++
		if s.Debug {
			s.Log.Debug("call refused", slog.String("method", m.Name), slog.String("reason", err.Error()))
		}
	}
}

// LogDebug logs the call, if the logger wants every one.
func (r *RPC) LogDebug(e *Entity) {
	if r.state.Debug {
		r.logCall(e)
	}
}

func (r *RPC) logCall(e *Entity) {
	r.state.Log.Debug("call", slog.String("method", r.Method.Name), slog.Uint64("entity", uint64(IDOf(e))), slog.String("from", r.From.String()))
}

// errDropped stands for the drop of a call whose caller is not here to read why.
var errDropped = errors.New("the call was dropped")

// Drop counts and logs the call as dropped, and returns the error for its caller. The entity may be nil.
func (r *RPC) Drop(e *Entity, reason netsys.Drop, format string, args ...any) error {
	return r.DropTimes(1, e, reason, format, args...)
}

// DropTimes is Drop for a call that fails to reach n of its receivers.
func (r *RPC) DropTimes(n int, e *Entity, reason netsys.Drop, format string, args ...any) error {
	if e == nil && !r.named.IsZero() {
		e = r.state.Entity(r.named)
	}
	dropped := Dropped{Method: r.Method, Entity: IDOf(e), From: r.From, Reason: reason, Count: n}
	r.state.Drop(dropped, format, args...)
	if r.callerAbsent {
		return errDropped
	}
	return dropped.describe(r.Method.Name, format, args...)
}

// CheckOwner drops a client's server call or relay, unless the client may make it on this entity.
func (r *RPC) CheckOwner(e *Entity) error {
	if r.From == e.Owner || r.Method.AnyCaller {
		return nil
	}
	return r.Drop(e, netsys.DropNotOwner, "entity %d belongs to %v (declare it with rpc.AnyCaller to allow this)", e.ID, e.Owner)
}

const lacksHandler = "%v has no handler for it (register one with Handle)"

func (r *RPC) dropNoHandler(e *Entity) error {
	return r.Drop(e, netsys.DropNoHandler, lacksHandler, r.state.Self)
}

// CheckComponent drops the call if its method is bound to a component that the entity lacks.
func (r *RPC) CheckComponent(e *Entity) error {
	if c := r.Method.Component; c != nil && e.Value(c) == nil {
		return r.Drop(e, netsys.DropMissingComponent, "entity %d has no %s", e.ID, c.Name)
	}
	return nil
}

// CheckTarget drops a relay that cannot go to a target.
func (r *RPC) CheckTarget(e *Entity, to wire.Target) error {
	broadcast := to.Audience <= wire.ToOthers || to.Audience == wire.ToAllButOwner
	switch {
	case to.Audience > wire.ToPeers:
		return r.Drop(e, netsys.DropMalformed, "its target is none of package rpc's")
	case len(to.Peers) > wire.MaxRelayPeers:
		return r.Drop(e, netsys.DropOverLimit, "a relay goes to at most %d chosen peers", wire.MaxRelayPeers)
	case r.Method.Buffered && !broadcast:
		return r.Drop(e, netsys.DropMalformed, "a buffered relay goes to all, to others or to all but the owner")
	default:
		return nil
	}
}
