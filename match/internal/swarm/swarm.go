// Package swarm plays many bots on a server that runs elsewhere.
package swarm

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/watchdog"
)

// Config sets up a swarm.
type Config struct {
	Route player.Route
	// Client is what every player's configuration starts as. It needs a Logger.
	Client tickwire.ClientConfig
	// Players is how many play. They cycle through Kinds, which needs at least one.
	Players int
	Kinds   []match.Bot
	// TimeLimit is as in [match.Config].
	TimeLimit time.Duration
	// OnAllJoined, if set, runs on the goroutine of the last player to get into the match.
	OnAllJoined func()
}

// Play returns the players once each is out of the match. The end of ctx makes them all leave.
func Play(ctx context.Context, game tickwire.Game, c Config) []*player.Player {
	players := make([]*player.Player, c.Players)
	var playing sync.WaitGroup
	var joined atomic.Int64
	for i := range players {
		kind, config := c.Kinds[i%len(c.Kinds)], c.Client
		config.Setup = kind.Setup
		players[i] = player.New(game, kind.Name, i, config)
		players[i].TimeLimit = c.TimeLimit
		players[i].Watch(watchdog.New(ctx.Done()))
		players[i].OnJoin = func() {
			if joined.Add(1) == int64(c.Players) && c.OnAllJoined != nil {
				c.OnAllJoined()
			}
		}
		playing.Go(func() { players[i].Play(ctx, ctx, c.Route) })
	}
	playing.Wait()
	return players
}
