package campaign_test

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// scriptedGame uses every section of the wire in a few ticks. It faces forged bytes, so it expects
// nothing, and ignores the errors of what it tries.
func scriptedGame() tickwire.Game {
	return tickwire.Game{Schema: proto, Shared: scriptShared, Server: scriptServer, Client: scriptClient}
}

func ignore(rpc.Call, Note) error { return nil }

func scriptShared(w *ecs.World) error {
	for _, handle := range []func(*ecs.World, func(rpc.Call, Note) error){engrave.Handle, murmur.Handle, pass.Handle, pin.Handle, letter.Handle} {
		handle(w, ignore)
	}
	riddle.Handle(w, func(_ rpc.Call, n Note) (Note, error) { return n, nil })
	stride.Simulate(w, takeStride)
	return nil
}

func scriptServer(s *tickwire.Server) error {
	w := s.World
	command.Handle(w, ignore)
	twitch.Handle(w, ignore)
	replica.AllowGroups(w, func(components.PeerID, replica.Group) bool { return true })
	s.OnReady(func(p tickwire.Peer) error {
		for _, kind := range []int{relic, ball, runner} {
			kinds[kind].Spawn(w, components.OwnedBy(p.ID), ecs.With(Score{}), ecs.With(Paint{}), ecs.With(Badge{}), ecs.With(Trail{[]mark{{1}}}))
		}
		return riddle.AskPeer(w, p.ID, Note{}, 5, func(Note, error) {})
	})
	w.AddSystem("script", func(*ecs.World) error {
		for e, points := range ecs.Each[Score](w) {
			points.Home++
			_, _ = murmur.Call(w, e, Note{}), engrave.Call(w, e, Note{Mark: mark{points.Home}})
		}
		if e, ok := kinds[runner].One(w); ok && w.Tick() == 12 {
			w.Despawn(e)
		}
		if w.Tick() == 15 {
			s.ChangeScene("next", nil)
		}
		return nil
	})
	return nil
}

func scriptClient(c *tickwire.Client) error {
	w, turn := c.World, 0
	for _, component := range declared {
		component.onChange(w, func(ecs.Entity) {})
	}
	w.AddSystem("script", func(*ecs.World) error {
		turn++
		for e := range kinds[runner].Mine(w) {
			_, _ = stride.Set(w, e, Stride{By: 1}), twitch.Call(w, e, Note{})
		}
		for e := range kinds[ball].All(w) {
			if holder, _ := replica.HolderOf(w, e); holder == c.ID() {
				transformOf(w, e).Position.X = float32(turn)
			}
			if turn%4 == 0 {
				_ = replica.TakeControl(w, e, func(bool) {})
			} else if turn%7 == 0 {
				_ = replica.ReleaseControl(w, e)
			}
		}
		if e, ok := kinds[relic].One(w); ok {
			if replica.RoleOf(w, e) == replica.OwningClient {
				ecs.Set(w, e, Paint{mark{byte(turn)}})
			}
			_ = []func() error{
				func() error { return command.Call(w, e, Note{Padding: []byte("go")}) },
				func() error { return pass.Call(w, e, rpc.AllViaServer, Note{}) },
				func() error { return pass.Call(w, e, rpc.Peers(1, 2), Note{}) },
				func() error { return pin.Call(w, e, rpc.Others, Note{}) },
				func() error { return riddle.Ask(w, Note{}, 5, func(Note, error) {}) },
				func() error { return replica.JoinGroup(w, 1) },
				func() error { return replica.RequestOwnership(w, e, func(bool) {}) },
			}[turn%7]()
		}
		return nil
	})
	return nil
}
