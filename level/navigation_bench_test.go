package level_test

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/level"
)

var fourPlayers = []components.Vec3{xyz(25, 3.9, 25), xyz(35, 3.9, 45), xyz(5, 3.9, 35), xyz(55, 3.9, 15)}

// scattered returns a building whose goal has been searched, and the centres of 200 chasers on both storeys.
func scattered(t testing.TB) (*hunt, []components.Vec3) {
	h, random := building().hunt(t, 0), rand.New(rand.NewPCG(1, 0))
	h.goal.Set(fourPlayers...)
	h.await(xyz(25, 0, 25))
	require.Equal(t, level.Found, h.status(xyz(25, 0, 25)))
	var chasers []components.Vec3
	for len(chasers) < 200 {
		if p := xyz(60*random.Float32(), 0.9+3*float32(random.IntN(2)), 60*random.Float32()); h.status(p) == level.Found {
			chasers = append(chasers, p)
		}
	}
	return h, chasers
}

// keptMB returns how much of the heap a value holds on to.
func keptMB[T any](build func() T) float64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	v := build()
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(v)
	return (float64(after.HeapAlloc) - float64(before.HeapAlloc)) / 1e6
}

func BenchmarkNavigationBuild(b *testing.B) {
	l := building().level()
	build := func() *level.Navigation {
		nav, err := l.Navigation(chaser)
		require.NoError(b, err)
		return nav
	}
	kept := keptMB(build)
	b.ReportAllocs()
	for b.Loop() {
		build()
	}
	b.ReportMetric(kept, "MB-kept")
}

// The goal moves in every tick, so every tick spends its whole budget.
func BenchmarkNavigationSearchTick(b *testing.B) {
	h := building().hunt(b, 0)
	h.goal.Set(fourPlayers...)
	ticks := h.await(xyz(25, 0, 25))
	b.ReportAllocs()
	for b.Loop() {
		h.goal.Set(fourPlayers[0].Add(xyz(float32(h.Tick()%1000)/250, 0, float32(h.Tick()%7)/2)), fourPlayers[1], fourPlayers[2], fourPlayers[3])
		h.run(1)
	}
	b.ReportMetric(float64(ticks), "ticks/search")
	b.ReportMetric(keptMB(func() *level.Goal {
		// A goal has its full size once a second search has run beside the first one's result.
		goal := h.finder.Goal()
		for i := range 2 {
			goal.Set(fourPlayers[i:]...)
			h.run(4 * ticks)
		}
		return goal
	}), "MB/goal")
	runtime.KeepAlive(h)
}

func BenchmarkNavigationNext200(b *testing.B) {
	h, chasers := scattered(b)
	b.ReportAllocs()
	for b.Loop() {
		for _, p := range chasers {
			h.goal.Next(p)
		}
	}
}

func BenchmarkNavigationPath200(b *testing.B) {
	h, chasers := scattered(b)
	var path []components.Vec3
	b.ReportAllocs()
	for b.Loop() {
		for _, p := range chasers {
			path, _ = h.goal.Path(p, path[:0])
		}
	}
}
