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
	"github.com/tickwire/tickwire/systems"
)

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

// The target is smaller than the way that it goes in half a tick.
func TestAShotHitsWhatWasDrawn(t *testing.T) {
	m, p := seated(t, far)
	_, id := m.firstPawn()
	target := glide(m.w, platform)
	ecs.Set(m.w, target, systems.Sphere(0.02, 0))
	m.step(30)
	for range 9 {
		p.do("advance 0.1")
		require.True(t, p.is("shoot", id, m.id(target)))
		m.step(3)
	}
	m.step(5)
	assert.Equal(t, 9, tallyOf(m.w).traced)
}

func TestAChildAttachesAtTheViewTimeAndALostCornerIsNotCut(t *testing.T) {
	m := newTable(t, far, config{})
	p := m.join(dotnet, "view-margin 100")
	deck, child := platform.Spawn(m.w, components.Server()), hat.Spawn(m.w, components.Server())
	m.step(30)
	require.NoError(t, replica.AttachInPlace(m.w, child, deck))
	m.step(4)
	assert.Equal(t, "0", p.do("parent", m.id(child)), "the news has come, but the view has not got there")
	m.step(3)
	assert.Equal(t, fmt.Sprint(m.id(deck)), p.do("parent", m.id(child)))

	var furthest float32
	for tick := 1; tick <= 20; tick++ {
		place(m.w, child).Position.X = float32(min(tick, 20-tick))
		p.link.Down.LoseDatagrams(tick == 10)
		m.step(1)
		furthest = max(furthest, p.vec("local", m.id(child)).X)
	}
	assert.InDelta(t, 10, furthest, 0.01)
}
