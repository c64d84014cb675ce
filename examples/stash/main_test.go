package main

import (
	"bytes"
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/rooms"
)

func tempVault(t *testing.T) *vault {
	v := newVault(filepath.Join(t.TempDir(), "stash.db"))
	t.Cleanup(func() {
		db, err := v.open()
		require.NoError(t, err)
		assert.NoError(t, db.Close())
	})
	return v
}

func byToken(_ context.Context, r tickwire.JoinRequest) (string, error) { return r.Token, nil }

func goldOf(w *ecs.World) int {
	for e := range miner.All(w) {
		s, _ := ecs.Get[stash](w, e)
		return s.Gold
	}
	return -1
}

func TestAPlayerWhoLeavesAndReturnsAtOnceLosesNothing(t *testing.T) {
	for _, delay := range []int{0, 20} {
		v := tempVault(t)
		m := matchtest.NewWith(t, game(v), matchtest.Config{Server: tickwire.ServerConfig{Auth: byToken}})
		m.DelayWork(delay)
		dug := 0
		m.Server.World.AddSystem("count", func(w *ecs.World) error {
			for range miner.All(w) {
				dug++
			}
			return nil
		})
		// A short stay ends before its stash has been loaded.
		for _, stay := range []int{40, 5, 350, 30} {
			c := m.Connect(game(v), tickwire.ClientConfig{Token: "ada"})
			m.Step(stay)
			c.Close()
			m.Step(1)
		}
		last := m.Connect(game(v), tickwire.ClientConfig{Token: "ada"})
		m.Step(40)
		assert.Equal(t, dug, goldOf(m.Server.World))

		asked := 0
		require.NoError(t, savedGold.Ask(last.World, "ada", 100, func(gold int, err error) { asked = gold; assert.NoError(t, err) }))
		m.Until(func() bool { return asked > 0 })
		assert.Less(t, asked, dug)

		require.True(t, m.Finish())
		saved, err := v.read("ada")
		require.NoError(t, err)
		assert.Equal(t, dug, saved.Gold)
		assert.Greater(t, dug, 300)
	}
}

func TestAHostThatIsStoppedOrDrainsSavesEveryStash(t *testing.T) {
	v, quiet, played := tempVault(t), slog.New(slog.DiscardHandler), 0
	for _, drain := range []bool{true, false} {
		listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
		require.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		var host *rooms.Host
		host, err = rooms.NewHost(game(v), listener, rooms.Config{
			Addr: listener.Addr().String(), Seats: 1, Server: tickwire.ServerConfig{Logger: quiet},
			Setup: func(r *rooms.Room) error {
				r.Server().World.AddSystem("end", func(w *ecs.World) error {
					switch gold := goldOf(w); {
					case gold < played+5:
					case drain:
						host.Drain()
						r.Server().End("the seam is empty")
					default:
						stop()
					}
					return nil
				})
				r.Server().OnLeave(func(tickwire.Peer, *netsys.Disconnect) error { played = goldOf(r.Server().World); return nil })
				return nil
			},
		})
		require.NoError(t, err)
		ticket, err := host.Reserve(ctx, rooms.Request{Players: []rooms.Player{{Identity: "ada"}}})
		require.NoError(t, err)
		conn, err := quicnet.Dial(ctx, ticket.Addr, quicnet.ClientConfig{Fingerprint: listener.Fingerprint()})
		require.NoError(t, err)
		c, err := tickwire.NewClient(game(v), conn, tickwire.ClientConfig{Token: ticket.Tokens[0], Logger: quiet})
		require.NoError(t, err)
		var playing sync.WaitGroup
		playing.Go(func() { _ = c.Run(t.Context()) })
		require.NoError(t, host.Run(ctx))
		saved, err := v.read("ada")
		require.NoError(t, err)
		assert.Equal(t, played, saved.Gold)
		playing.Wait()
		stop()
	}
	assert.GreaterOrEqual(t, played, 10)
}

func TestAMatchResimulatesWithoutItsDatabase(t *testing.T) {
	v := tempVault(t)
	require.NoError(t, v.write("guest idler-1", stash{Gold: 500}))
	var file bytes.Buffer
	result, err := match.Run(t.Context(), game(v), match.Config{Bots: []match.Bot{{Name: "idler"}}, Ticks: 20, Record: &file, RecordInputs: true})
	require.NoError(t, err)

	unused := filepath.Join(t.TempDir(), "stash.db")
	r, err := replay.Resimulate(bytes.NewReader(file.Bytes()), game(newVault(unused)), nil)
	require.NoError(t, err)
	richest := 0
	for r.Step() == nil {
		richest = max(richest, goldOf(r.Server.World))
	}
	assert.True(t, r.Done())
	assert.Nil(t, r.Divergence())
	assert.Greater(t, richest, 500)
	assert.Equal(t, result.StateHash, r.StateHash())
	assert.NoFileExists(t, unused)
}
