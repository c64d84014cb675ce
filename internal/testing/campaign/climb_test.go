package campaign_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

// One seed in climbEvery plays a climb.
const climbEvery = 10

func TestCharactersStayOutOfTheLevelUnderSeededFaults(t *testing.T) {
	runSeeds(t, climbEvery, []string{
		"a character on the ground", "a character in the air", "a character on the lift", "a predicted character",
		"an enter", "a leave", "a new level", "a resumed climber", "a climber at revision 1", "a climber at revision 2",
	}, playClimb)
}

type climb struct {
	trial
	clients []*matchtest.Client
	level   climbLevel
	// inZone is who the trigger's callbacks say is in it.
	inZone map[ecs.Entity]bool
}

func playClimb(t *testing.T, seed uint64, y *tally) {
	r := &climb{trial: newTrial(t, seed, y.counts), inZone: map[ecs.Entity]bool{}}
	game := tickwire.Game{Schema: climbSchema, Server: r.setUpServer, Shared: func(w *ecs.World) error {
		climbSteer.Simulate(w, stepClimber)
		return nil
	}}
	r.match = matchtest.NewWith(t, game, matchtest.Config{Server: tickwire.ServerConfig{
		Seed: seed, ResumeGrace: 20 * time.Second, SendRate: drawRates(t, seed, climbSchema),
	}})
	for range 3 {
		revision := 1 + r.below(2)
		r.count(fmt.Sprint("a climber at revision ", revision))
		r.clients = append(r.clients, r.match.Connect(game, tickwire.ClientConfig{Revision: revision, Setup: r.setUpClient}))
	}
	r.match.Await(r.clients...)
	for range 2 * chaosTicks {
		r.act()
		r.step()
	}
	r.healing = true
	for _, c := range r.clients {
		mendLink(c)
	}
	for range chaosTicks {
		r.step()
	}
	r.check(r.match.Finish(), "convergence: the engine's digests differ")
}

func (r *climb) setUpServer(s *tickwire.Server) error {
	w := s.World
	r.world = w
	r.enterLevel()
	lift := liftKind.Spawn(w, components.Server(), ecs.With(systems.Box(components.Vec3{X: 3, Y: 0.2, Z: 3}, lifts)))
	w.AddSystem("Lift", func(w *ecs.World) error {
		ecs.Set(w, lift, liftPose(w.Tick()))
		return nil
	})
	s.OnJoin(func(p tickwire.Peer) error {
		climberKind.Spawn(w, components.OwnedBy(p.ID),
			ecs.With(climbStart(p.ID)), ecs.With(systems.Character{}), ecs.With(climbMover.Collider(climbers)))
		return nil
	})
	w.Spawn(ecs.With(components.Transform{}), ecs.With(climbZone))
	note := func(inside bool, feature string) func(_, e ecs.Entity) {
		return func(_, e ecs.Entity) {
			r.check(r.inZone[e] != inside, "%s for %v came twice", feature, e)
			r.inZone[e] = inside
			r.count(feature)
		}
	}
	systems.OnTrigger(w, note(true, "an enter"), note(false, "a leave"))
	return nil
}

func climbStart(peer components.PeerID) components.Transform {
	return components.At(components.Vec3{X: float32(peer) / 4, Y: 3})
}

func (r *climb) enterLevel() {
	r.level = pick(r, climbLevels)
	r.level.kind.Spawn(r.world, components.Server())
	for e := range climberKind.All(r.world) {
		peer, _ := replica.OwnerOf(r.world, e).Peer()
		r.must(replica.Teleport(r.world, e, climbStart(peer)))
	}
}

func (r *climb) setUpClient(c *tickwire.Client) error {
	var wish components.Vec3
	c.World.AddSystem("Steer", func(w *ecs.World) error {
		if r.chance(10) {
			wish = components.Yaw(7 * r.rand.Float32()).Rotate(components.Vec3{Z: pick(r, []float32{0, 6, 25})})
		}
		for e := range climberKind.Mine(w) {
			return climbSteer.Set(w, e, climbInput{wish.X, wish.Z, replica.Press(r.chance(20))})
		}
		return nil
	})
	return nil
}

// The first client keeps a perfect link. The others suffer.
func (r *climb) act() {
	switch c, n := pick(r, r.clients[1:]), r.below(200); {
	case n < 20:
		r.spoilLink(c)
	case n == 20 && c.Ready():
		r.tell("peer %d resumes", c.ID())
		r.count("a resumed climber")
		c.Resume()
	case n == 21:
		r.tell("a new level")
		r.count("a new level")
		r.match.Server.ChangeScene("yard", func() error {
			r.enterLevel()
			return nil
		})
	}
}

func (r *climb) step() {
	levelBefore, _ := r.level.kind.One(r.world)
	r.stepMatch()
	now, _ := r.level.kind.One(r.world)
	for e, c := range ecs.Each[systems.Character](r.world) {
		at := r.checkPlace("the server", r.world, r.level, e)
		// A new level moves everyone after the trigger has looked.
		if gap := distanceToCore(at) - climbMover.Radius - climbZone.Radius; now == levelBefore && max(gap, -gap) > 0.1 {
			r.check(r.inZone[e] == (gap < 0), "%v is %v from the trigger, whose callbacks say the opposite", e, gap)
		}
		switch _, _, riding := replica.Parent(r.world, e); {
		case riding:
			r.count("a character on the lift")
		case c.Grounded:
			r.count("a character on the ground")
		default:
			r.count("a character in the air")
		}
	}
	for _, c := range r.clients {
		for _, l := range climbLevels {
			if _, there := l.kind.One(c.World); !there {
				continue
			}
			for e := range climberKind.Mine(c.World) {
				r.checkPlace(fmt.Sprint("peer ", c.ID()), c.World, l, e)
				r.count("a predicted character")
			}
		}
	}
}

// checkPlace allows for a position that has been rounded to the wire's centimetre.
func (r *climb) checkPlace(side string, w *ecs.World, l climbLevel, e ecs.Entity) components.Vec3 {
	at, _ := ecs.Get[components.Transform](w, e)
	fault := l.Fault(at.Position, climbMover.Radius-0.01, climbMover.Height-0.02)
	r.check(fault == "", "on %s, entity %d at %v %s", side, replica.IDOf(w, e), at.Position, fault)
	return at.Position
}

// distanceToCore is from the origin to the segment inside a climber's capsule.
func distanceToCore(center components.Vec3) float32 {
	center.Y = max(center.Y-(climbMover.Height/2-climbMover.Radius), 0)
	return center.Len()
}
