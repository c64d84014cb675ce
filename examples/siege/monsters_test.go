package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
)

func TestAllMonstersReachAPlayerUpstairs(t *testing.T) {
	fixture.SkipIfShort(t)
	m := newSiege(t, 1, Rules{Monsters: 200})
	w := m.Server.World
	prey := playerOf(m, m.Join())
	post := feet(w, prey)
	// A monster that touches the player has arrived, and is taken out of the way of the rest.
	waiting := map[ecs.Entity]bool{}
	for e := range monster.All(w) {
		waiting[e] = true
	}
	assert.Len(t, waiting, 200)
	for len(waiting) > 0 && w.Tick() < 90*second {
		put(t, m, prey, post) // The crowd would push it about.
		m.Step(1)
		for e := range monster.All(w) {
			if position(w, e).Distance(position(w, prey)) < mover.Radius+biteReach {
				delete(waiting, e)
				w.Despawn(e)
			}
		}
	}
	t.Logf("it took %d s", w.Tick()/second)
	assert.InDelta(t, upstairs, post.Y, 0.01)
	for e := range waiting {
		t.Errorf("monster %v is still at %v", replica.IDOf(w, e), feet(w, e))
	}
}
