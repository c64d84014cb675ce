package engine

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Call makes a server, client or multicast call.
func (s *Side) Call(d *core.Draft) error {
	if s.Server != nil {
		return s.Server.Call(d)
	}
	return s.Client.Call(d)
}

// Relay makes a call that the server passes on to a target.
func (s *Side) Relay(d *core.Draft, to wire.Target) error {
	if s.Server != nil {
		return s.Server.Relay(d, to)
	}
	return s.Client.Relay(d, to)
}

// CallOn makes the server's client call to chosen observers.
func (s *Side) CallOn(d *core.Draft, peers []components.PeerID) error {
	e, err := d.Entity()
	switch {
	case e == nil:
		return err
	case s.Server == nil:
		return d.Drop(e, netsys.DropWrongSide, "only the server chooses observers (use rpc.Relay from a client)")
	default:
		return s.Server.SendTo(d, e, peers...)
	}
}

// SendToServer sends a client's message.
func (s *Side) SendToServer(d *core.Draft) error {
	switch {
	case d.Void:
		return d.Err
	case s.Client == nil:
		return d.Drop(nil, netsys.DropWrongSide, "Send is for clients (use SendTo or Broadcast on the server)")
	default:
		return s.Client.SendToServer(d, nil)
	}
}

// SendToClients sends the server's message to all ready peers, or else to those listed.
func (s *Side) SendToClients(d *core.Draft, all bool, peers ...components.PeerID) error {
	switch {
	case d.Void:
		return d.Err
	case s.Server == nil:
		return d.Drop(nil, netsys.DropWrongSide, "a client sends only to the server (use Send, or rpc.Relay)")
	case all:
		return s.Server.Broadcast(d)
	default:
		return s.Server.SendTo(d, nil, peers...)
	}
}

// Ask sends a question. Unless it returns an error, the request's Done runs exactly once.
func (s *Side) Ask(d *core.Draft, r core.Request) error {
	if d.Void {
		return d.Err
	}
	if (r.Peer == 0) != (s.Client != nil) {
		return d.Drop(nil, netsys.DropWrongSide, "a client asks the server with Ask, and the server a client with AskPeer")
	}
	err := d.CheckRequest(r)
	switch {
	case err != nil:
	case s.Client != nil:
		err = s.Client.SendToServer(d, nil)
	default:
		err = s.Server.SendTo(d, nil, r.Peer)
	}
	if err == nil {
		d.Await(r)
	}
	return err
}

// CallByName makes a call with JSON arguments, the way that the method's Call or Send would.
func (s *Side) CallByName(e ecs.Entity, name string, json []byte) error {
	d, err := s.DraftByName(e, name, json)
	switch {
	case err != nil:
		return err
	case d.Method.Kind == manifest.Relay:
		return s.Relay(&d, wire.Target{Audience: wire.ToAll})
	case d.Method.OnEntity:
		return s.Call(&d)
	case s.Client != nil:
		return s.SendToServer(&d)
	default:
		return s.SendToClients(&d, true)
	}
}
