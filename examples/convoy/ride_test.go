package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
)

const rideTicks = 1800

func TestTheDriverAndARiderAreSeldomCorrected(t *testing.T) {
	fixture.SkipIfShort(t)
	onTrips(t, func(t *testing.T, tr trip) {
		logCorrections(t, tr.driver)
		logCorrections(t, tr.rider)
		driverBefore, riderBefore := tr.driver.Stats().Corrections, tr.rider.Stats().Corrections
		var driven float32
		for range rideTicks {
			was := transform(tr.Server.World, tr.truck).Position
			tr.Step(1)
			driven += transform(tr.Server.World, tr.truck).Position.Distance(was)
		}
		ofDriver, ofRider := tr.driver.Stats().Corrections-driverBefore, tr.rider.Stats().Corrections-riderBefore
		t.Logf("in %d ticks and %.0f m, corrections: driver %d, rider %d", rideTicks, driven, ofDriver, ofRider)
		assert.Greater(t, driven, float32(100))
		assert.Less(t, ofDriver, uint64(rideTicks/100))
		assert.Less(t, ofRider, uint64(rideTicks/100))
		assert.True(t, tr.Finish(), "every replica equals the server's world")
	}, rider.Setup)
}

func TestEveryClientDrawsPlayersWhereTheyWereOnTheTruck(t *testing.T) {
	fixture.SkipIfShort(t)
	// A picture is compared with half a second either side. A whole walk would pass near any point of the bed.
	const window = 15
	type picture struct {
		tick int
		by   *matchtest.Client
		of   ecs.Entity
		at   components.Vec3
	}
	onTrips(t, func(t *testing.T, tr trip) {
		var pictures []picture
		paths := map[ecs.Entity][]components.Vec3{}
		for tick := range rideTicks {
			tr.Step(1)
			for _, e := range []ecs.Entity{tr.playerOf(tr.driver), tr.playerOf(tr.rider)} {
				_, local, riding := replica.Parent(tr.Server.World, e)
				require.True(t, riding)
				paths[e] = append(paths[e], local.Position)
				for _, c := range tr.Clients {
					for _, fraction := range frames {
						deck, _ := replica.TransformAt(c.World, c.Replica(tr.truck), fraction)
						body, _ := replica.TransformAt(c.World, c.Replica(e), fraction)
						pictures = append(pictures, picture{tick, c, e, relative(deck, body.Position)})
					}
				}
			}
		}
		worst := map[[2]components.Owner]float32{}
		for _, p := range pictures {
			if p.tick >= window && p.tick < rideTicks-window {
				pair := [2]components.Owner{replica.Self(p.by.World), replica.OwnerOf(tr.Server.World, p.of)}
				worst[pair] = max(worst[pair], distanceToPath(p.at, paths[p.of][p.tick-window:p.tick+window]))
			}
		}
		require.Len(t, worst, 6)
		for pair, off := range worst {
			t.Logf("%v draws %v at most %.1f mm off", pair[0], pair[1], 1000*off)
			assert.Less(t, off, float32(0.01))
		}
	}, rider.Setup)
}

func TestAPlayerStepsOffTheMovingTruckAndOnAgain(t *testing.T) {
	fixture.SkipIfShort(t)
	onTrips(t, func(t *testing.T, tr trip) {
		logCorrections(t, tr.rider)
		w, onServer := tr.rider.World, tr.playerOf(tr.rider)
		me, before := tr.rider.Replica(onServer), tr.rider.Stats()
		tr.driver.World.AddSystem("wait for the rider", func(w *ecs.World) error {
			ride := tr.driver.Replica(tr.truck)
			if transform(w, ride).Position.Distance(transform(w, tr.driver.Replica(onServer)).Position) < bed.Z {
				return nil
			}
			return drive.Set(w, ride, Drive{Brake: true})
		})
		// walkUntil walks towards the truck, or with -1 away from it, until the server has the player on or off.
		walkUntil := func(sign float32, riding bool) {
			tr.Until(func() bool {
				way := transform(w, tr.rider.Replica(tr.truck)).Position.Sub(transform(w, me).Position).Unit().Scale(sign)
				require.NoError(t, act.Set(w, me, Act{X: way.X, Z: way.Z}))
				_, _, attached := replica.Parent(tr.Server.World, onServer)
				return attached == riding
			})
		}
		start := tr.Server.World.Tick()
		for range 10 {
			walkUntil(-1, false)
			walkUntil(1, true)
		}
		ticks, corrections := tr.Server.World.Tick()-start, tr.rider.Stats().Corrections-before.Corrections
		t.Logf("ten times off and on in %d ticks, with %d corrections", ticks, corrections)
		assert.Less(t, corrections, uint64(20), "fewer than one a crossing")
		assert.True(t, tr.Finish())
	})
}

func TestTheWheelPassesFromPlayerToPlayer(t *testing.T) {
	m := matchtest.New(t, game)
	ada, bob := m.Join(), m.Join()
	ride, _ := truck.One(m.Server.World)
	ownerAfter := func(c *matchtest.Client) components.Owner {
		for me := range player.Mine(c.World) {
			require.NoError(t, useWheel.Call(c.World, me, struct{}{}))
		}
		m.Step(5)
		return replica.OwnerOf(m.Server.World, ride)
	}
	assert.Equal(t, replica.Self(ada.World), ownerAfter(ada))
	assert.Equal(t, replica.Self(ada.World), ownerAfter(bob), "the seat is taken")
	assert.Equal(t, components.Server(), ownerAfter(ada))
	assert.Equal(t, replica.Self(bob.World), ownerAfter(bob))

	bob.Close()
	m.Step(60)
	motor, _ := ecs.Get[Engine](m.Server.World, ride)
	assert.Zero(t, motor.Speed, "with no driver the truck stops")
}

func distanceToPath(p components.Vec3, path []components.Vec3) float32 {
	least := float32(math.MaxFloat32)
	for i, to := range path[1:] {
		from, leg := path[i], to.Sub(path[i])
		along := p.Sub(from).Dot(leg) / max(leg.Dot(leg), 1e-12)
		least = min(least, p.Distance(from.Lerp(to, max(0, min(along, 1)))))
	}
	return least
}
