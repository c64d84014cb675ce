package behaviour_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// flock moves 80 crates evenly, with turns, rests, jumps, changes of health and of who sees them.
func flock(t *testing.T, m *matchtest.Match, watcher *matchtest.Client, random *rand.Rand) {
	var crates []ecs.Entity
	w := m.Server.World
	speeds := make([]components.Vec3, 80)
	for range speeds {
		crates = append(crates, spawnCrate(w, 0))
	}
	w.AddSystem("flock", func(*ecs.World) error {
		for i, e := range crates {
			at := valueOf[components.Transform](w, e)
			switch random.IntN(300) {
			case 0, 1, 2, 3, 4, 5, 6, 7:
				speeds[i] = components.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}.Scale(0.2)
			case 8:
				speeds[i] = components.Vec3{}
			case 9:
				at.Position = speeds[i].Scale(300)
			case 10, 11, 12:
				valueOf[Health](w, e).HP++
			case 13:
				require.NoError(t, replica.Hide(w, e, watcher.ID()))
			case 14, 15, 16, 17, 18, 19, 20, 21, 22, 23:
				require.NoError(t, replica.Show(w, e, watcher.ID()))
			}
			at.Position = at.Position.Add(speeds[i])
			if speeds[i] != (components.Vec3{}) {
				at.Rotation = components.AxisAngle(speeds[i], speeds[i].Len()).Mul(at.Rotation)
			}
		}
		return nil
	})
}

func TestResidualsGiveWholeEntitiesExactlyAsTheServerHadThem(t *testing.T) {
	type whole struct {
		id        components.NetID
		transform components.Transform
		health    Health
	}
	read := func(c *matchtest.Client, e ecs.Entity) whole {
		id := replica.IDOf(c.World, e)
		transform, _ := replica.LatestTransform(c.World, e)
		return whole{id, transform, *valueOf[Health](c.World, e)}
	}
	for seed := range uint64(8) {
		t.Logf("seed %d", seed)
		random := rand.New(rand.NewPCG(seed, 0))
		m, _ := yardOn(t, tickwire.ServerConfig{Seed: seed}, netsys.Conditions{})
		// On a perfect link, a client of revision 1 has every tick's state before the other can.
		witness, watcher := m.Connect(yardGame(), tickwire.ClientConfig{Revision: 1}), m.Join()
		m.Await(witness)
		watcher.Link.Set(netsys.Conditions{
			Latency: time.Duration(40+seed*seed*10) * time.Millisecond, Jitter: time.Duration(random.IntN(150)) * time.Millisecond,
			Loss: 0.1, Burst: 1 + random.Float64()*4, Duplicate: 0.05,
		})
		flock(t, m, watcher, random)
		had := map[whole]bool{}
		for tick := range 300 {
			watcher.Link.Down.LoseDatagrams(tick > 100 && tick < 100+int(seed)*8)
			m.Step(1)
			for e := range crate.All(witness.World) {
				had[read(witness, e)] = true
			}
			for e := range crate.All(watcher.World) {
				if got := read(watcher, e); !had[got] {
					require.FailNow(t, "the server never had this state", "%+v", got)
				}
			}
		}
		require.Nil(t, watcher.Disconnected())
		if seed < 3 {
			assert.Less(t, watcher.Stats().Traffic.BytesReceived, witness.Stats().Traffic.BytesReceived*9/10, "it gets residuals")
		}
		assert.True(t, m.Finish())
	}
}
