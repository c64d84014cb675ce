package campaign_test

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// scriptedRally is as scriptedGame, for counted presses, exact state, predicted spawns, attachments
// and calls that wait for the view.
func scriptedRally() tickwire.Game {
	return tickwire.Game{Schema: rallySchema, Shared: scriptRallyShared, Server: scriptRallyServer, Client: scriptRallyClient}
}

func scriptRallyShared(w *ecs.World) error {
	pad.Simulate(w, func(s replica.Step, in Pad) { _ = stepPad(s, in) })
	rocket.Simulate(w, func(s replica.Step) {
		if stepRocket(s) && replica.RoleOf(w, s.Entity) == replica.Authority {
			w.Despawn(s.Entity)
		}
	})
	bang.Handle(w, func(rpc.Call, uint32) error { return nil })
	return nil
}

func scriptRallyServer(s *tickwire.Server) error {
	w := s.World
	s.OnReady(func(p tickwire.Peer) error {
		owner := components.OwnedBy(p.ID)
		parent := truck.Spawn(w, owner)
		for _, kind := range []*replica.Kind{trooper, parcel} {
			child := kind.Spawn(w, owner)
			_ = replica.AttachInPlace(w, child, parent)
			parent = child
		}
		flare.Spawn(w, components.Server())
		return nil
	})
	w.AddSystem("script", func(*ecs.World) error {
		for e := range flare.All(w) {
			_ = bang.Call(w, e, 1)
		}
		// A push that the owner cannot predict makes the server send exact state.
		if e, ok := truck.One(w); ok && w.Tick()%3 == 0 {
			transformOf(w, e).Position.Z += 0.37
		}
		return nil
	})
	return nil
}

func scriptRallyClient(c *tickwire.Client) error {
	w, turn := c.World, 0
	replica.OnCorrection(w, func(replica.Correction) {})
	w.AddSystem("script", func(*ecs.World) error {
		turn++
		in := Pad{X: 1, Turn: 1, Salvo: uint8(turn % maxSalvo), Fire: turn%7 == 0, Guard: turn%6 == 0, Board: turn%5 == 0}
		if e, ok := truck.One(w); ok && turn%2 == 0 {
			in.Ride = replica.IDOf(w, e)
		}
		for _, e := range allOf(steeredKinds, w) {
			_ = pad.Set(w, e, in)
		}
		for _, e := range allOf(rallyKinds, w) {
			replica.TransformAt(w, e, 0.5)
		}
		return nil
	})
	return nil
}
