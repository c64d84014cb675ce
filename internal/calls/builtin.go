package calls

import (
	"log/slog"
	"unsafe"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Malformed returns the error for arguments that did not decode or, with nil, had bytes left over.
func Malformed(cause error) error {
	if cause == nil {
		cause = ErrLeftOver
	}
	return &MalformedError{cause}
}

// Builtin makes one of the engine's own calls from a client.
func Builtin[T any](st *netstate.State, decl *registry.Method, e ecs.Entity, v T) error {
	m := st.Method(decl)
	*(*T)(m.Scratch) = v
	d := Encode(st, m, e)
	if decl.OnEntity {
		return d.OnEntity(e)
	}
	return d.ToServer()
}

// HandleBuiltins registers the server's handlers for the engine's own calls.
func HandleBuiltins(st *netstate.State) {
	b, sv := &st.Registry.Builtin, st.Server
	serve(st, b.Ready, func(p *netstate.Peer, _ *netstate.Entity, _ struct{}) error {
		if !st.Ending {
			st.MakeReady(p)
		}
		return nil
	})
	serve(st, b.Done, func(p *netstate.Peer, _ *netstate.Entity, _ struct{}) error {
		p.Done = p.Told.Ending
		return nil
	})
	serve(st, b.Confirm, func(p *netstate.Peer, e *netstate.Entity, _ struct{}) error {
		p.Confirm.Add(e.Slot)
		return nil
	})
	serve(st, b.Subscribe, func(p *netstate.Peer, _ *netstate.Entity, s registry.Subscription) error {
		allow := sv.Hooks.AllowGroup
		if s.On && allow == nil {
			st.Limited(slog.LevelWarn, "JoinGroup", "refused", "a client asked for a group, and without replica.AllowGroups all are refused")
		}
		if s.On && (allow == nil || !allow(p.ID, s.Group)) {
			return &Refusal{"the peer may not receive the group"}
		}
		if err := p.Subscribe(s.Group, s.On); err != nil {
			return &Refusal{err.Error()}
		}
		return nil
	})
	serve(st, b.Own, func(p *netstate.Peer, e *netstate.Entity, wants bool) error {
		if wants {
			st.AskToOwn(e, p.ID)
		} else if e.OwnedBy(p.ID) && e.Transfer != registry.Fixed {
			st.SetOwner(e, st.Self())
		}
		return nil
	})
	serve(st, b.Place, func(p *netstate.Peer, e *netstate.Entity, transform []byte) error {
		if v := e.Values[0]; e.Holder == p.ID && netstate.Valid(v.Component, transform) {
			st.AcceptWrite(p, e, v, transform)
		}
		return nil
	})
	serve(st, b.Hold, func(p *netstate.Peer, e *netstate.Entity, wants bool) error {
		switch {
		case wants && e.Kind.Shared && (e.Holder == 0 || e.Holder == p.ID):
			st.SetHolder(e, p.ID)
		case !wants && e.Holder == p.ID:
			st.SetHolder(e, 0)
		}
		return nil
	})
}

func serve[T any](st *netstate.State, m *registry.Method, f func(*netstate.Peer, *netstate.Entity, T) error) {
	st.Method(m).Handle = func(c netstate.Call, args []byte) error {
		var v T
		if rest, err := m.Args.Decode(args, unsafe.Pointer(&v)); err != nil || len(rest) > 0 {
			return Malformed(err)
		}
		return f(st.Server.Peer(c.From), st.Entity(c.Entity), v)
	}
}
