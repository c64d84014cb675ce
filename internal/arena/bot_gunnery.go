//go:build !js

package arena

import (
	"errors"

	"github.com/tickwire/tickwire/systems"
)

// jitterSeconds is how much longer than it must a bot waits, in case its last call came late.
const jitterSeconds = 0.05

// shoot fires what is loaded, if the target is in range and no wall is in the way.
func (b *bot) shoot() error {
	w := b.w
	aiming := get[Aim](w, b.tank).On
	if b.target.IsZero() {
		return nil
	}
	// The server's word is final, but it comes a round trip after a shot.
	told := get[Guns](w, b.tank)
	beamLoaded := b.beams && w.Tick() >= max(b.guns.Beam, told.Beam)
	cannonLoaded := w.Tick() >= max(b.guns.Cannon, told.Cannon)
	switch {
	case aiming && w.Tick() < b.steadyAt:
		return nil
	case aiming:
		return errors.Join(b.shootBeam(), aimBeam(w, b.tank, false))
	case cannonLoaded && b.targetAt.Distance(position(w, b.tank)) < cannon().reach:
		return b.shootCannon()
	case beamLoaded && b.cunning:
		if _, open := b.sight(b.targetAt, beamGun()); open {
			b.steadyAt = after(w, steadySeconds+jitterSeconds)
			return aimBeam(w, b.tank, true)
		}
	case beamLoaded:
		return b.shootBeam()
	}
	return nil
}

func (b *bot) shootBeam() error {
	shot, open := b.sight(b.targetAt, beamGun())
	if !open {
		return nil
	}
	b.guns.Beam = after(b.w, beamGun().reload+b.dawdle+jitterSeconds)
	return beam.Call(b.w, b.tank, shot)
}

func (b *bot) shootCannon() error {
	at := b.targetAt
	if b.cunning {
		// The target is shown in the past, and goes on while the shell flies.
		const shownSecondsAgo = 0.15
		at = at.Add(b.targetWay.Scale(shownSecondsAgo + at.Distance(position(b.w, b.tank))/shellSpeed))
	}
	shot, open := b.sight(at, cannon())
	if !open {
		return nil
	}
	b.guns.Cannon = after(b.w, cannon().reload+b.dawdle+jitterSeconds)
	return fire.Call(b.w, b.tank, shot)
}

// sight traces on the bot's own replica towards a point, and says whether the shot is worth taking.
func (b *bot) sight(at vec, gun weapon) (Shot, bool) {
	me := position(b.w, b.tank)
	way := at.Sub(me)
	at = at.Add(across(way).Scale(way.Len() * b.wobble * (2*b.w.Rand().Float32() - 1)))
	hit, blocked := systems.Trace(b.w, systems.Line{From: me, To: at, Radius: shellRadius, Layers: wallLayer})
	return Shot{Target: hit.Point}, !blocked && hit.Distance <= gun.reach
}
