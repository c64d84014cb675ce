package behaviour_test

import (
	"math"
	"math/rand/v2"
	"reflect"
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
	"github.com/tickwire/tickwire/netsys/schema"
)

// Gauges has a number of each kind. Tick says which of the server's ticks they are from.
type Gauges struct {
	Tick     components.Tick
	Velocity components.Vec3 `net:"step=0.001"`
	Spin     components.Vec3
	Heat     float32
	Fuel     float64 `net:"step=0.01"`
	Charge   int16   `net:"min=-3000,max=3000"`
	Odometer int64
}

// Secret is a number that only the owner gets.
type Secret struct{ Ammo uint32 }

// gaugesAt is exact in the wire's steps. The Odometer outgrows 32 bits, and Heat and Charge change sign.
func gaugesAt(tick components.Tick) Gauges {
	t := float32(tick)
	return Gauges{
		Tick: tick, Velocity: components.Vec3{X: t, Y: -t / 4, Z: 9}, Spin: components.Vec3{X: 1000 + t/8, Z: -2000 - t/2},
		Heat: t/2 - 100, Fuel: 9000 - float64(tick)/4, Charge: int16(tick*7%6000) - 3000, Odometer: math.MaxInt32 - 20_000 + 100*int64(tick),
	}
}

// playGauges returns the bytes that a client is sent for 20 entities whose numbers keep changing, and checks each that it holds.
func playGauges(t *testing.T, revision int, link netsys.Conditions, read func(components.Tick) Gauges) uint64 {
	s := schema.New("gauges")
	replica.Declare[Secret](s, "Secret", replica.OwnerOnly)
	replica.Declare[Gauges](s, "Gauges")
	dial := replica.DeclareKind(s, "Dial")
	game := tickwire.Game{Schema: s}
	m := matchtest.NewWith(t, game, matchtest.Config{Link: link})
	c, w := m.Connect(game, tickwire.ClientConfig{Revision: revision}), m.Server.World
	m.Await(c)
	for i := range 20 {
		dial.Spawn(w, []components.Owner{components.Nobody(), components.OwnedBy(c.ID())}[i%2], ecs.With(read(0)), ecs.With(Secret{}))
	}
	w.AddSystem("gauges", func(*ecs.World) error {
		for e := range dial.All(w) {
			*valueOf[Gauges](w, e), valueOf[Secret](w, e).Ammo = read(w.Tick()), 3*uint32(w.Tick())
		}
		return nil
	})
	before, newest := c.Stats().Traffic.BytesReceived, components.Tick(0)
	for range 300 {
		m.Step(1)
		for e := range dial.All(c.World) {
			got := *valueOf[Gauges](c.World, e)
			require.Equal(t, read(got.Tick), got)
			secret, owned := ecs.Get[Secret](c.World, e)
			require.Equal(t, replica.OwnerOf(c.World, e) == components.OwnedBy(c.ID()), owned)
			require.True(t, !owned || secret.Ammo == 3*uint32(got.Tick))
			newest = max(newest, got.Tick)
		}
	}
	require.Greater(t, newest, components.Tick(280))
	bytes := c.Stats().Traffic.BytesReceived - before
	require.True(t, m.Finish())
	return bytes
}

func TestNumbersThatChangeEvenlyComeExactlyInAFractionOfTheBytes(t *testing.T) {
	for _, link := range []netsys.Conditions{
		{Latency: 50 * time.Millisecond},
		{Latency: 50 * time.Millisecond, Jitter: 80 * time.Millisecond, Loss: 0.05, Duplicate: 0.05},
	} {
		plain, coded := playGauges(t, 1, link, gaugesAt), playGauges(t, 2, link, gaugesAt)
		t.Log(plain, coded)
		assert.Less(t, coded, plain*6/10)
	}
}

func TestNumbersThatAreNoiseCostNoMoreThanInPlainRecords(t *testing.T) {
	noise := func(tick components.Tick) Gauges {
		r := rand.New(rand.NewPCG(uint64(tick), 1))
		return Gauges{Tick: tick, Spin: components.Vec3{X: r.Float32(), Y: r.Float32(), Z: r.Float32()}, Heat: r.Float32(), Odometer: r.Int64()}
	}
	link := netsys.Conditions{Latency: 50 * time.Millisecond}
	assert.LessOrEqual(t, playGauges(t, 2, link, noise), playGauges(t, 1, link, noise)*105/100)
}

func TestNumbersCostNoMoreWhenUpdatesAreTooFarApartForBaselines(t *testing.T) {
	bytesWith := func(ammo func(components.Tick) uint32) uint64 {
		s := schema.New("slow")
		replica.Declare[Secret](s, "Secret")
		dial := replica.DeclareKind(s, "Dial")
		m := matchtest.NewWith(t, tickwire.Game{Schema: s}, matchtest.Config{Server: tickwire.ServerConfig{SendRate: 1}})
		c, w := m.Join(), m.Server.World
		for range 50 {
			dial.Spawn(w, components.Nobody(), ecs.With(Secret{}))
		}
		w.AddSystem("count", func(*ecs.World) error {
			for e := range dial.All(w) {
				valueOf[Secret](w, e).Ammo = ammo(w.Tick())
			}
			return nil
		})
		m.Step(600)
		return c.Stats().Traffic.BytesReceived
	}
	const updates, plainRecord = 50 * 20, 6
	assert.Less(t, bytesWith(func(tick components.Tick) uint32 { return uint32(tick) }), uint64(updates*plainRecord*3/2), "with the spawns and the headers")
}

// Lamps has far more numbers than one item can carry.
type Lamps struct {
	A0, A1, A2, A3, A4, A5, A6, A7, B0, B1, B2, B3, B4, B5, B6, B7, C0, C1, C2, C3, C4, C5, C6, C7, D0, D1, D2, D3, D4, D5, D6, D7 int64
	E0, E1, E2, E3, E4, E5, E6, E7, F0, F1, F2, F3, F4, F5, F6, F7, G0, G1, G2, G3, G4, G5, G6, G7, H0, H1, H2, H3, H4, H5, H6, H7 int64
}

func TestALateItemFindsItsBaselinesAfterManyOtherNumbersHaveTakenTurns(t *testing.T) {
	s := schema.New("lamps")
	replica.Declare[Lamps](s, "Lamps")
	board := replica.DeclareKind(s, "Board")
	for late := 170 * time.Millisecond; late < 200*time.Millisecond; late += 5 * time.Millisecond {
		m := matchtest.NewWith(t, tickwire.Game{Schema: s}, matchtest.Config{Server: tickwire.ServerConfig{TickRate: 120}})
		c, w := m.Join(), m.Server.World
		e := board.Spawn(w, components.Nobody(), ecs.With(Lamps{}))
		for tick := range 1500 {
			// Every six ticks, the next eight lamps brighten.
			for i := 0; i < 8 && tick%6 < 4; i++ {
				reflect.ValueOf(valueOf[Lamps](w, e)).Elem().Field((tick/6*8 + i) % 64).SetInt(int64(tick%6 + 1))
			}
			valueOf[components.Transform](w, e).Position.X += 0.1
			c.Link.Set(netsys.Conditions{})
			if tick%101 == 60 {
				c.Link.Set(netsys.Conditions{Latency: late})
			}
			m.Step(1)
		}
		require.Nil(t, c.Disconnected())
	}
}
