package csharp_test

import (
	"fmt"
	"slices"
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

func TestOthersMoveEvenly(t *testing.T) {
	for name, server := range map[string]config{"every tick": {}, "every third": {SendRate: 10}} {
		t.Run(name, func(t *testing.T) {
			m := newTable(t, netsys.Conditions{Latency: 50 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.02}, server)
			ids := []components.NetID{m.id(glide(m.w, platform)), m.id(glide(m.w, cloud))}
			p := m.join(dotnet)
			m.step(150)
			uneven, last := 0, []float32{p.vec("at", ids[0]).X, p.vec("at", ids[1]).X}
			for range 300 {
				m.step(1)
				for i, id := range ids {
					now := p.vec("at", id).X
					if moved := now - last[i]; moved < 0.085 || moved > 0.115 {
						uneven++
					}
					last[i] = now
				}
			}
			assert.LessOrEqual(t, uneven, 12, "of 600")
			assert.Less(t, last[1], last[0], "the slower kind is further in the past")
			p.do("advance 0.5")
			assert.InDelta(t, last[0]+0.05, p.vec("drawn", ids[0]).X, 0.005)
		})
	}
}

func TestARestAndATeleportAreNotSmeared(t *testing.T) {
	m, p := seated(t, far)
	e := platform.Spawn(m.w, components.Server(), ecs.With(Heat(0)))
	m.step(20)
	p.do("advance 0.5")
	path := func(question string) (values []float64) {
		for range 20 {
			m.step(1)
			values = append(values, p.number(question, m.id(e)))
		}
		return slices.Compact(values)
	}
	place(m.w, e).Position.X = 8
	assert.Equal(t, []float64{0, 4, 8}, path("drawn"))
	require.NoError(t, replica.Teleport(m.w, e, components.At(vec{X: 50})))
	assert.Equal(t, []float64{8, 50}, path("drawn"))
	*get[Heat](m.w, e) = 6
	assert.Equal(t, []float64{0, 3, 6}, path("heat"))
}

func TestWhatIsOnViewTimeWaitsForTheView(t *testing.T) {
	m := newTable(t, far, config{SendRate: 10})
	p := m.join(dotnet)
	m.step(60)
	p.events = nil
	shell := rocket.Spawn(m.w, components.Server())
	require.NoError(t, boom.Call(m.w, shell, 1))
	glide(m.w, platform)
	m.await(p, "start")
	assert.Equal(t, []string{"start Platform 3"}, p.events)
	m.await(p, "boom")
	assert.Equal(t, []string{"start Platform 3", "start Rocket 2", "boom 1 on Rocket 2"}, p.events)
	shown := 0
	m.until(func() bool { shown++; return !p.is("has 2") })
	m.await(p, "stop Rocket 2 Destroyed")
	assert.InDelta(t, 30, shown, 3, "it is shown for as long as it lived")
}
