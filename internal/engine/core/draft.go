package core

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// MaxReliableArgs bounds one reliable call's arguments. Larger ones are an error to the caller.
const MaxReliableArgs = 256 << 10

// Draft is an outgoing call whose arguments have been encoded. The side decides where it goes.
type Draft struct {
	RPC
	// Void is set if the call goes nowhere. Err is then what its caller gets.
	Void bool
	Err  error
}

// NewDraft starts a call on an entity or, with the zero Entity, on none.
func NewDraft[T any](s *State, m *Method, on ecs.Entity, args T) Draft {
	*(*T)(m.boxed) = args
	return s.draft(m, on, func(b []byte) ([]byte, error) { return m.Args.Append(b, m.boxed) })
}

// DraftEncoded is NewDraft for arguments that have been encoded.
func (s *State) DraftEncoded(m *Method, on ecs.Entity, args []byte) Draft {
	return s.draft(m, on, func(b []byte) ([]byte, error) { return append(b, args...), nil })
}

// draft starts a call with the arguments that encode appends.
func (s *State) draft(m *Method, on ecs.Entity, encode func([]byte) ([]byte, error)) Draft {
	d, out := Draft{RPC: RPC{state: s, Method: m, named: on, From: s.Self}, Void: true}, &s.Outbox
	if out.Muted {
		return d
	}
	m.Stats.Calls++
	start := len(out.args)
	all, err := encode(out.args)
	if err != nil {
		d.Err = d.Drop(nil, netsys.DropUnencodable, "%v", err)
		return d
	}
	d.Err = d.CheckSize(len(all) - start)
	if d.Err == nil {
		out.args, d.Args, d.Void = all, all[start:len(all):len(all)], false
	}
	return d
}

// Entity returns the entity that the caller named. If that is nil, the error is what the caller gets.
func (d *Draft) Entity() (*Entity, error) {
	if d.Void {
		return nil, d.Err
	}
	e := d.state.Entity(d.named)
	if e == nil {
		return nil, d.Drop(nil, netsys.DropUnknownEntity, "%v is not spawned: it was despawned, or no kind's Spawn made it", d.named)
	}
	if e.ID == 0 {
		return nil, d.Drop(nil, netsys.DropUnknownEntity, "%v is a predicted spawn that the server has not confirmed yet", d.named)
	}
	if err := d.CheckComponent(e); err != nil {
		return nil, err
	}
	return e, nil
}

// CheckSize drops a call whose arguments are too large for its method, or for what is left of the outbox.
func (r *RPC) CheckSize(size int) error {
	out := &r.state.Outbox
	switch {
	case !r.Method.Reliable && size > wire.MaxUnreliableArgs:
		return r.Drop(nil, netsys.DropTooLarge, "its arguments take %d bytes and an unreliable call holds %d (declare it rpc.Reliable to allow more)",
			size, wire.MaxUnreliableArgs)
	case size > MaxReliableArgs:
		return r.Drop(nil, netsys.DropTooLarge, "its arguments take %d bytes and a call holds %d (split it)", size, MaxReliableArgs)
	case out.next-out.first >= uint64(out.MaxCalls) || len(out.args)+size > out.MaxBytes:
		return r.Drop(nil, netsys.DropOverLimit, "one tick holds at most %d calls and %d bytes of arguments", out.MaxCalls, out.MaxBytes)
	default:
		return nil
	}
}

// Push puts the call in its entity's RpcQueue, or in the world's queue if e is nil. It fills in c's
// sequence number and method, and takes the rest as it is.
func (r *RPC) Push(e *Entity, c callqueue.Call) {
	out := &r.state.Outbox
	c.Seq, c.Method = out.next, uint32(r.Method.Index)
	out.next++
	if e == nil {
		out.entityless.Push(c)
		return
	}
	if e.Queue.Len() == 0 {
		out.nonEmpty = append(out.nonEmpty, e)
	}
	e.Queue.Push(c)
}
