package behaviour_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
)

func TestARemovalHookSeesTheLastValueThoughItsDatagramWasLost(t *testing.T) {
	m := matchtest.New(t, tickwire.Game{Schema: yard})
	w := m.Server.World
	e := crate.Spawn(w, components.Server(), ecs.With(Health{HP: 1}))
	client := m.Join()
	var seen []Health
	ecs.OnRemove(client.World, func(_ ecs.Entity, h *Health) { seen = append(seen, *h) })

	client.Link.Down.LoseDatagrams(true)
	ecs.Set(w, e, Health{HP: 2})
	m.Step(1)
	ecs.Remove[Health](w, e)
	m.Step(1)

	assert.Equal(t, []Health{{HP: 2}}, seen)
}
