// Package fanoutbench measures what it costs a server when every player sees every other's calls.
//
// [Measure] runs a [Workload] over a real transport with the clients in a child process, and then replays
// the same traffic through a [Baseline]. [FitCost] and [Plot] sum up a sweep of player counts.
package fanoutbench

import (
	"math"
	"math/rand/v2"

	"github.com/tickwire/tickwire/components"
)

const (
	// TickRate is the rate that every run aims for.
	TickRate = 30
	// MaxPlayers is about what a connection's 32 datagrams a tick can carry. More is an error.
	MaxPlayers = 2048
	// MaxTicks is an hour, and bounds the record of what was sent. More is an error.
	MaxTicks = 3600 * TickRate
)

// Pattern says which calls a tick makes.
type Pattern string

// The patterns.
const (
	// Distinct is a call on every player, each with its own arguments.
	Distinct Pattern = "distinct"
	// Mixed is Distinct with each call's method drawn from four, and with gaps between the players' NetIDs.
	Mixed Pattern = "mixed"
	// Same is one call on every player, with equal arguments.
	Same Pattern = "same"
	// Scene is a single call, on an entity that stands for the scene.
	Scene Pattern = "scene"
	// idle has no entities and no calls.
	idle Pattern = "idle"
)

// Delivery says whether the calls are reliable.
type Delivery string

// The deliveries.
const (
	Unreliable Delivery = "unreliable"
	Reliable   Delivery = "reliable"
)

// Workload is a match in which every player sees every other.
type Workload struct {
	Players  int      `json:"players"`
	Pattern  Pattern  `json:"pattern"`
	Delivery Delivery `json:"delivery"`
}

// Calls returns how many calls a tick makes, each on an entity of its own and for every player.
func (w Workload) Calls() int {
	switch w.Pattern {
	case Scene:
		return 1
	case idle:
		return 0
	default:
		return w.Players
	}
}

// Args is a call's 16 bytes of arguments: three random numbers and their checksum.
type Args struct {
	X, Y, Z float32
	Sum     uint32
}

// NewArgs draws the arguments of a call. A call that is not for one entity alone has the id 0.
func NewArgs(r *rand.Rand, tick components.Tick, id components.NetID) Args {
	a := Args{X: r.Float32(), Y: r.Float32(), Z: r.Float32()}
	a.Sum = a.checksum(tick, id)
	return a
}

// checksum has odd factors, so a change to any one term changes it.
func (a Args) checksum(tick components.Tick, id components.NetID) uint32 {
	return math.Float32bits(a.X) + 3*math.Float32bits(a.Y) + 5*math.Float32bits(a.Z) + 65537*uint32(tick) + 7*uint32(id)
}
