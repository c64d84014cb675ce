//go:build linux

package endtoend_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

var soakTime = flag.Duration("soak", 5*time.Second, "how long bots come and go in the soak test")

const (
	soakBots    = 64
	soakSamples = 10
	// askingGoroutines may belong to the HTTP request that counts them, or to the one before.
	askingGoroutines = 2
	// soakSlack is what an idle server's heap may gain after the warm-up, as its tables reach their
	// full size. In a long soak, a leak of 100 bytes a visit exceeds it.
	soakSlack = 1 << 20
)

func TestSoakLeavesMemoryFlatAndNoGoroutineBehind(t *testing.T) {
	slow(t)
	s := serve(t, capped, "--pprof")
	s.awaitTicks(1)
	_, goroutines := s.footprint()

	s.churn(*soakTime * 2 / 5)
	before, warmUp := s.idleHeap(goroutines), s.metric("tickwire_joins_total")
	s.churn(*soakTime * 3 / 5)
	after := s.idleHeap(goroutines)

	served := s.stop()
	t.Logf("idle heap: %.0f kB after %.0f visits, %.0f kB after %d; %d of %d ticks skipped",
		before/1e3, warmUp, after/1e3, served.Joined, served.SkippedTicks, served.Ticks)
	assert.Less(t, after, before+soakSlack)
	assert.Greater(t, served.Joined, soakBots)
	assert.Equal(t, []string{"left"}, slices.Collect(maps.Keys(served.Disconnects)))
}

// churn keeps every seat joining, playing for up to three seconds, and leaving.
func (s *server) churn(length time.Duration) {
	ctx, cancel := context.WithTimeout(s.t.Context(), length)
	var seats sync.WaitGroup
	defer seats.Wait()
	defer cancel()
	g, log := testgame.New(), slog.New(slog.DiscardHandler)
	route := player.Route{Addr: s.Addr, Fingerprint: s.Fingerprint}
	for seat := range soakBots {
		seats.Go(func() {
			kind, random := g.Bots()[0], rand.New(rand.NewPCG(uint64(length), uint64(seat)))
			if seat%8 == 0 {
				kind = g.Bots()[1]
			}
			for ctx.Err() == nil {
				visit, leave := context.WithCancel(context.Background())
				p := player.New(g.Game, kind.Name, seat, tickwire.ClientConfig{Seed: random.Uint64(), Setup: kind.Setup, Logger: log})
				p.OnJoin = func() { time.AfterFunc(time.Duration(random.Int64N(int64(min(3*time.Second, length/2)))), leave) }
				p.Play(s.t.Context(), visit, route)
				leave()
				if !assert.NoError(s.t, p.Err) {
					return
				}
			}
		})
	}
	for range soakSamples / 2 {
		<-time.After(length / (soakSamples / 2))
		heap, goroutines := s.footprint()
		s.t.Logf("%3.0f peers, %4.0f goroutines, heap %5.0f kB, resident %3.0f MB",
			s.metric("tickwire_peers"), goroutines, heap/1e3, s.metric("process_resident_memory_bytes")/1e6)
	}
}

// footprint collects twice, since the first time only empties the pools into their victim caches.
func (s *server) footprint() (heap, goroutines float64) {
	s.get("/debug/pprof/threadcreate?gc=1")
	s.get("/debug/pprof/threadcreate?gc=1")
	_, stacks := s.get("/debug/pprof/goroutine?debug=1")
	_, err := fmt.Sscanf(stacks, "goroutine profile: total %g", &goroutines)
	assert.NoError(s.t, err)
	return s.metric("go_gc_heap_live_bytes"), goroutines
}

// idleHeap waits until the server has no peers and no more goroutines than it started with.
func (s *server) idleHeap(goroutines float64) (heap float64) {
	defer func() {
		if s.t.Failed() {
			_, stacks := s.get("/debug/pprof/goroutine?debug=1")
			s.t.Logf("it began with %.0f goroutines; %s", goroutines, stacks)
		}
	}()
	until(s.t, "the server's peers and their goroutines to go", func() bool {
		var now float64
		heap, now = s.footprint()
		return now <= goroutines+askingGoroutines && s.metric("tickwire_peers") == 0
	})
	assert.Positive(s.t, heap)
	return heap
}
