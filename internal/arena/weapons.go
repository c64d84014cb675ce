package arena

import (
	"errors"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/systems"
)

// weapon is what the cannon and the beam have in common.
type weapon struct {
	reach  float32 // metres
	reload float32 // seconds
	damage int
}

func cannon() weapon  { return weapon{reach: 30, reload: 0.8, damage: 40} }
func beamGun() weapon { return weapon{reach: 40, reload: 1.5, damage: 20} }

const (
	shellSpeed  = 45 // metres a second
	shellRadius = 0.2
	blastRadius = 1
	// steadySeconds is how long a tank must aim before its beam does double damage.
	steadySeconds = 0.3
	// reachGrace allows for a shooter that has moved on by the time its call arrives.
	reachGrace = 5
)

// flight is a shell's business on the server.
type flight struct {
	shooter ecs.Entity
	left    float32 // metres
}

func serveWeapons(w *ecs.World) {
	setAim.Handle(w, takeAim)
	fire.Handle(w, fireCannon)
	beam.Handle(w, fireBeam)
	w.AddSystem("arena.CollideShells", collideShells)
	w.AddSystem("arena.Move", systems.Move)
}

func takeAim(call rpc.Call, want Aim) error {
	w, tank := call.World, call.Entity
	if want.On && wrecked(w, tank) {
		return rpc.Refuse("the tank is a wreck")
	}
	if now := get[Aim](w, tank); *now != want {
		*now, get[clocks](w, tank).steadyAt = want, after(w, steadySeconds)
	}
	return nil
}

// trigger checks that a weapon may fire, starts its reload, and returns the way to the target.
func (gun weapon) trigger(call rpc.Call, shot Shot, readyAt *components.Tick) (vec, error) {
	w := call.World
	way := shot.Target.Sub(position(w, call.Entity))
	way.Y = 0
	switch {
	case wrecked(w, call.Entity):
		return way, rpc.Refuse("the tank is a wreck")
	case w.Tick() < *readyAt:
		return way, rpc.Refuse("the weapon is reloading")
	case way.Len() > gun.reach+reachGrace:
		return way, rpc.Refuse("the target is out of range")
	}
	*readyAt = after(w, gun.reload)
	return way, nil
}

func fireCannon(call rpc.Call, shot Shot) error {
	w, tank := call.World, call.Entity
	if get[Aim](w, tank).On {
		return rpc.Refuse("the cannon is locked while the tank aims")
	}
	way, err := cannon().trigger(call, shot, &get[Guns](w, tank).Cannon)
	if err != nil {
		return err
	}
	shells.Spawn(w, components.Server(),
		ecs.With(components.Transform{Position: position(w, tank), Rotation: facing(way)}),
		ecs.With(systems.Velocity{Linear: way.Unit().Scale(shellSpeed)}),
		ecs.With(flight{shooter: tank, left: min(way.Len(), cannon().reach)}))
	return onFire.Call(w, tank, shot)
}

// collideShells sweeps each shell along the step that it is about to take, so that none tunnels.
func collideShells(w *ecs.World) (err error) {
	for shell, row := range ecs.Each3[components.Transform, systems.Velocity, flight](w) {
		at, way, f := row.A, row.B.Linear.Unit(), row.C
		step := min(shellSpeed*w.Dt(), f.left)
		hit, struck := systems.Trace(w, systems.Line{From: at.Position, To: at.Position.Add(way.Scale(step)), Radius: shellRadius, Ignore: f.shooter})
		f.left -= step
		if !struck && f.left > 0 {
			continue
		}
		for _, tank := range systems.Overlap(w, systems.Ball{Center: hit.Point, Radius: blastRadius, Layers: tankLayer}, nil) {
			err = errors.Join(err, hurt(w, tank, f.shooter, cannon().damage))
		}
		at.Position = hit.Point // where clients show the blast
		w.Despawn(shell)
	}
	return err
}

func fireBeam(call rpc.Call, shot Shot) error {
	w, tank, gun := call.World, call.Entity, beamGun()
	way, err := gun.trigger(call, shot, &get[Guns](w, tank).Beam)
	if err != nil {
		return err
	}
	if get[Aim](w, tank).On && w.Tick() >= get[clocks](w, tank).steadyAt {
		gun.damage *= 2
	}
	from := position(w, tank)
	hit, _ := systems.TraceAs(w, call.From, systems.Line{From: from, To: from.Add(way.Unit().Scale(gun.reach)), Ignore: tank})
	return errors.Join(onBeam.Call(w, tank, Shot{Target: hit.Point}), hurt(w, hit.Entity, tank, gun.damage))
}

// aimBeam shows the owner its aim at once, a round trip before the server's word on it.
func aimBeam(w *ecs.World, tank ecs.Entity, on bool) error {
	if err := setAim.Call(w, tank, Aim{On: on}); err != nil {
		return err
	}
	return aim.Assume(w, tank, Aim{On: on})
}
