package bench_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/simnet"
)

type freight struct{ Bytes [200]byte }

var (
	depot = schema.New("depot")
	_     = replica.Declare[freight](depot, "Freight")
	box   = replica.DeclareKind(depot, "Box")
)

// depotOf returns a game of so many entities, each with 200 bytes of its own.
func depotOf(entities int) tickwire.Game {
	return tickwire.Game{Schema: depot, Server: func(s *tickwire.Server) error {
		random := rand.NewChaCha8([32]byte{})
		for range entities {
			var f freight
			_, _ = random.Read(f.Bytes[:])
			box.Spawn(s.World, components.Server(), ecs.With(f))
		}
		return nil
	}}
}

// lean is a client that acknowledges the server's frames and keeps none of them, so that the heap
// shows only what the server and the link hold for it.
type lean struct {
	session  *session.Session
	buffers  session.Buffers
	ready    []byte
	steps    components.Tick
	welcomed bool
	entities int
}

func dialLean(network *simnet.Network, link netsys.Conditions) *lean {
	r := registry.Of(depot)
	l := &lean{session: session.New(network.Dial(link).Conn(), session.NewConfig(30, 16<<20, time.Minute))}
	l.ready, _ = wire.AppendRun(nil, []*wire.Call{{Method: uint32(r.Builtin.Ready.Index)}}, math.MaxInt)
	l.session.SendMessage(wire.AppendHello(nil, wire.Hello{Protocol: wire.Version, Game: r.Game, Schema: r.Hash}))
	return l
}

func (l *lean) step() {
	s := l.session
	s.Poll()
	if !l.welcomed {
		_, l.welcomed = s.Message(wire.TypeWelcome)
		return
	}
	l.steps++
	s.Begin(l.steps, &l.buffers)
	var e wire.Entity
	for f, ok := s.Next(); ok; f, ok = s.Next() {
		for r := wire.ReadEntities(f.Sections[wire.Entities]); r.Next(&e); {
			l.entities++
		}
		if len(f.Sections[wire.Scene]) > 0 {
			s.Commit(&wire.Sections{wire.Calls: l.ready})
		}
	}
	s.Flush()
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// BenchmarkJoinLargeWorld has a peer at 100 ms and 1% loss join 100,000 entities of 200 bytes, which
// four others have already. Each tick is set against one of a twin match that nobody joins.
func BenchmarkJoinLargeWorld(b *testing.B) {
	const entities = 100_000
	for b.Loop() {
		joined, twin := newDepotMatch(b, entities), newDepotMatch(b, entities)
		before := liveHeap()
		late := dialLean(joined.network, hundredMilli)
		joined.clients = append(joined.clients, late)
		var ratios []float64
		var during, otherwise time.Duration
		most := 0
		for late.entities < entities {
			require.Nil(b, late.session.Ended())
			with, without := joined.step(), twin.step()
			during, otherwise, ratios = during+with, otherwise+without, append(ratios, float64(with)/float64(without))
			if len(ratios)%50 == 10 {
				most = max(most, liveHeap()-before)
			}
		}
		slices.Sort(ratios)
		b.ReportMetric(float64(len(ratios))/30, "join-s")
		b.ReportMetric(float64(during)/float64(otherwise), "tick-ratio")
		b.ReportMetric(ratios[len(ratios)/2], "median-tick-ratio")
		b.ReportMetric(float64(most)/(1<<20), "peer-MiB")
	}
}

type depotMatch struct {
	b       *testing.B
	server  *tickwire.Server
	network *simnet.Network
	clients []*lean
}

func newDepotMatch(b *testing.B, entities int) *depotMatch {
	m := &depotMatch{b: b, network: simnet.New(1)}
	var err error
	m.server, err = tickwire.NewServer(depotOf(entities), m.network, tickwire.ServerConfig{})
	require.NoError(b, err)
	for range 4 {
		m.clients = append(m.clients, dialLean(m.network, netsys.Conditions{}))
	}
	for calm := 0; calm < 30; calm++ {
		m.step()
		if m.clients[0].entities < entities {
			calm = 0
		}
	}
	return m
}

// step returns how long the server's tick took.
func (m *depotMatch) step() time.Duration {
	start := time.Now()
	require.NoError(m.b, m.server.Step())
	took := time.Since(start)
	for _, c := range m.clients {
		c.step()
	}
	m.network.Advance(time.Second / 30)
	return took
}
