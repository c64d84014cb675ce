package behaviour_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// hosted is a server and its host's client, for tests in virtual time. Only the server's goroutine
// touches the simulated network.
type hosted struct {
	server    *tickwire.Server
	client    *tickwire.Client
	log       bytes.Buffer
	clientErr chan error
}

func hostYard(ctx context.Context, t *testing.T, c tickwire.ServerConfig) *hosted {
	t.Helper()
	h := &hosted{clientErr: make(chan error, 1)}
	c.Logger, c.WaitFor, c.TickRate = slog.New(slog.NewTextHandler(&h.log, nil)), 1, 50
	var err error
	h.server, err = tickwire.NewServer(yardGame(), simnet.New(1), c)
	require.NoError(t, err)
	h.client, err = tickwire.NewClient(yardGame(), h.server.LocalConn(), tickwire.ClientConfig{Logger: c.Logger})
	require.NoError(t, err)
	rankByID(h.server)
	go func() { h.clientErr <- h.client.Run(ctx) }()
	return h
}

func TestRunPlaysItsTicksOnAFixedClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := hostYard(t.Context(), t, tickwire.ServerConfig{Ticks: 100})
		var at []time.Time
		h.server.World.AddSystem("work", func(*ecs.World) error {
			at = append(at, time.Now())
			time.Sleep(7 * time.Millisecond)
			return nil
		})
		outcome, err := h.server.Run(t.Context())
		require.NoError(t, errors.Join(err, <-h.clientErr))
		assert.Equal(t, 100, outcome.Ticks)
		assert.Equal(t, 99*20*time.Millisecond, at[99].Sub(at[0]), "the work does not add up to drift")
		assert.Equal(t, 7*time.Millisecond, h.server.Stats().TickTime.Max)
		assert.True(t, h.client.Converged())
	})
}

func TestAnOverloadedServerMakesUpAFewTicksAndSkipsMore(t *testing.T) {
	for pause, skipped := range map[time.Duration]uint64{80 * time.Millisecond: 0, time.Second: 49} {
		synctest.Test(t, func(t *testing.T) {
			h := hostYard(t.Context(), t, tickwire.ServerConfig{Ticks: 50})
			h.server.World.After(ecs.Entity{}, 20, func() { time.Sleep(pause) })
			outcome, err := h.server.Run(t.Context())
			require.NoError(t, errors.Join(err, <-h.clientErr))
			assert.Equal(t, 50, outcome.Ticks)
			assert.Equal(t, skipped, h.server.Stats().SkippedTicks)
			assert.Equal(t, skipped > 0, strings.Contains(h.log.String(), "cannot keep up"))
			assert.True(t, h.client.Converged())
		})
	}
}

func TestRunEndsInGoodOrderWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := hostYard(t.Context(), t, tickwire.ServerConfig{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		outcome, err := h.server.Run(ctx)
		require.NoError(t, err)
		assert.Equal(t, "the server was stopped", outcome.Reason)
		assert.Len(t, outcome.Standings, 1)
		assert.EqualError(t, <-h.clientErr, "shutdown: the server was stopped")
		assert.True(t, h.client.Converged())
	})
}

func TestASystemsErrorEndsRunWithStandingsAndKeepsItsTextFromClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := hostYard(t.Context(), t, tickwire.ServerConfig{})
		h.server.World.AddSystem("save", func(*ecs.World) error { return io.ErrShortWrite })
		outcome, err := h.server.Run(t.Context())
		assert.ErrorIs(t, err, io.ErrShortWrite)
		assert.ErrorContains(t, err, "save")
		assert.Len(t, outcome.Standings, 1)
		assert.EqualError(t, <-h.clientErr, "shutdown: the server failed")
	})
}

func TestAClientLeavesWhenItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		h := hostYard(ctx, t, tickwire.ServerConfig{Ticks: 100})
		_, err := h.server.Run(t.Context())
		require.NoError(t, errors.Join(err, <-h.clientErr))
		assert.Equal(t, []string{"join 1", "leave 1 left"}, diaryOf(h.server.World).read())
	})
}

func TestDoBringsWorkFromOtherGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		h := hostYard(ctx, t, tickwire.ServerConfig{})
		never := func(*ecs.World) error { t.Error("it ran"); return nil }
		impatient, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		assert.ErrorIs(t, h.server.Do(impatient, never), context.DeadlineExceeded)

		var workers sync.WaitGroup
		go func() { _, _ = h.server.Run(ctx) }()
		for range 600 {
			workers.Go(func() {
				assert.NoError(t, h.server.Do(ctx, func(w *ecs.World) error { spawnCrate(w, 1); return nil }))
			})
		}
		workers.Wait()
		assert.ErrorIs(t, h.server.Do(ctx, func(*ecs.World) error { return io.EOF }), io.EOF)
		assert.ErrorContains(t, h.server.Do(ctx, func(*ecs.World) error { panic("oops") }), "oops")
		time.Sleep(time.Second)
		assert.NoError(t, h.client.Do(ctx, func(w *ecs.World) error {
			assert.Equal(t, 600, w.Len())
			return nil
		}))
		assert.NoError(t, h.server.Do(ctx, func(*ecs.World) error { h.server.End("done"); return nil }))
		require.NoError(t, <-h.clientErr)
		synctest.Wait()
		assert.ErrorContains(t, h.server.Do(ctx, never), "the match is over")
		assert.ErrorContains(t, h.client.Do(ctx, never), "the match is over")
	})
}
