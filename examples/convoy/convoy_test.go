package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

var (
	badLink = netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.02, Jitter: 20 * time.Millisecond}
	// frames are the moments between two ticks at which the tests draw.
	frames = []float32{0, 0.25, 0.5, 0.75}
)

// trip is a match on bad links in which the driver bot is at the wheel.
type trip struct {
	*matchtest.Match
	driver, rider, watcher *matchtest.Client
	truck                  ecs.Entity
}

// onTrips runs a test for several seeds. The set-up functions are the rider's.
func onTrips(t *testing.T, test func(*testing.T, trip), setups ...func(*tickwire.Client) error) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed+1), func(t *testing.T) {
			m := matchtest.NewWith(t, game, matchtest.Config{Server: tickwire.ServerConfig{Seed: seed + 1}, Link: badLink})
			tr := trip{Match: m, driver: m.Join(driver.Setup), rider: m.Join(setups...), watcher: m.Join()}
			tr.truck, _ = truck.One(m.Server.World)
			m.Until(func() bool { return isDriving(m.Server.World, tr.playerOf(tr.driver)) })
			m.Step(60) // The clocks settle.
			test(t, tr)
		})
	}
}

// playerOf returns the server's entity for a client's player.
func (tr trip) playerOf(c *matchtest.Client) ecs.Entity {
	for e := range player.All(tr.Server.World) {
		if replica.OwnerOf(tr.Server.World, e) == replica.Self(c.World) {
			return e
		}
	}
	return ecs.Entity{}
}

// relative returns a point as seen from a Transform.
func relative(to components.Transform, p components.Vec3) components.Vec3 {
	return to.Rotation.Unit().Inverse().Rotate(p.Sub(to.Position))
}

// logCorrections has a failing test say what a client got wrong.
func logCorrections(t *testing.T, c *matchtest.Client) {
	var all []replica.Correction
	replica.OnCorrection(c.World, func(k replica.Correction) { all = append(all, k) })
	t.Cleanup(func() {
		if t.Failed() {
			for _, k := range all[:min(len(all), 10)] {
				t.Logf("%v: %+v", replica.Self(c.World), k)
			}
		}
	})
}
