//go:build !js

package arena

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const (
	// duelDistance is how near a bot likes to be to its target.
	duelDistance = 14
	// crateLure is how near the free crate must be to draw a bot away from a fight.
	crateLure = 15
	// lookAhead is how far from a wall a bot starts to go round it.
	lookAhead = 3
)

// steer sets the course until the bot's next thought.
func (b *bot) steer() {
	me := position(b.w, b.tank)
	way := b.wish(me).Unit()
	ahead := me.Add(way.Scale(lookAhead))
	if confine(ahead, edge(b.w)+lookAhead/2) != ahead {
		b.side = -b.side
	}
	if hit, blocked := systems.Trace(b.w, systems.Line{From: me, To: ahead, Radius: tankRadius, Layers: wallLayer}); blocked {
		// Keep to the way round that it has begun, or it would dither behind the wall's middle.
		along := across(hit.Normal)
		if along.Dot(way.Add(vec{X: b.course.X, Z: b.course.Z}.Scale(2))) < 0 {
			along = along.Scale(-1)
		}
		way = along
	}
	way = confine(way, 1)
	b.course = Drive{X: way.X, Z: way.Z}
}

// wish returns the way that the bot would go if there were no walls.
func (b *bot) wish(me vec) vec {
	w := b.w
	if crate, ok := crates.One(w); ok {
		holder, held := replica.HolderOf(w, crate)
		toCrate := position(w, crate).Sub(me)
		if components.OwnedBy(holder) == replica.Self(w) {
			return me.Scale(-1)
		}
		if !held && toCrate.Len() < crateLure {
			return toCrate
		}
	}
	if !b.target.IsZero() {
		return b.duel(me)
	}
	if heard := &ecs.Resource[Effects](w).Report; heard.within(w, grudgeSeconds) {
		b.roam = confine(heard.Value.Enemy, edge(w))
	}
	if b.roam.Distance(me) < 2*lookAhead {
		b.roam = randomSpot(w)
	}
	return b.roam.Sub(me)
}

// duel closes in on the target, and then circles it.
func (b *bot) duel(me vec) vec {
	toTarget := b.targetAt.Sub(me)
	closing := min((toTarget.Len()-duelDistance)/4, 3)
	if !b.cunning {
		return toTarget.Unit().Scale(closing).Add(across(toTarget).Scale(b.side / 2))
	}
	shell := &ecs.Resource[Effects](b.w).Shell
	if shell.within(b.w, thinkSeconds) && shell.Value.Target.Distance(me) < 2*lookAhead && b.w.Rand().IntN(3) == 0 {
		b.side = -b.side
	}
	return toTarget.Unit().Scale(closing).Add(across(toTarget).Scale(2 * b.side))
}

// across returns the unit vector at right angles to a direction on the ground.
func across(way vec) vec { return vec{X: way.Z, Z: -way.X}.Unit() }
