// Package hosting runs a dedicated server: its listeners, its HTTP routes and its recording.
// It reads no flags and prints nothing.
package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/netsys"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/certs"
	"github.com/tickwire/tickwire/match/internal/live"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// Config sets up a [Host].
type Config struct {
	// Addr is the UDP address to serve the game on.
	Addr string
	// QUIC's certificate is replaced by Certificate.
	QUIC      quicnet.ServerConfig
	WebSocket WebSocketConfig
	Server    tickwire.ServerConfig

	// Certificate is required. The host keeps it current while the match runs.
	Certificate *certs.Keeper
	// Reload, if set, makes the host read the certificate's files at once.
	Reload <-chan os.Signal
	// OnCertificate, if set, is called off the tick when the certificate has changed. It may call
	// [Host.Addresses] and [Host.BrowsersUntil].
	OnCertificate func(*Host)

	// HTTPAddr, if set, is the TCP address of the live page, the metrics and the health checks.
	HTTPAddr string
	// Profiles adds /debug/pprof/ to the HTTP routes.
	Profiles bool
	// Controls are those of the live page.
	Controls []live.Control
}

// Host is one match's server with its listeners. One goroutine uses it at a time.
type Host struct {
	config    Config
	log       *slog.Logger
	listeners monitor.Listeners
	server    *tickwire.Server
	// warnedOf is the last expiry that was logged.
	warnedOf time.Time

	// httpListener and stopHTTP are nil without Config.HTTPAddr.
	httpListener net.Listener
	stopHTTP     func()
	// stopRecording is nil unless the match is recorded.
	stopRecording func() error
}

// Start opens the listeners and serves HTTP. The match does not tick until [Host.Run]. Once ctx has
// ended, /readyz says that the server is stopping.
func Start(ctx context.Context, game tickwire.Game, c Config) (*Host, error) {
	h := &Host{config: c, log: cmp.Or(c.Server.Logger, slog.Default())}
	if err := h.start(ctx, game); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) start(ctx context.Context, game tickwire.Game) error {
	// HTTP comes first, since the game's listeners must know the origin of the live page.
	if err := h.listenHTTP(); err != nil {
		return err
	}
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

// listen opens the game's listeners, and returns them as one transport.
func (h *Host) listen() (_ netsys.Transport, err error) {
	h.config.QUIC.GetCertificate = h.config.Certificate.Certificate
	if !h.config.Certificate.IsSelfSigned() {
		h.config.QUIC.Certificate = h.config.Certificate.Certificate() // its key outlives the process, so resets can use it
	}
	h.listeners.QUIC, err = quicnet.Listen(h.config.Addr, h.config.QUIC)
	if err != nil {
		return nil, err
	}
	if h.config.WebSocket.Addr == "" {
		return h.listeners.QUIC, nil
	}
	if err := h.listenWebSocket(); err != nil {
		return nil, errors.Join(err, h.listeners.QUIC.Close())
	}
	return netsys.Combine(h.listeners.QUIC, h.listeners.WebSocket), nil
}

// Addresses says how to reach a host.
type Addresses struct {
	Addr        string `json:"addr"`
	Fingerprint string `json:"fingerprint"`
	// HTTPAddr is empty if the host serves no HTTP.
	HTTPAddr string `json:"http_addr"`
	// WebSocketAddr is empty if the host has no WebSocket listener.
	WebSocketAddr string `json:"ws_addr,omitempty"`
}

// Addresses returns the addresses that were bound, so with a real port in place of 0.
func (h *Host) Addresses() Addresses {
	a := Addresses{Addr: h.listeners.QUIC.Addr().String(), Fingerprint: h.listeners.QUIC.Fingerprint()}
	if h.httpListener != nil {
		a.HTTPAddr = h.httpListener.Addr().String()
	}
	if l := h.listeners.WebSocket; l != nil {
		a.WebSocketAddr = l.Addr().String()
	}
	return a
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
		err = fmt.Errorf("the server failed: %w", err)
	}
	return Result{Outcome: outcome, Stats: h.server.Stats(), Rejects: h.listeners.Rejects(), Wall: last.Sub(first)}, err
}

// Close ends the recording and closes the listeners. Its error is why the recording is incomplete.
func (h *Host) Close() (err error) {
	if h.stopRecording != nil {
		err = h.stopRecording()
	}
	if h.stopHTTP != nil {
		h.stopHTTP()
	}
	if h.server != nil {
		h.server.Close()
	}
	if h.httpListener != nil {
		h.httpListener.Close()
	}
	return err
}
