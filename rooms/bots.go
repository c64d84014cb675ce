package rooms

import (
	"context"
	"log/slog"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/engine/core"
)

// startEarly gives the free seats to bots, once, and has the match wait only for those who hold a seat.
func (r *Room) startEarly() error {
	h := r.host
	if r.census.people == 0 {
		return nil
	}
	h.mu.Lock()
	free, promised := 0, r.promised
	if h.config.Bot != nil && !r.filled {
		free, r.filled = r.seats-r.taken(), true
		r.seated += free
	}
	h.mu.Unlock()
	for i := range free {
		if err := r.addBot(i); err != nil {
			return err
		}
	}
	if promised == 0 && r.engine.Players() >= r.count().seated {
		r.engine.StopWaiting()
	}
	return nil
}

// addBot runs a bot on a goroutine of its own, until the room closes its connection.
func (r *Room) addBot(index int) error {
	name, setup := r.host.config.Bot(index)
	log := r.host.log.With(slog.String("room", r.id), slog.String("bot", name))
	c, err := tickwire.NewClient(r.host.game, r.server.LocalConn(), tickwire.ClientConfig{Name: name, Seed: r.seed + uint64(index) + 1, Setup: setup, Logger: log})
	if err != nil {
		return err
	}
	r.botsRunning.Add(1)
	go func() {
		defer r.botsRunning.Add(-1)
		if err := core.Try(func() error { return c.Run(context.Background()) }); err != nil {
			log.Info("a bot has stopped", slog.Any("error", err))
		}
	}()
	return nil
}
