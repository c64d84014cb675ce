package csharp_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

var lossy = netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.02}

func TestAPawnMovesAtOnceAndItsChecksumsMatch(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	p.do("move 1 0 jump")
	m.step(1)
	assert.InDelta(t, 4.0/30, p.vec("at", id).X, 1e-5)
	assert.Zero(t, place(m.w, e).Position.X)
	exact := p.number("exact")
	m.step(100)
	assert.Zero(t, p.number("corrections"))
	assert.Equal(t, exact, p.number("exact"), "the server has had no cause to send its exact state")
	assert.Zero(t, m.Server.Stats().GuessedInputs)
	assert.Equal(t, 1, get[Fuel](m.w, e).Jumps)
}

func TestDriftWithinTheToleranceIsNoCorrection(t *testing.T) {
	m, p := seated(t, lossy)
	_, id := m.firstPawn()
	p.do("busy true")
	p.do("drift 0.0001")
	m.step(600)
	assert.Less(t, p.number("corrections"), 6.0)
	assert.Less(t, p.vec("at", id).Y, float32(0.01), "and it does not add up")
	p.do("drift 0.01")
	m.step(30)
	assert.Greater(t, p.number("corrections"), 6.0)
}

func TestACorrectionIsReplayedAndEased(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	p.do("move 1 0")
	m.step(20)
	before := p.vec("at", id)
	place(m.w, e).Position.Z = 3
	ticks := 0
	m.until(func() bool { ticks++; return p.number("corrections") > 0 })
	assert.InDelta(t, before.X+float32(ticks-1)*4/30, p.vec("at", id).X, 1e-4, "no input is lost")
	assert.InDelta(t, 3, p.vec("at", id).Z, 1e-4)
	assert.Less(t, p.vec("drawn", id).Z, float32(2.5))
	m.step(10)
	assert.InDelta(t, 3, p.vec("drawn", id).Z, 0.01)
	assert.Equal(t, []string{"corrected Pawn tickwire.Transform"}, p.heard("corrected"))

	require.NoError(t, replica.Teleport(m.w, e, components.At(vec{X: place(m.w, e).Position.X, Z: 6})))
	m.until(func() bool { return p.number("corrections") > 1 })
	assert.InDelta(t, 6, p.vec("drawn", id).Z, 1e-4, "a teleport is not eased")
}

func TestPressesActOnceThroughAnOutage(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	p.link.Up.LoseDatagrams(true)
	for range 10 {
		p.do("move 0 0 jump")
		m.step(3)
	}
	p.do("still")
	p.link.Up.LoseDatagrams(false)
	m.step(40)
	assert.Equal(t, 10, get[Fuel](m.w, e).Jumps)
	assert.Equal(t, "10", p.do("jumps", id))

	// The counts wrap round.
	corrections := p.number("corrections")
	for range 246 {
		p.do("move 0 0 jump")
		m.step(1)
	}
	exact := p.number("exact")
	m.step(30)
	assert.Equal(t, 256, get[Fuel](m.w, e).Jumps)
	assert.Equal(t, corrections, p.number("corrections"))
	assert.Equal(t, exact, p.number("exact"))
}

func TestAStepAddsAndRemovesAPredictedComponent(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	p.do("move 0 0 duck")
	m.step(11)
	assert.InDelta(t, 2, p.number("zeal", id), 1e-4)
	get[Zeal](m.w, e).Level += 10
	m.step(10)
	assert.InDelta(t, 13, p.number("zeal", id), 1e-4, "the correction has the exact value, which the wire would round")
	p.do("move 0 0 jump")
	for range 10 {
		m.step(1)
		require.Equal(t, "-1", p.do("zeal", id))
	}
	assert.Equal(t, []string{"corrected Pawn zeal"}, p.heard("corrected"))
	m.finish()
}

func TestPredictedSpawns(t *testing.T) {
	m, p := seated(t, far)
	fire := func(then func()) []string {
		p.events = nil
		p.do("move 0 0 fire")
		m.step(1)
		assert.Equal(t, "0", p.do("rockets"), "it is there at once, with no NetID")
		then()
		m.step(60)
		return append(p.heard("start"), p.heard("stop")...)
	}
	assert.Equal(t, []string{"start Rocket 0", "stop Rocket 2 Destroyed"}, fire(func() {}))
	assert.Zero(t, p.number("corrections"))

	p.link.Up.DropDatagrams(8)
	assert.Equal(t, []string{"start Rocket 0", "stop Rocket 3 Destroyed"}, fire(func() {}), "the press acts late")
	assert.Equal(t, []string{"start Rocket 0", "stop Rocket 4 Destroyed"}, fire(func() {
		p.link.Down.HoldStream()
		m.step(15)
		p.link.Down.ReleaseStream()
	}), "the commit comes late")

	tallyOf(m.w).jammed = true
	assert.Equal(t, []string{"start Rocket 0", "stop Rocket 0 Withdrawn"}, fire(func() {}))
	m.finish()
}

func TestARiderIsNotCorrectedOnATurningPlatform(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	deck := glide(m.w, platform)
	m.w.AddSystem("turn", func(w *ecs.World) error {
		place(w, deck).Rotation = components.Yaw(float32(w.Tick()) / 50)
		return nil
	})
	helmet := hat.Spawn(m.w, components.Server())
	require.NoError(t, replica.Attach(m.w, helmet, e, components.At(vec{Y: 2})))
	m.step(20)
	p.do("move 0.2 0 ride")
	m.step(1)
	assert.Equal(t, fmt.Sprint(m.id(deck)), p.do("parent", id))
	for range 60 {
		m.step(1)
		require.InDelta(t, 0, p.vec("at", m.id(helmet)).Sub(p.vec("at", id)).Distance(vec{Y: 2}), 1e-3)
		require.InDelta(t, 0, p.vec("drawn", m.id(helmet)).Sub(p.vec("drawn", id)).Distance(vec{Y: 2}), 1e-3)
	}
	p.do("move 0 0")
	m.step(20)
	assert.Equal(t, "0", p.do("parent", id))
	assert.Empty(t, p.heard("corrected"))
	m.finish()
}

func TestAPassengerIsPredictedWithItsVehicle(t *testing.T) {
	m, p := seated(t, far)
	vehicle, id := m.firstPawn()
	passenger := pawn.Spawn(m.w, components.OwnedBy(1), ecs.With(Fuel{}))
	require.NoError(t, replica.Attach(m.w, passenger, vehicle, components.At(vec{Z: 1})))
	m.step(10)
	p.do("move 1 0")
	for tick := range 30 {
		if tick == 10 {
			place(m.w, vehicle).Position.Y = 2
		}
		m.step(1)
		require.InDelta(t, 0, p.vec("at", m.id(passenger)).Sub(p.vec("at", id)).Distance(vec{Z: 1}), 1e-4)
		require.InDelta(t, 0, p.vec("drawn", m.id(passenger)).Sub(p.vec("drawn", id)).Distance(vec{Z: 1}), 1e-4)
	}
	assert.Equal(t, []string{"corrected Pawn tickwire.Transform"}, p.heard("corrected"), "only the vehicle was wrong")

	require.NoError(t, replica.SetOwner(m.w, vehicle, components.Server()))
	m.step(10)
	m.finish()
}
