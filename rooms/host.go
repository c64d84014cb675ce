package rooms

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// sweepEvery is how often reservations run out, empty rooms close and a changed listing is published.
	sweepEvery = 250 * time.Millisecond
	// lastWorkWait is how much longer than a tick a room may take to close, since it waits for its work off the tick.
	lastWorkWait = 2 * time.Minute
	// maxSweepSilence is many sweeps. Past it the host is unhealthy.
	maxSweepSilence = 5 * time.Second
	// idleAcceptRate is how many times a second a host that expects nobody looks for connections.
	idleAcceptRate = 8
	// hostIDLength is in characters of five bits.
	hostIDLength = 10
)

// Host runs rooms on one transport. Any goroutine may call its methods.
type Host struct {
	id        string
	game      tickwire.Game
	registry  *registry.Registry
	config    Config
	log       *slog.Logger
	transport netsys.Transport
	// key signs the tokens of the seats that this host's lobby has reserved, wherever they are.
	key       ed25519.PrivateKey
	addresses addressLimits
	others    others
	// running is cancelled to stop every room.
	running context.Context
	stop    context.CancelFunc
	// reporting keeps the lines of Config.Outcomes apart.
	reporting sync.Mutex

	// mu guards what follows, and the seating of every room. No game code runs under it.
	mu           sync.Mutex
	rooms        map[string]*Room
	byCode       map[string]*Room
	reservations int
	draining     bool
	sweptAt      time.Time
	totals       totals
}

// NewHost sets up a host on a transport, which it closes from then on. Nobody can join until [Host.Run].
func NewHost(game tickwire.Game, transport netsys.Transport, c Config) (*Host, error) {
	if err := c.applyDefaults(); err != nil {
		return nil, err
	}
	h := &Host{
		id: strings.ToLower(rand.Text()[:hostIDLength]), game: game, config: c, log: c.Server.Logger, transport: transport,
		addresses: addressLimits{limits: c.Limits, uses: map[netip.Addr]*addressUse{}}, rooms: map[string]*Room{}, byCode: map[string]*Room{},
		others: others{hosts: map[string]*listing{}}, totals: totals{Stats: Stats{Disconnects: map[netsys.Reason]uint64{}, Requests: map[int]uint64{}}},
	}
	// A server with none of the game's code shows now what every room would find wrong with the pattern.
	if _, err := tickwire.NewServer(tickwire.Game{Schema: game.Schema}, noTransport{}, h.serverConfig(c.Seats, c.Server.Settings, 0)); err != nil {
		return nil, err
	}
	h.registry, h.sweptAt = registry.Of(game.Schema), time.Now()
	_, h.key, _ = ed25519.GenerateKey(nil) // it cannot fail
	h.running, h.stop = context.WithCancel(context.Background())
	if c.Directory != nil {
		if err := c.Directory.Join(h.id, h.hear, h.answerOther); err != nil {
			return nil, fmt.Errorf("rooms: cannot join the directory: %w", err)
		}
	}
	return h, nil
}

// Run admits players until the host has drained, or until ctx ends, which stops every room in good
// order. It returns when the last room has reported its outcome and the transport is closed. Call it once.
func (h *Host) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { h.Drain(); h.stop() })()
	defer h.stop()
	stopPublishing := h.publishMeanwhile()
	timeout := cmp.Or(h.config.Server.Limits.Timeout, defaults.Timeout)
	acceptor := handshake.NewAcceptor(h.config.Server.TickRate, timeout)
	var clock pace.Clock
	for sweptAt, drained := time.Now(), false; !drained; {
		clock.Wait(context.Background(), h.acceptRate(acceptor))
		h.accept(acceptor)
		if now := time.Now(); now.Sub(sweptAt) >= sweepEvery {
			sweptAt, drained = now, h.sweep(now)
		}
	}
	h.countRefusals(acceptor.Close(wire.Goodbye{Reason: netsys.Shutdown, Detail: "the host has stopped"})...)
	return errors.Join(stopPublishing(), h.transport.Close())
}

// acceptRate is the tick rate while a player is expected. Otherwise only a resume can come, and each waking costs CPU.
func (h *Host) acceptRate(acceptor *handshake.Acceptor) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.reservations+acceptor.Len() > 0 {
		return h.config.Server.TickRate
	}
	return idleAcceptRate
}

// Drain makes the host open no more rooms. Those that it has go on, and [Host.Run] returns after the last.
func (h *Host) Drain() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.draining = true
}

// sweep does the rooms' housekeeping, and reports whether the host has drained.
func (h *Host) sweep(now time.Time) (drained bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sweptAt = now
	for _, r := range h.rooms {
		r.expire(now)
		stall := h.config.Limits.Stall
		if r.state == Ending {
			stall += lastWorkWait
		}
		if r.sinceTick(now) > stall && !r.over.Swap(true) {
			go r.report(Result{
				Outcome: tickwire.Outcome{Reason: "the room hung", Ticks: r.played},
				Err:     fmt.Errorf("a tick has taken over %v, so the room was given up", stall),
			})
		}
	}
	return h.draining && len(h.rooms) == 0
}

// Room returns one of this host's rooms by its id.
func (h *Host) Room(id string) (*Room, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r, ok := h.rooms[id]
	return r, ok
}

// Health serves /healthz, which has the status 503 if the host has not admitted players for 5 s, and
// /readyz, which has it also once the host drains. One stuck room affects neither.
func (h *Host) Health() http.Handler {
	routes := http.NewServeMux()
	for path, mindsDraining := range map[string]bool{"/healthz": false, "/readyz": true} {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			h.mu.Lock()
			silence, draining := time.Since(h.sweptAt), h.draining
			h.mu.Unlock()
			switch {
			case silence > maxSweepSilence:
				http.Error(w, fmt.Sprintf("the host has not run for %v", silence.Round(time.Second)), http.StatusServiceUnavailable)
			case draining && mindsDraining:
				http.Error(w, "the host is draining", http.StatusServiceUnavailable)
			default:
				fmt.Fprintln(w, "ok")
			}
		})
	}
	return routes
}
