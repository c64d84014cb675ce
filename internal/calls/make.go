package calls

import (
	"log/slog"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// MaxReliableArgs bounds one reliable call's arguments. Larger ones are an error to the caller.
const MaxReliableArgs = 256 << 10

// Draft is a call whose arguments are encoded. One of its methods sends it on its way.
type Draft struct {
	st   *netstate.State
	m    *netstate.Method
	args []byte
	// on is the entity that the caller named, for a drop that comes before it is looked up.
	on   ecs.Entity
	from components.PeerID
	// ranOnCaller is set for a relay that its caller has run already.
	ranOnCaller bool
	// unattended is set if the caller is elsewhere or has returned, so that a drop needs no error.
	unattended bool
	// void is set if the call goes nowhere, and err is then what its caller gets.
	void bool
	err  error
}

// Encode starts a call with the arguments in the method's scratch.
func Encode(st *netstate.State, m *netstate.Method, on ecs.Entity) Draft {
	return EncodeWith(st, m, on, func(b []byte) ([]byte, error) { return m.Args.Append(b, m.Scratch) })
}

// EncodeWith starts a call with the arguments that encode appends.
func EncodeWith(st *netstate.State, m *netstate.Method, on ecs.Entity, encode func([]byte) ([]byte, error)) Draft {
	d := Draft{st: st, m: m, on: on, void: true}
	if st.Replaying {
		return d
	}
	if st.Client != nil {
		d.from = st.Client.ID
	}
	m.Stats.Calls++
	start := len(st.Outbox.Args)
	all, err := encode(st.Outbox.Args)
	if err != nil {
		d.err = d.drop(nil, netsys.DropUnencodable, "%v", err)
	} else if d.err = d.checkSize(len(all) - start); d.err == nil {
		st.Outbox.Args, d.args, d.void = all, all[start:len(all):len(all)], false
	}
	return d
}

func (d *Draft) checkSize(size int) error {
	switch {
	case !d.m.Reliable && size > wire.MaxUnreliableArgs:
		return d.drop(nil, netsys.DropTooLarge, "its arguments take %d bytes and an unreliable call holds %d (declare it rpc.Reliable to allow more)",
			size, wire.MaxUnreliableArgs)
	case size > MaxReliableArgs:
		return d.drop(nil, netsys.DropTooLarge, "its arguments take %d bytes and a call holds %d (split it)", size, MaxReliableArgs)
	default:
		return d.checkRoom(size)
	}
}

// OnEntity makes a server, client or multicast call.
func (d *Draft) OnEntity(handle ecs.Entity) error {
	e, err := d.entity(handle)
	if e == nil {
		return err
	}
	to := routeOf(d.m.Method, d.st.Self(), e.Owner)
	owner, _ := e.Owner.Peer()
	switch {
	case to.server:
		return d.toServer(e, d.args)
	case to.owner:
		return d.toPeers(e, callqueue.Call{}, owner)
	case to.observers && d.m.SkipOwner:
		err = d.broadcast(e, callqueue.Call{Skip: uint32(owner)})
	case to.observers:
		err = d.broadcast(e, callqueue.Call{})
	case !to.caller:
		return d.notOwner(e)
	case d.m.Kind == manifest.Multicast && !d.m.Warned:
		d.m.Warned = true
		d.st.Log.Warn("a client's multicast runs only on that client (use rpc.Relay to reach others)", slog.String("method", d.m.Name))
	}
	if err != nil {
		return err
	}
	return d.runHere(e, d.m.Kind != manifest.Multicast)
}

// OnObservers makes a client call to chosen observers.
func (d *Draft) OnObservers(handle ecs.Entity, peers []components.PeerID) error {
	e, err := d.entity(handle)
	if e == nil {
		return err
	}
	if d.st.Server == nil {
		return d.drop(e, netsys.DropWrongSide, "only the server chooses observers (use rpc.Relay from a client)")
	}
	return d.toPeers(e, callqueue.Call{}, peers...)
}

// ToServer sends a client's message.
func (d *Draft) ToServer() error {
	switch {
	case d.void:
		return d.err
	case d.st.Client == nil:
		return d.drop(nil, netsys.DropWrongSide, "Send is for clients (use SendTo or Broadcast on the server)")
	default:
		return d.toServer(nil, d.args)
	}
}

// ToClients sends the server's message to these peers, or to all.
func (d *Draft) ToClients(all bool, peers ...components.PeerID) error {
	switch {
	case d.void:
		return d.err
	case d.st.Server == nil:
		return d.drop(nil, netsys.DropWrongSide, "a client sends only to the server (use Send, or rpc.Relay)")
	case all:
		return d.broadcast(nil, callqueue.Call{})
	default:
		return d.toPeers(nil, callqueue.Call{}, peers...)
	}
}

func (d *Draft) entity(handle ecs.Entity) (*netstate.Entity, error) {
	if d.void {
		return nil, d.err
	}
	e := d.st.Entity(handle)
	switch {
	case e == nil:
		return nil, d.drop(nil, netsys.DropUnknownEntity, "%v is not spawned: it was despawned, or no kind's Spawn made it", handle)
	case d.m.Component != nil && e.Value(d.m.Component) == nil:
		return nil, d.lacksComponent(e)
	default:
		return e, nil
	}
}
