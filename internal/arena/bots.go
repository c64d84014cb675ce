//go:build !js

package arena

import (
	"errors"
	"math"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/netsys/replica"
)

// skill is what sets one kind of bot apart from another.
type skill struct {
	// wobble is how far its aim strays, as a share of the distance.
	wobble float32
	// dawdle is how many seconds it lets a loaded weapon wait.
	dawdle float32
	// beams uses the beam as well as the cannon.
	beams bool
	// cunning leads its shells, aims its beam, picks on the wounded and weaves.
	cunning bool
}

// Bots returns the built-in bots, strongest first.
func Bots() []match.Bot {
	return []match.Bot{
		{Name: "ace", Setup: skill{beams: true, cunning: true}.setUp},
		{Name: "soldier", Setup: skill{wobble: 0.08, dawdle: 0.3, beams: true}.setUp},
		{Name: "rookie", Setup: skill{wobble: 0.5, dawdle: 2.5}.setUp},
	}
}

const (
	// thinkSeconds is how often a bot looks around. In between it holds its course.
	thinkSeconds = 0.13
	// grudgeSeconds is how long a bot remembers an attacker or a report.
	grudgeSeconds = 3
)

// bot is one player's memory. All that it knows comes from its client's world.
type bot struct {
	skill
	w    *ecs.World
	tank ecs.Entity
	// untilThought counts ticks, whose numbers may jump on a client.
	untilThought int

	course Drive
	// roam is where it goes with nothing better to do, and side the way round that it circles.
	roam vec
	side float32

	target     ecs.Entity
	targetAt   vec
	targetWay  vec // metres a second
	guns       Guns
	steadyAt   components.Tick
	nextReport components.Tick
}

func (s skill) setUp(c *tickwire.Client) error {
	w := c.World
	b := &bot{skill: s, w: w, side: 1, roam: randomSpot(w), untilThought: w.Rand().IntN(ticks(w, thinkSeconds))}
	w.AddSystem("arena.Bot", b.play)
	return nil
}

func (b *bot) play(w *ecs.World) (err error) {
	if !w.Alive(b.tank) {
		var ok bool
		b.tank, ok = myTank(w)
		if !ok {
			return nil
		}
	}
	b.untilThought--
	if b.untilThought <= 0 && !wrecked(w, b.tank) {
		b.untilThought = ticks(w, thinkSeconds)
		b.look()
		b.steer()
		err = errors.Join(b.shoot(), b.tellTeam())
	}
	return errors.Join(err, drive.Set(w, b.tank, b.course))
}

// look chooses a target, and notes how it has moved since the last look.
func (b *bot) look() {
	w, me := b.w, position(b.w, b.tank)
	var attacker, best ecs.Entity
	if hit := &ecs.Resource[Effects](w).Damage; hit.within(w, grudgeSeconds) {
		attacker, _ = replica.Resolve(w, hit.Value.By)
	}
	least := float32(math.MaxFloat32)
	for tank, row := range ecs.Each2[components.Transform, Health](w) {
		cost := row.A.Position.Distance(me)
		if b.cunning {
			cost += float32(row.B.HP) / 8
		}
		if tank == b.target || tank == attacker {
			cost -= 4
		}
		if cost < least && row.B.HP > 0 && enemies(w, b.tank, tank) {
			best, least = tank, cost
		}
	}
	same := best == b.target
	b.target, b.targetWay = best, vec{}
	if best.IsZero() {
		return
	}
	at := position(w, best)
	if way := at.Sub(b.targetAt).Scale(1 / (w.Dt() * float32(ticks(w, thinkSeconds)))); same && way.Len() < 2*tankSpeed {
		b.targetWay = way
	}
	b.targetAt = at
}

func (b *bot) tellTeam() error {
	if b.target.IsZero() || get[Crew](b.w, b.tank).Team == 0 || b.w.Tick() < b.nextReport {
		return nil
	}
	b.nextReport = after(b.w, 2*reportSeconds)
	return report.Send(b.w, Report{Enemy: b.targetAt})
}
