package csharp_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/simnet"
)

var (
	seeds   = flag.Int("seeds", 6, "how many seeded matches to play")
	spoiled = flag.Int("spoiled", 600, "how many times to play a match again with spoiled frames")
)

// storm is a match in which everything happens, in a seeded order.
type storm struct {
	*table
	random *rand.Rand
	shelf  ecs.Entity
	hats   []ecs.Entity
	box    ecs.Entity
	// truth is each drone's state at the end of each tick, in the order of the puppet's description.
	truth map[[2]float64][]float64
}

func newStorm(t *testing.T, seed uint64, link netsys.Conditions, r runtime) *storm {
	s := &storm{random: rand.New(rand.NewPCG(seed, 0)), truth: map[[2]float64][]float64{}}
	s.table = newTable(t, link, config{Seed: seed, SendRate: []int{30, 30, 10}[seed%3]})
	addDrones(s.w, 12, true)
	glide(s.w, platform)
	glide(s.w, cloud)
	s.box = crate.Spawn(s.w, components.Server())
	s.shelf = cloud.Spawn(s.w, components.Server(), ecs.With(Bag{Stock: map[string]Item{}}), ecs.With(Ground{Cells: make([]uint16, 700)}))
	s.w.AddSystem("remember", s.remember)
	s.join(r, "busy true")
	cursor.Spawn(s.w, components.OwnedBy(1))
	return s
}

func (s *storm) remember(w *ecs.World) error {
	for e := range drone.All(w) {
		t, g := place(w, e), get[Gauges](w, e)
		q := t.Rotation.Unit()
		s.truth[[2]float64{float64(s.id(e)), float64(w.Tick())}] = numbers(fmt.Sprint(t.Position.X, t.Position.Y, t.Position.Z, q.X, q.Y, q.Z, q.W,
			g.Small, g.Wide, g.Signed, g.Huge, g.Plain, g.Fine, g.Speed.X, g.Speed.Y, g.Speed.Z, g.Aim.X, g.Aim.Y, g.Aim.Z))
	}
	return nil
}

// check requires each of the client's drones to be as the server had it in the tick of its state.
func (s *storm) check(p *puppet) {
	for text := range strings.FieldsFuncSeq(p.do("drones"), func(r rune) bool { return r == ';' }) {
		got := numbers(text)
		want := s.truth[[2]float64(got)]
		got = got[2:]
		require.InDeltaSlice(s.t, want[:3], got[:3], 0.0056, text)
		require.InDelta(s.t, 1, math.Abs(want[3]*got[3]+want[4]*got[4]+want[5]*got[5]+want[6]*got[6]), 1e-5, text)
		require.InDeltaSlice(s.t, want[7:], got[7:], 1e-4, text)
	}
}

// act makes one thing happen, on the server or on the client.
func (s *storm) act(p *puppet) {
	w, n := s.w, s.random.IntN(100)
	me, id := s.firstPawn()
	bag := get[Bag](w, s.shelf)
	switch s.random.IntN(14) {
	case 0:
		s.hats = append(s.hats, hat.Spawn(w, components.Server(), ecs.With(Health{HP: 100})))
		require.NoError(s.t, replica.Attach(w, s.hats[len(s.hats)-1], me, components.At(vec{Y: 1})))
	case 1:
		if len(s.hats) > 0 {
			w.Despawn(s.hats[0])
			s.hats = s.hats[1:]
		}
	case 2:
		for e := range drone.All(w) {
			ecs.Remove[Health](w, e)
			if s.random.IntN(4) == 0 {
				ecs.Set(w, e, Health{HP: int32(20 + n)})
			}
		}
	case 3, 4:
		bag.Slots[n%12]++
		bag.Log = append(bag.Log[max(0, len(bag.Log)-8):], fmt.Sprint("line ", n))
		bag.Stock[fmt.Sprint(n%20)] = Item{Count: uint32(n)}
		delete(bag.Stock, fmt.Sprint(n%17))
	case 5:
		for i := 0; i < 700; i += 1 + n {
			get[Ground](w, s.shelf).Cells[i] += uint16(n)
		}
	case 6:
		place(w, me).Position.Y += 0.5
	case 7:
		require.NoError(s.t, []func(*ecs.World, ecs.Entity, components.PeerID) error{replica.Show, replica.Hide}[n%2](w, s.shelf, 1))
	case 8:
		p.do("move 0 0", []string{"fire", "fire ride", "duck ride", "jump"}[n%4])
	case 9:
		if p.is("has", s.id(s.box)) {
			p.do([]string{"take", "release", "own", "disown"}[n%4], s.id(s.box))
			p.do("take", s.id(s.box))
			p.do("place", s.id(s.box), n)
		}
	case 10:
		rocket.Spawn(w, components.Server())
	default:
		if p.is("hit", id, n) {
			p.events = append(p.events, fmt.Sprint("sent boom ", n, " on Pawn ", id))
		}
	}
}

func (s *storm) disturb(path *simnet.Path) {
	switch s.random.IntN(60) {
	case 0:
		path.HoldStream()
	case 1:
		path.HoldDatagrams()
	case 2:
		path.DropDatagrams(s.random.IntN(30))
	case 3, 4, 5, 6, 7, 8:
		path.ReleaseStream()
	case 9, 10, 11, 12, 13, 14:
		path.ReleaseDatagrams()
	}
}

func TestSeededFaults(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			link := netsys.Conditions{
				Latency: time.Duration(10+seed*37%120) * time.Millisecond, Jitter: time.Duration(seed*13%60) * time.Millisecond,
				Loss: float64(seed*7%20) / 100, Burst: float64(seed % 4), Duplicate: 0.03,
			}
			s := newStorm(t, seed, link, []runtime{dotnet, mono}[seed%2])
			p := s.puppets[0]
			for range 400 {
				s.act(p)
				s.disturb(p.link.Up)
				s.disturb(p.link.Down)
				// Either side stalls now and then.
				switch s.random.IntN(150) {
				case 0:
					s.Step(12)
				case 1:
					for range 12 {
						p.step()
					}
				}
				s.step(1)
				s.check(p)
			}

			p.link.Set(far)
			for _, path := range []*simnet.Path{p.link.Up, p.link.Down} {
				path.ReleaseStream()
				path.ReleaseDatagrams()
			}
			p.do("move 0 0")
			s.step(200)
			corrections := p.number("corrections")
			s.step(60)
			assert.Equal(t, corrections, p.number("corrections"), "prediction has healed")
			assert.Equal(t, strings.ReplaceAll(fmt.Sprint(p.heard("sent boom")), "sent ", ""), fmt.Sprint(p.heard("boom")), "reliable calls run once, in order")
			assert.Empty(t, p.do("rockets"))
			assert.Zero(t, p.number("faults"))
			s.finish()
			assert.Len(t, p.heard("stop"), len(p.heard("start")))
		})
	}
}

func TestSpoiledFramesGiveAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		s := newStorm(t, 1, lossy, r)
		p := s.puppets[0]
		for range 60 {
			s.act(p)
			s.step(1)
		}
		s.finish()
		endings := p.do("spoil 0", *spoiled)
		t.Log(endings)
		assert.Regexp(t, `malformed=\d{3}`, endings)
		assert.Greater(t, p.number("spoil-records 2000"), 500.0)
	})
}
