package bench_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/netsys/rpc"
)

const (
	// joinTicks is more than a client needs, on a perfect network, to join and get its world.
	joinTicks = 8
	// growTicks lets every buffer reach its size.
	growTicks = 3
)

type stepper interface{ Step() error }

// rig is a server and its clients on a memoryNetwork, stepped by hand.
type rig struct {
	tb      testing.TB
	network memoryNetwork
	server  stepper
	clients []stepper

	// These and network.sent count from the last reset.
	ticks                  int
	serverTime, clientTime time.Duration
}

func (r *rig) step(ticks int) {
	for range ticks {
		start := time.Now()
		r.stepOne(r.server)
		sent := time.Now()
		for _, c := range r.clients {
			r.stepOne(c)
		}
		r.ticks++
		r.serverTime += sent.Sub(start)
		r.clientTime += time.Since(sent)
	}
}

func (r *rig) stepOne(s stepper) {
	if err := s.Step(); err != nil {
		r.tb.Fatal(err)
	}
}

func (r *rig) reset() { r.ticks, r.serverTime, r.clientTime, r.network.sent = 0, 0, 0, traffic{} }

// loop steps for as long as the benchmark asks.
func (r *rig) loop(b *testing.B) {
	for b.Loop() {
		r.step(1)
	}
}

func (r *rig) perTick(total int) float64 { return float64(total) / float64(r.ticks) }

type handler = func(rpc.Call, fanoutbench.Args) error

// engineRig is Tickwire's fan-out. All have joined, and the next step makes calls.
func engineRig(tb testing.TB, w fanoutbench.Workload, handle handler) *rig {
	r, game := &rig{tb: tb}, fanoutbench.NewGame(w)
	server, err := game.Serve(&r.network)
	require.NoError(tb, err)
	r.server = server
	for range w.Players {
		client, err := game.Join(r.network.dial(), handle)
		require.NoError(tb, err)
		r.clients = append(r.clients, client)
	}
	r.step(joinTicks)
	server.Calling = true
	return r
}
