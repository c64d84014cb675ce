package ecs

import (
	"fmt"
	"math/rand/v2"
	"time"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/defaults"
)

// Config sets up a world. The zero value is usable.
type Config struct {
	// Seed fixes the numbers that [World.Rand] gives.
	Seed uint64
	// TickRate is in ticks per second. Zero means 30.
	TickRate int
}

// World holds the entities, resources, systems and timers of one side of a match.
// Make one with [NewWorld].
type World struct {
	// index allocates entities and answers queries. Its components are slot numbers in the stores.
	index     arche.World
	tag       *worldTag
	states    []entityState // by entity id
	alive     int
	onDespawn []func(Entity)
	spawnIDs  []arche.ID // scratch space for Spawn

	stores    typeTable
	columns   []*column // the stores again, in order of first use
	retiring  []*column // those with slots to recycle
	resources typeTable
	queries   []*query

	phases [phaseCount][]*system
	timers timerQueue
	made   time.Time // systems are timed from here, since time.Since is quicker than time.Now

	tick     components.Tick
	tickRate int
	rand     *rand.Rand
}

// NewWorld returns an empty world at tick 0. It panics if the tick rate is negative.
func NewWorld(c Config) *World {
	w := &World{
		index:     arche.NewWorld(),
		made:      time.Now(),
		tag:       newWorldTag(),
		stores:    newTypeTable(),
		resources: newTypeTable(),
		rand:      rand.New(rand.NewPCG(c.Seed, ^c.Seed)),
	}
	w.SetTickRate(c.TickRate)
	return w
}

// Tick returns the number of the current tick, or 0 before the first.
func (w *World) Tick() components.Tick { return w.tick }

// Dt returns the length of a tick in seconds.
func (w *World) Dt() float32 { return 1 / float32(w.tickRate) }

// TickRate returns the number of ticks in a second.
func (w *World) TickRate() int { return w.tickRate }

// SetTickRate changes what [World.TickRate] and [World.Dt] return. Zero means 30, and a negative
// rate panics.
func (w *World) SetTickRate(rate int) {
	if rate < 0 {
		panic(fmt.Sprintf("ecs: tick rate %d is negative (give ticks per second, or 0 for %d)", rate, defaults.TickRate))
	}
	if rate == 0 {
		rate = defaults.TickRate
	}
	w.tickRate = rate
}

// Rand returns the world's generator, seeded by [Config]. A game that draws only from it can be
// repeated from its seed. It is predictable, so make no secrets with it.
func (w *World) Rand() *rand.Rand { return w.rand }

// Resource returns the world's one value of type T, which starts as the zero value. The pointer is
// good for the life of the world.
func Resource[T any](w *World) *T {
	r := find[T](&w.resources)
	if r == nil {
		r = new(T)
		w.resources.insert(r)
	}
	return r
}
