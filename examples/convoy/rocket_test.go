package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
)

// sightings is what one world has seen of one player's rockets.
type sightings struct {
	spawned, withdrawn int
	ended              []components.NetID
	last               map[ecs.Entity]components.Transform
	lookedAt           components.Tick
	// worstJump is the furthest that a rocket strayed in a tick from the stretch that it had to fly.
	// To wait for a late packet is no jump, and to make up for that is one.
	worstJump float32
}

func watchRockets(w *ecs.World, owner components.Owner) *sightings {
	s := &sightings{last: map[ecs.Entity]components.Transform{}}
	rocket.OnSpawn(w, func(e ecs.Entity) {
		if replica.OwnerOf(w, e) == owner {
			s.spawned++
		}
	})
	rocket.OnDespawn(w, func(e ecs.Entity, why replica.DespawnReason) {
		if why == replica.Withdrawn {
			s.withdrawn++
		} else if replica.OwnerOf(w, e) == owner {
			s.ended = append(s.ended, replica.IDOf(w, e))
		}
	})
	return s
}

func (s *sightings) look(w *ecs.World) {
	ticks := w.Tick() - s.lookedAt
	s.lookedAt = w.Tick()
	for e := range rocket.All(w) {
		now := *transform(w, e)
		if was, seen := s.last[e]; seen {
			flight := rocketSpeed * w.Dt()
			if replica.RoleOf(w, e) == replica.OwningClient {
				flight *= float32(ticks) // A clock that adjusts predicts two ticks in a step, or none.
			}
			due := was.Position.Add(was.Forward().Scale(flight))
			s.worstJump = max(s.worstJump, distanceToPath(now.Position, []components.Vec3{was.Position, due}))
		}
		s.last[e] = now
	}
}

func TestEachRocketShowsAtOnceExistsOnceAndFliesSmoothly(t *testing.T) {
	fixture.SkipIfShort(t)
	const shots = 1000
	onTrips(t, func(t *testing.T, tr trip) {
		w, me := tr.rider.World, tr.rider.Replica(tr.playerOf(tr.rider))
		onServer := watchRockets(tr.Server.World, replica.Self(w))
		onOwner, onWatcher := watchRockets(w, replica.Self(w)), watchRockets(tr.watcher.World, replica.Self(w))
		step := func() {
			tr.Step(1)
			onOwner.look(w)
			onWatcher.look(tr.watcher.World)
		}

		late, fromTruck := 0, 0
		for fired := 0; fired < shots; {
			in := Act{Aim: anywhere(w, field), Fire: replica.Press(oneIn(w, 2))}
			if fired > shots*3/4 {
				in.X = 1 // The rider walks off.
			}
			before := onOwner.spawned
			require.NoError(t, act.Set(w, me, in))
			step()
			if !in.Fire {
				continue
			}
			fired++
			if onOwner.spawned != before+1 {
				late++
			}
			if _, _, riding := replica.Parent(w, me); riding {
				fromTruck++
			}
		}
		for range 2 * w.TickRate() {
			step()
		}

		t.Logf("%d rockets, %d from the truck: %d late, %d withdrawn, longest jump %.3f m on the owner and %.3f m on a watcher",
			shots, fromTruck, late, onOwner.withdrawn, onOwner.worstJump, onWatcher.worstJump)
		assert.Zero(t, late)
		assert.Greater(t, fromTruck, shots/2)
		for _, s := range []*sightings{onServer, onOwner, onWatcher} {
			assert.Equal(t, shots, s.spawned)
			assert.Zero(t, s.withdrawn)
			assert.Len(t, s.ended, shots)
			assert.True(t, slices.Equal(slices.Sorted(slices.Values(onServer.ended)), slices.Sorted(slices.Values(s.ended))))
		}
		assert.LessOrEqual(t, max(onOwner.worstJump, onWatcher.worstJump), rocketSpeed*w.Dt())
	})
}
