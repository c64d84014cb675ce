//go:build !js

package arena

import (
	"errors"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

// What an agent observes. A direction takes two numbers, ahead and aside, where ahead is towards the
// nearest enemy, or the centre if none is in view. A duel then looks the same all over the arena.
const (
	seesHealth = iota
	seesCannonLoaded
	seesBeamLoaded
	seesCentreAhead
	seesCentreAside
	seesCrateAhead
	seesCrateAside
	seesCrateInTow
	seesEnemy
	seesEnemyDistance
	seesEnemyHealth
	seesEnemySpeedAhead
	seesEnemySpeedAside
	seesWallBetween
	seesWallDistance
	seesWallSlant
	observationSize
)

// The choices of an action, and the options of the last.
const (
	chooseCourse, chooseAim, chooseWeapon = 0, 1, 2
	holdFire, useCannon, useBeam          = 0, 1, 2
)

// courses and aims are in degrees from ahead. One more course, the last, is to stand still.
var (
	courses = []float64{0, 45, 90, 135, 180, -135, -90, -45}
	aims    = []float64{-135, -90, -45, -30, -20, -10, 0, 10, 20, 30, 45, 90, 135}
)

// Env returns the arena as an environment for training.
func Env() train.Env {
	return train.Env{
		Name:         "tank-1",
		Observations: observationSize,
		Choices:      []int{chooseCourse: len(courses) + 1, chooseAim: len(aims), chooseWeapon: useBeam + 1},
		NewAgent:     func(w *ecs.World) train.Agent { return &agent{w: w} },
		Reward:       reward,
	}
}

// reward counts damage instead of kills, which are too rare to learn from at first.
func reward(w *ecs.World, peer components.PeerID) float64 {
	tank, ok := tankOf(w, peer)
	if !ok {
		return 0
	}
	damage := get[damageTally](w, tank)
	return (float64(damage.dealt)-float64(damage.taken)/2)/fullHealth + float64(get[Score](w, tank).Crates)
}

// agent is what a learning tank remembers from its last observation.
type agent struct {
	w    *ecs.World
	tank ecs.Entity
	// ahead is a unit vector.
	ahead   vec
	enemy   ecs.Entity
	enemyAt vec
	seenAt  components.Tick
	// guns is when the weapons will be loaded, which the server says only a round trip after a shot.
	guns Guns
}

func (a *agent) Observe(out []float32) {
	w := a.w
	if !w.Alive(a.tank) {
		a.tank, _ = myTank(w)
	}
	if a.tank.IsZero() {
		return
	}
	me := position(w, a.tank)
	a.observeEnemy(out, me)
	told := get[Guns](w, a.tank)
	a.guns = Guns{Cannon: max(a.guns.Cannon, told.Cannon), Beam: max(a.guns.Beam, told.Beam)}
	out[seesHealth] = float32(get[Health](w, a.tank).HP) / fullHealth
	out[seesCannonLoaded], out[seesBeamLoaded] = oneIf(w.Tick() >= a.guns.Cannon), oneIf(w.Tick() >= a.guns.Beam)
	out[seesCentreAhead], out[seesCentreAside] = a.relative(me.Scale(-1 / beamGun().reach))
	if crate, ok := crates.One(w); ok {
		holder, held := replica.HolderOf(w, crate)
		out[seesCrateAhead], out[seesCrateAside] = a.relative(position(w, crate).Sub(me).Scale(1 / beamGun().reach))
		out[seesCrateInTow] = oneIf(held && components.OwnedBy(holder) == replica.Self(w))
	}
}

// observeEnemy chooses the enemy, and with it the way ahead.
func (a *agent) observeEnemy(out []float32, me vec) {
	w, before, wasAt, elapsed := a.w, a.enemy, a.enemyAt, float32(a.w.Tick()-a.seenAt)*a.w.Dt()
	a.enemy, a.enemyAt, a.seenAt = ecs.Entity{}, vec{}, w.Tick()
	for tank, row := range ecs.Each2[components.Transform, Health](w) {
		nearer := a.enemy.IsZero() || row.A.Position.Distance(me) < a.enemyAt.Distance(me)
		if nearer && row.B.HP > 0 && enemies(w, a.tank, tank) {
			a.enemy, a.enemyAt = tank, row.A.Position
		}
	}
	a.ahead = a.enemyAt.Sub(me).Unit()
	if a.ahead == (vec{}) {
		a.ahead = vec{Z: 1}
	}
	if a.enemy.IsZero() {
		return
	}
	out[seesEnemy], out[seesEnemyDistance] = 1, a.enemyAt.Distance(me)/cannon().reach
	out[seesEnemyHealth] = float32(get[Health](w, a.enemy).HP) / fullHealth
	if moved := a.enemyAt.Sub(wasAt); a.enemy == before && moved.Len() < 2*tankSpeed*elapsed { // more is a respawn
		out[seesEnemySpeedAhead], out[seesEnemySpeedAside] = a.relative(moved.Scale(1 / (tankSpeed * elapsed)))
	}
	if hit, blocked := systems.Trace(w, systems.Line{From: me, To: a.enemyAt, Radius: shellRadius, Layers: wallLayer}); blocked {
		out[seesWallBetween], out[seesWallDistance] = 1, hit.Distance/cannon().reach
		_, out[seesWallSlant] = a.relative(hit.Normal)
	}
}

func (a *agent) Act(action []float32) error {
	w := a.w
	if !w.Alive(a.tank) {
		return nil
	}
	var way vec
	if course := int(action[chooseCourse]); course < len(courses) {
		way = confine(a.turn(courses[course]), 1)
	}
	return errors.Join(drive.Set(w, a.tank, Drive{X: way.X, Z: way.Z}), a.shoot(int(action[chooseWeapon]), aims[int(action[chooseAim])]))
}

// shoot does nothing until the weapon is loaded.
func (a *agent) shoot(choice int, degrees float64) error {
	w, gun, method, readyAt := a.w, cannon(), fire, &a.guns.Cannon
	if choice == useBeam {
		gun, method, readyAt = beamGun(), beam, &a.guns.Beam
	}
	if choice == holdFire || w.Tick() < *readyAt || wrecked(w, a.tank) {
		return nil
	}
	*readyAt = after(w, gun.reload+jitterSeconds)
	return method.Call(w, a.tank, Shot{Target: position(w, a.tank).Add(a.turn(degrees).Scale(gun.reach))})
}

func (a *agent) aside() vec { return vec{X: a.ahead.Z, Z: -a.ahead.X} }

func (a *agent) relative(v vec) (ahead, aside float32) { return v.Dot(a.ahead), v.Dot(a.aside()) }

func (a *agent) turn(degrees float64) vec {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return a.ahead.Scale(float32(cos)).Add(a.aside().Scale(float32(sin)))
}

func oneIf(set bool) float32 {
	if set {
		return 1
	}
	return 0
}
