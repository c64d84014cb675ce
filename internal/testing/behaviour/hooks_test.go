package behaviour_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// journalHooks notes each addition and removal of a T in a world's diary.
func journalHooks[T any](w *ecs.World) {
	ecs.OnAdd(w, func(_ ecs.Entity, v *T) { diaryOf(w).write("add %T%v", *v, *v) })
	ecs.OnRemove(w, func(_ ecs.Entity, v *T) { diaryOf(w).write("remove %T%v", *v, *v) })
}

func TestAClientsAddHookFindsAWholeEntity(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	var seen []string
	ecs.OnAdd(c.World, func(e ecs.Entity, h *Health) {
		seen = append(seen, fmt.Sprint(*h, *valueOf[Purse](c.World, e), valueOf[components.Transform](c.World, e).Position.X))
	})
	spawnCrate(w, 5, ecs.With(Purse{6}), ecs.With(components.At(components.Vec3{X: 7})))
	later := crate.Spawn(w, components.Nobody(), ecs.With(Purse{1}))
	m.Step(1)
	valueOf[Purse](w, later).Gold = 2
	ecs.Set(w, later, Health{3})
	m.Step(1)
	assert.Equal(t, []string{"{5} {6} 7", "{3} {2} 0"}, seen)
}

func TestAClientsHooksSeeWhatTheServersSawHoweverAddsAndRemovalsFall(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		m, w := openYard(t)
		e, c := crate.Spawn(w, components.Nobody()), m.Join()
		health.OnChange(c.World, func(e ecs.Entity, _, _ Health) { assert.True(t, ecs.Has[Health](c.World, e), "seed %d", seed) })
		for _, world := range []*ecs.World{w, c.World} {
			journalHooks[Health](world)
			journalHooks[Brand](world)
			diaryOf(world).read()
		}
		for n := range int32(120) {
			switch random.IntN(6) {
			case 0:
				ecs.Set(w, e, Health{n})
			case 1:
				ecs.Remove[Health](w, e)
			case 2:
				if !ecs.Has[Brand](w, e) {
					ecs.Set(w, e, Brand{n})
				}
			case 3:
				ecs.Remove[Brand](w, e)
			default:
				m.Step(1)
			}
		}
		m.Step(1)
		server, client := diaryOf(w).read(), diaryOf(c.World).read()
		// An add hook on a client sees the value at the end of its tick, or of its life.
		assert.Equal(t, only(server, "Brand", ""), only(client, "Brand", ""), "seed %d", seed)
		assert.Equal(t, only(server, "Health", "add"), only(client, "Health", "add"), "seed %d", seed)
		assert.True(t, m.Finish(), "seed %d", seed)
	}
}

// only returns the lines about one component, and cuts the values off those that start with a word.
func only(lines []string, component, blank string) (kept []string) {
	for _, line := range lines {
		if blank != "" && strings.HasPrefix(line, blank) {
			line, _, _ = strings.Cut(line, "{")
		}
		if strings.Contains(line, component) {
			kept = append(kept, line)
		}
	}
	return kept
}

func TestAReleasedClientGetsTheNewValueOfASpawnOnlyComponentThatWasRenewed(t *testing.T) {
	m, w := openYard(t)
	e, c := spawnCrate(w, 1, ecs.With(Brand{1})), m.Connect(yardGame(), tickwire.ClientConfig{Revision: 1})
	m.Await(c)
	ecs.Remove[Brand](w, e)
	ecs.Set(w, e, Brand{2})
	m.Step(1)
	assert.Equal(t, Brand{2}, *seenBy[Brand](c, e))
}

func TestANewOwnerIsNotShownWhatWasRemovedForTheOldOne(t *testing.T) {
	m, w := openYard(t)
	a, b := m.Join(), m.Join()
	e := crate.Spawn(w, components.OwnedBy(a.ID()))
	m.Step(2)
	sent := recordPath(b.Link.Down)
	ecs.Set(w, e, Orders{"for A alone"})
	ecs.Remove[Orders](w, e)
	require.NoError(t, replica.SetOwner(w, e, components.OwnedBy(b.ID())))
	m.Step(2)
	assert.NotContains(t, sent.String(), "for A alone")
}
