package level_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/course"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// gameOn returns a game whose level "Hall" is a floor at some height.
func gameOn(height float32) (tickwire.Game, *replica.Kind, *level.Level) {
	s, l := schema.New("halls"), course.Tiles(components.Vec3{X: -5, Y: height, Z: -5}, components.Vec3{X: 5, Z: 5}, 5).Level()
	return tickwire.Game{Schema: s}, level.Declare(s, "Hall", l, 1), l
}

func TestBothSidesHaveADeclaredLevelWhileItIsSpawned(t *testing.T) {
	game, hall, _ := gameOn(2)
	m := matchtest.New(t, game)
	c := m.Join()
	down := systems.Line{From: components.Vec3{Y: 9}, Layers: 1}
	seen := false
	hall.OnSpawn(c.World, func(ecs.Entity) { _, seen = systems.Trace(c.World, down) })

	e := hall.Spawn(m.Server.World, components.Server(), ecs.With(components.At(components.Vec3{Y: 1})))
	m.Step(5)
	assert.True(t, seen, "in the spawn callback")
	for w, want := range map[*ecs.World]ecs.Entity{m.Server.World: e, c.World: c.Replica(e)} {
		hit, _ := systems.Trace(w, down)
		assert.Equal(t, want, hit.Entity)
		assert.InDelta(t, 3, hit.Point.Y, 1e-4)
	}
	m.Server.ChangeScene("void", nil)
	m.Step(10)
	for _, w := range []*ecs.World{m.Server.World, c.World} {
		_, ok := systems.Trace(w, down)
		assert.False(t, ok)
	}
}

func TestAClientWithAnotherLevelIsRefusedByName(t *testing.T) {
	game, _, ours := gameOn(2)
	other, _, theirs := gameOn(2.001)
	m := matchtest.New(t, game)
	c := m.Connect(other, tickwire.ClientConfig{})
	m.Until(func() bool { return c.Disconnected() != nil })
	assert.Equal(t, netsys.SchemaMismatch, c.Disconnected().Reason)
	assert.Equal(t, "level Hall is "+ours.Hash()+" on the server but "+theirs.Hash()+" on the client", c.Disconnected().Detail)
}
