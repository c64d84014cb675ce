// Package hosting runs a dedicated server or a host of rooms: its listeners, its HTTP routes and its recordings.
// It reads no flags and prints nothing.
package hosting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/match/replay"
)

// Host is one match's server with its listeners. One goroutine uses it at a time.
type Host struct {
	Site
	server *tickwire.Server
	// stopRecording is nil unless the match is recorded.
	stopRecording func() error
}

// Start opens the listeners and serves HTTP. The match does not tick until [Host.Run]. Once ctx has
// ended, /readyz says that the server is stopping.
func Start(ctx context.Context, game tickwire.Game, c Config) (*Host, error) {
	h := &Host{Site: newSite(c)}
	if err := h.start(ctx, game); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) start(ctx context.Context, game tickwire.Game) error {
	transport, err := h.listen()
	if err != nil {
		return err
	}
	h.server, err = tickwire.NewServer(game, transport, h.config.Server)
	if err != nil {
		return errors.Join(err, transport.Close())
	}
	return h.serveHTTP(ctx, game)
}

// Record writes the match to a file. Call it at most once, before [Host.Run]. The host closes the
// file, also if Record fails.
func (h *Host) Record(file io.WriteCloser, about replay.About) error {
	recorder, err := replay.Record(h.server, file, about)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	h.stopRecording = func() error { return errors.Join(recorder.Close(), file.Close()) }
	return nil
}

// Result is how a hosted match went.
type Result struct {
	Outcome tickwire.Outcome
	Stats   tickwire.Stats
	Rejects monitor.Rejects
	// Wall is the real time of the ticks that were played. It leaves out the wait for players.
	Wall time.Duration
}

// Run plays the match until it or ctx ends, and calls progress in each tick with the number played.
// It returns a result even with an error, so that a failure does not lose the scores.
func (h *Host) Run(ctx context.Context, progress func(ticks int)) (Result, error) {
	defer h.keepCertificate()()
	var played int
	var first, last time.Time
	// The system's name is a label in the metrics, so it cannot follow this package's.
	h.server.World.AddSystem("cli.Progress", func(w *ecs.World) error {
		played, last = played+1, time.Now()
		if played == 1 {
			first = last.Add(-time.Second / time.Duration(w.TickRate()))
		}
		progress(played)
		return nil
	}, ecs.In(ecs.AfterUpdate))

	outcome, err := h.server.Run(ctx)
	if err != nil {
		err = fmt.Errorf("the server failed in tick %d: %w", h.server.World.Tick(), err)
	}
	return Result{Outcome: outcome, Stats: h.server.Stats(), Rejects: h.listeners.Rejects(), Wall: last.Sub(first)}, err
}

// Close ends the recording and closes the listeners. Its error is why the recording is incomplete.
func (h *Host) Close() (err error) {
	if h.stopRecording != nil {
		err = h.stopRecording()
	}
	h.closeHTTP()
	if h.server != nil {
		h.server.Close()
	}
	return err
}
