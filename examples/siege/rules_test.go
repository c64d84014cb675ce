package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/systems"
)

// hold has a client give the same input in every tick, until the test changes it.
func hold(c *matchtest.Client) *Act {
	in := &Act{}
	c.World.AddSystem("hold", func(w *ecs.World) error {
		me, _ := player.One(w)
		return act.Set(w, me, *in)
	})
	return in
}

func TestTheGateStopsPlayersAndMonstersWhileItIsShut(t *testing.T) {
	m := newSiege(t, 1, Rules{Monsters: 1})
	w, c := m.Server.World, m.Join()
	me, in := playerOf(m, c), hold(c)
	e, _ := gate.One(w)
	beast, _ := monster.One(w)
	wall := position(w, e).Z // The yard is on the side of greater Z.
	// comesThrough reports whether a monster outside the gate is in the yard soon after.
	comesThrough := func() bool {
		put(t, m, me, components.Vec3{Z: wall + 3})
		put(t, m, beast, components.Vec3{Z: wall - 3})
		m.Step(3 * second)
		return position(w, beast).Z > wall
	}
	use := func() {
		require.NoError(t, useGate.Call(c.World, c.Replica(me), struct{}{}))
		m.Step(second)
	}

	use() // from upstairs, which is too far
	assert.True(t, comesThrough())
	use()
	assert.False(t, comesThrough())
	assert.Greater(t, flat(position(w, beast)).Distance(flat(position(w, e))), float32(5), "it is on its way to the breach")

	before := c.Stats().Corrections
	in.Z = -1
	m.Step(second)
	assert.Greater(t, position(w, me).Z, wall)
	assert.Equal(t, before, c.Stats().Corrections, "the client knows of the gate")
	use()
	assert.Less(t, position(w, me).Z, wall)
}

func TestMonstersBiteAndTheWellHeals(t *testing.T) {
	m := newSiege(t, 1, Rules{Monsters: 1, Bite: 40})
	w := m.Server.World
	me, yard := playerOf(m, m.Join()), components.Vec3{Z: -12}
	beast, _ := monster.One(w)
	put(t, m, me, yard)
	put(t, m, beast, yard.Add(components.Vec3{X: 2}))
	m.Until(func() bool { return get[Score](w, me).Deaths == 1 })
	assert.InDelta(t, upstairs, feet(w, me).Y, 0.01)

	get[Health](w, me).Points = 10
	e, _ := well.One(w)
	get[Monster](w, beast).Speed = 0
	put(t, m, beast, components.Vec3{Z: -22})
	put(t, m, me, flat(position(w, e)))
	m.Step(2 * second)
	assert.Equal(t, 60, get[Health](w, me).Points)
	put(t, m, me, yard)
	m.Step(2 * second)
	assert.Equal(t, 60, get[Health](w, me).Points)
}

func TestNoPerchIsSafe(t *testing.T) {
	for name, perch := range map[string]components.Vec3{"crate": {X: 9.5, Y: 0.8, Z: -10}, "parapet": {Y: upstairs + 0.9, Z: -1.75}} {
		m := newSiege(t, 1, Rules{Monsters: 8, Bite: 1})
		w := m.Server.World
		me := playerOf(m, m.Join())
		put(t, m, me, perch)
		m.Step(30 * second)
		assert.Less(t, get[Health](w, me).Points, fullHealth, name)
	}
}

func TestShotsKillWhatThePlayerSeesButNotThroughAWall(t *testing.T) {
	m := newSiege(t, 1, Rules{Monsters: 1, Shot: 50})
	w, c := m.Server.World, m.Join()
	me, in := playerOf(m, c), hold(c)
	beast, _ := monster.One(w)
	shootFrom := func(floor components.Vec3) {
		put(t, m, me, floor)
		put(t, m, beast, components.Vec3{X: -5, Z: -22})
		m.Step(second / 2)
		for tick := 0; tick < second && w.Alive(beast); tick++ {
			*in = Act{Aim: position(c.World, c.Replica(beast)), Fire: true}
			m.Step(1)
		}
		in.Fire = false
	}

	shootFrom(components.Vec3{X: -5, Z: -14})
	assert.Equal(t, fullHealth, get[Health](w, beast).Points)
	assert.InDelta(t, -17, get[Tracer](c.World, c.Replica(me)).To.Z, 0.3, "the shots end at the curtain wall")
	shootFrom(components.Vec3{X: 10, Z: -22})
	assert.False(t, w.Alive(beast))
	assert.Equal(t, 1, get[Score](w, me).Kills)
	m.Step(1)
	_, replaced := monster.One(w)
	assert.True(t, replaced)
}

func TestOnlyItsOwnerIsSentACharacter(t *testing.T) {
	m := newSiege(t, 1, Rules{Monsters: 1})
	c, other := m.Join(), m.Join()
	beast, _ := monster.One(m.Server.World)
	assert.True(t, ecs.Has[systems.Character](c.World, c.Replica(playerOf(m, c))))
	assert.False(t, ecs.Has[systems.Character](other.World, other.Replica(playerOf(m, c))))
	assert.False(t, ecs.Has[systems.Character](c.World, c.Replica(beast)))
}
