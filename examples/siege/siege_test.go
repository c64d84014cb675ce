package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

const (
	second   = 30 // ticks
	upstairs = 4  // metres
)

// badLink has a round trip of 100 ms.
var badLink = netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.02}

func newSiege(t testing.TB, seed uint64, r Rules) *matchtest.Match {
	settings, err := json.Marshal(r)
	require.NoError(t, err)
	return matchtest.NewWith(t, game, matchtest.Config{Server: tickwire.ServerConfig{Seed: seed, Settings: settings}, Link: badLink})
}

// playerOf returns the server's entity for a client's player.
func playerOf(m *matchtest.Match, c *matchtest.Client) ecs.Entity {
	for e := range player.All(m.Server.World) {
		if peerOf(m.Server.World, e) == c.ID() {
			return e
		}
	}
	return ecs.Entity{}
}

// put stands a player or a monster on a point of the floor.
func put(t *testing.T, m *matchtest.Match, e ecs.Entity, floor components.Vec3) {
	require.NoError(t, replica.Teleport(m.Server.World, e, components.At(mover.Above(floor))))
}

func feet(w *ecs.World, e ecs.Entity) components.Vec3 {
	return position(w, e).Sub(mover.Above(components.Vec3{}))
}
