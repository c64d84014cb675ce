package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const tourTicks = 120 * second

// feats counts, on the server, what the first player has done.
type feats map[string]int

func watchFeats(w *ecs.World) feats {
	done := feats{}
	var stood components.Vec3 // where the player last had ground
	var grounded, rode bool
	w.AddSystem("watch", func(w *ecs.World) error {
		e, ok := player.One(w)
		if !ok {
			return nil
		}
		at, body := feet(w, e), get[systems.Character](w, e)
		_, _, riding := replica.Parent(w, e)
		climbed := body.Grounded && stood.Y < upstairs/2 && at.Y >= upstairs/2
		for feat, now := range map[string]bool{
			"jump":            grounded && body.Velocity.Y > jumpSpeed/2,
			"drop a storey":   body.Grounded && stood.Y-at.Y > 3,
			"climb stairs":    climbed && !riding && at.X > 6,
			"climb the ramp":  climbed && !riding && at.X < -10,
			"ride the lift":   climbed && riding,
			"leave it on top": rode && !riding && at.Y > upstairs-0.1,
			"visit the well":  ecs.Has[Healing](w, e),
		} {
			if now {
				done[feat]++
			}
		}
		if body.Grounded {
			stood = at
		}
		grounded, rode = body.Grounded, riding
		return nil
	})
	return done
}

// checkTour fails unless the player has been all through the level, and was corrected in under 1% of its ticks.
func checkTour(t *testing.T, done feats, corrections, ticks uint64) {
	t.Logf("%d corrections in %d ticks: %v", corrections, ticks, done)
	for _, feat := range []string{"drop a storey", "climb stairs", "climb the ramp", "ride the lift", "leave it on top", "visit the well"} {
		assert.GreaterOrEqual(t, done[feat], 2, feat)
	}
	assert.Greater(t, done["jump"], 30)
	assert.InDelta(t, tourTicks, ticks, second)
	assert.Less(t, 100*corrections, ticks)
}

func TestARunnerCoversTheLevelAndIsSeldomCorrected(t *testing.T) {
	fixture.SkipIfShort(t)
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed+1), func(t *testing.T) {
			m := newSiege(t, seed+1, Rules{})
			done := watchFeats(m.Server.World)
			c := m.Join(runner.Setup)
			m.Step(tourTicks)
			checkTour(t, done, c.Stats().Corrections, c.Stats().PredictedTicks)
			assert.True(t, m.Finish())
		})
	}
}
