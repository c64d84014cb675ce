package ecs_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

type (
	health int
	armour int
	ammo   int
	frozen struct{}
)

// maxPopulation stops spawning, which nested queries that spawn would make exponential.
const maxPopulation = 10

// record is what an entity should hold. 0 stands for a missing component.
type record struct {
	health health
	armour armour
	ammo   ammo
	frozen bool
}

// model makes the same random changes to a world and to a plain map.
type model struct {
	t       *testing.T
	rand    *rand.Rand
	world   *ecs.World
	handles []ecs.Entity // living and dead
	living  map[ecs.Entity]*record
}

func newModel(t *testing.T, seed uint64) *model {
	return &model{
		t: t, rand: rand.New(rand.NewPCG(seed, 0)), world: ecs.NewWorld(ecs.Config{}),
		handles: []ecs.Entity{{}}, living: map[ecs.Entity]*record{},
	}
}

func (m *model) change() {
	e := m.handles[m.rand.IntN(len(m.handles))]
	r := m.living[e]
	if r == nil {
		r = &record{}
	}
	n := 1 + m.rand.IntN(1000)
	switch m.rand.IntN(9) {
	case 0:
		if len(m.living) == maxPopulation {
			return
		}
		e = m.world.Spawn(ecs.With(health(n)), ecs.With(armour(n+1)))
		m.handles, m.living[e] = append(m.handles, e), &record{health: health(n), armour: armour(n + 1)}
	case 1:
		m.world.Despawn(e)
		delete(m.living, e)
	case 2:
		m.world.Advance(m.world.Tick() + 1)
	case 3, 4:
		r.health = setOrRemove(m, e, health(n))
	case 5:
		r.armour = setOrRemove(m, e, armour(n))
	case 6, 7:
		r.ammo = setOrRemove(m, e, ammo(n))
	case 8:
		r.frozen = !r.frozen
		if r.frozen {
			ecs.Set(m.world, e, frozen{})
		} else {
			ecs.Remove[frozen](m.world, e)
		}
	}
}

func setOrRemove[T ~int](m *model, e ecs.Entity, v T) T {
	if m.rand.IntN(3) == 0 {
		ecs.Remove[T](m.world, e)
		return 0
	}
	ecs.Set(m.world, e, v)
	return v
}

func valueOf[T ~int](w *ecs.World, e ecs.Entity) T {
	if p, ok := ecs.Get[T](w, e); ok {
		return *p
	}
	return 0
}

func (m *model) compare() {
	require.Equal(m.t, len(m.living), m.world.Len())
	for _, e := range m.handles {
		want, alive := m.living[e]
		if !alive {
			want = &record{}
		}
		w := m.world
		require.Equal(m.t, alive, w.Alive(e))
		require.Equal(m.t, *want, record{valueOf[health](w, e), valueOf[armour](w, e), valueOf[ammo](w, e), ecs.Has[frozen](w, e)})
	}
}

// visit runs a random query whose body changes the world and starts further queries.
func (m *model) visit(depth int) {
	width := m.rand.IntN(3)
	matches := []func(*record) bool{
		func(r *record) bool { return r.health != 0 },
		func(r *record) bool { return r.health != 0 && r.armour != 0 && !r.frozen },
		func(r *record) bool { return r.health != 0 && r.armour != 0 && r.ammo != 0 && r.frozen },
	}[width]
	owed, excused := map[ecs.Entity]bool{}, map[ecs.Entity]bool{}
	for e, r := range m.living {
		if matches(r) {
			owed[e] = true
		}
	}
	body := func(e ecs.Entity, h health) *record {
		require.True(m.t, owed[e], "%v is new or was visited before", e)
		delete(owed, e)
		require.Contains(m.t, m.living, e)
		r := *m.living[e]
		require.True(m.t, matches(&r))
		require.Equal(m.t, r.health, h)
		m.change()
		if depth > 0 && m.rand.IntN(6) == 0 {
			m.visit(depth - 1)
		}
		for e := range owed {
			if now := m.living[e]; now == nil || !matches(now) {
				excused[e] = true
			}
		}
		return &r
	}
	m.query(width, body)
	for e := range owed {
		require.True(m.t, excused[e], "%v matched throughout but was skipped", e)
	}
}

func (m *model) query(width int, body func(ecs.Entity, health) *record) {
	switch width {
	case 0:
		for e, h := range ecs.Each[health](m.world) {
			body(e, *h)
		}
	case 1:
		for e, row := range ecs.Each2[health, armour](m.world, ecs.Without[frozen]()) {
			got := *row.B
			require.Equal(m.t, body(e, *row.A).armour, got)
		}
	default:
		for e, row := range ecs.Each3[health, armour, ammo](m.world, ecs.Having[frozen]()) {
			gotArmour, gotAmmo := *row.B, *row.C
			want := body(e, *row.A)
			require.Equal(m.t, want.armour, gotArmour)
			require.Equal(m.t, want.ammo, gotAmmo)
		}
	}
}

func TestWorldAgreesWithAPlainModel(t *testing.T) {
	for seed := range uint64(20) {
		t.Logf("seed %d", seed)
		m := newModel(t, seed)
		for range 30 {
			for range 8 {
				m.change()
			}
			m.visit(2)
			m.compare()
		}
	}
}

func TestOrderDependsOnlyOnTheChangesMade(t *testing.T) {
	order := func(w *ecs.World) (names []string) {
		for e := range ecs.Each[health](w) {
			names = append(names, e.String())
		}
		return names
	}
	for seed := range uint64(20) {
		watched, unwatched := newModel(t, seed), newModel(t, seed)
		for range 300 {
			watched.change()
			unwatched.change()
			order(watched.world)
		}
		require.NotEmpty(t, order(watched.world), "seed %d", seed)
		require.Equal(t, order(unwatched.world), order(watched.world), "seed %d", seed)
	}
}
