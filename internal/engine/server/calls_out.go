package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/netsys"
)

// Call makes a server, client or multicast call on an entity. docs/calls.md has the table of where each runs.
func (s *Server) Call(d *core.Draft) error {
	e, err := d.Entity()
	if e == nil {
		return err
	}
	owner, ownerIsClient := e.Owner.Peer()
	switch m := d.Method; {
	case m.Kind == manifest.Multicast:
		var c callqueue.Call
		if m.SkipOwner {
			c.Skip = uint32(owner)
		}
		if err := s.broadcast(&d.RPC, e, c, false); err != nil {
			return err
		}
		return d.RunHere(e, false)
	case m.Kind == manifest.Client && ownerIsClient:
		return s.sendTo(&d.RPC, e, callqueue.Call{}, owner)
	default:
		return d.RunHere(e, true)
	}
}

// SendTo queues a call, on an entity or with nil on none, for chosen peers.
func (s *Server) SendTo(d *core.Draft, e *core.Entity, peers ...components.PeerID) error {
	return s.sendTo(&d.RPC, e, callqueue.Call{}, peers...)
}

// Broadcast queues a message for every ready peer.
func (s *Server) Broadcast(d *core.Draft) error {
	return s.broadcast(&d.RPC, nil, callqueue.Call{}, false)
}

// sendTo fixes the receivers now. Its error names the first that is not ready; the others still get the call.
func (s *Server) sendTo(r *core.RPC, e *core.Entity, c callqueue.Call, peers ...components.PeerID) error {
	all := &s.flush.receivers
	start, firstAbsent := len(*all), -1
	for i, id := range peers {
		if p := s.byID[id]; p != nil && p.phase == ready {
			*all = append(*all, uint32(id))
		} else if firstAbsent < 0 {
			firstAbsent = i
		}
	}
	c.Args, c.To = r.Args, (*all)[start:]
	if len(c.To) > 0 {
		s.chargeCall(r.Method, e, &c)
		r.Push(e, c)
	}
	if firstAbsent < 0 {
		return nil
	}
	return r.DropTimes(len(peers)-len(c.To), e, netsys.DropNotReady, "peer %d is loading or not connected", peers[firstAbsent])
}

// broadcast queues a call for every observer, and keeps it for later ones if the method is buffered.
// ranOnCaller says that c skips its caller only because the caller has run it already.
func (s *Server) broadcast(r *core.RPC, e *core.Entity, c callqueue.Call, ranOnCaller bool) error {
	c.Args = r.Args
	if r.Method.Buffered {
		kept := c
		if ranOnCaller {
			kept.Skip = 0 // a caller that sees the entity anew needs the call again
		}
		if err := s.buffer(r, s.record(e), kept); err != nil {
			return err
		}
	}
	s.chargeCall(r.Method, e, &c)
	r.Push(e, c)
	return nil
}
