package replay_test

import (
	"bytes"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type (
	purse struct{ Coins int }
	label struct{ Text string }
	cargo struct{ Bytes []byte }
	word  struct{ N uint8 }
)

var (
	proto = schema.New("yard")
	_     = replica.DeclareSettings(proto, struct{ Laps int }{3})
	_     = replica.Declare[purse](proto, "Purse", replica.OwnerOnly)
	_     = replica.Declare[label](proto, "Label", replica.SpawnOnly)
	_     = replica.Declare[cargo](proto, "Cargo")
	carts = replica.DeclareKind(proto, "Cart")

	push  = rpc.Server[word](proto, "Push", rpc.Reliable)
	creak = rpc.Multicast[word](proto, "Creak", rpc.Reliable, rpc.SkipOwner)
	wave  = rpc.Relay[word](proto, "Wave", rpc.Reliable)
	price = rpc.Request[word, purse](proto, "Price")
)

func ignore(rpc.Call, word) error { return nil }

func yard() tickwire.Game {
	return tickwire.Game{
		Schema: proto,
		Server: func(s *tickwire.Server) error {
			push.Handle(s.World, func(c rpc.Call, v word) error { return creak.Call(c.World, c.Entity, v) })
			price.Handle(s.World, func(_ rpc.Call, v word) (purse, error) {
				if v.N == 0 {
					return purse{}, rpc.Refuse("it is not for sale")
				}
				return purse{Coins: 2 * int(v.N)}, nil
			})
			s.Standings(func() []tickwire.Standing {
				return []tickwire.Standing{{Peer: 1, Score: math.Inf(1), Details: map[string]float64{"laps": 2.5, "falls": 0}}}
			})
			return nil
		},
		Client: func(c *tickwire.Client) error {
			creak.Handle(c.World, ignore)
			wave.Handle(c.World, ignore)
			return nil
		},
	}
}

func record(t testing.TB, m *matchtest.Match, w io.Writer) *replay.Recorder {
	recorder, err := replay.Record(m.Server, w, replay.About{Note: "a test"})
	require.NoError(t, err)
	return recorder
}

func open(t testing.TB, file []byte) *replay.Reader {
	r, err := replay.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	return r
}

// play returns the number of ticks that a file gives, and what ends them.
func play(file []byte) (ticks int, err error) {
	r, err := replay.NewReader(bytes.NewReader(file))
	if err != nil {
		return 0, err
	}
	for r.Next() {
		ticks++
	}
	return ticks, r.Err()
}

// churn records a match in which the server changes its world in every way that it can. It returns
// the server's own state hash for each tick.
func churn(t testing.TB, seed uint64, ticks int) (file []byte, hashes map[components.Tick]string) {
	m := matchtest.NewWith(t, yard(), matchtest.Config{Server: tickwire.ServerConfig{Seed: seed, TickRate: 5}})
	var out bytes.Buffer
	w, recorder := m.Server.World, record(t, m, &out)
	hashes = map[components.Tick]string{}
	w.AddSystem("hash", func(w *ecs.World) error {
		hashes[w.Tick()] = inspect.Of(w).Hash()
		return nil
	}, ecs.In(ecs.Send))
	peer := m.Join().ID()
	for range ticks {
		for range 3 {
			require.NoError(t, meddle(m.Server, peer))
		}
		m.Step(1)
	}
	m.Finish()
	require.NoError(t, recorder.Close())
	return out.Bytes(), hashes
}

func meddle(s *tickwire.Server, peer components.PeerID) error {
	w, random := s.World, s.World.Rand()
	var all []ecs.Entity
	for e := range carts.All(w) {
		all = append(all, e)
	}
	if len(all) == 0 || random.IntN(6) == 0 {
		all = append(all, carts.Spawn(w, components.Server(), ecs.With(label{"new"})))
	}
	switch e, n := all[random.IntN(len(all))], random.IntN(100); random.IntN(8) {
	case 0:
		w.Despawn(e)
	case 1:
		ecs.Set(w, e, purse{n})
	case 2:
		ecs.Remove[purse](w, e)
	case 3:
		ecs.Set(w, e, label{string(rune('a' + n%26))})
	case 4:
		return replica.SetOwner(w, e, []components.Owner{components.Nobody(), components.OwnedBy(peer)}[n%2])
	case 5:
		return creak.Call(w, e, word{uint8(n)})
	case 6:
		if n < 5 {
			s.ChangeScene("next", nil)
		}
	default:
		ecs.Set(w, e, components.At(components.Vec3{X: float32(n)}))
	}
	return nil
}
