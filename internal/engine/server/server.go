// Package server is the authority of one match: its peers, what each observes, and what it sends them.
//
// Read tick.go first. It has every step of a tick, in order.
package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/journal"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Config sets up a server. Every limit must be given: package tickwire fills in the defaults.
type Config struct {
	// WaitFor is how many players the match waits for, and Ticks how many it plays, or 0 for no limit.
	WaitFor, Ticks                 int
	Spectators, OneSeatPerIdentity bool
	// SendRate is in sends a second, and divides the tick rate.
	SendRate int
	// Auth, if set, runs on a goroutine of its own and returns the peer's identity.
	Auth func(context.Context, wire.Hello) (string, error)
	// Simulated is set if ticks do not follow the clock, so that the tick may wait for Auth.
	Simulated bool
	// Seed and SettingsJSON are what the world was made from, for a recording of the inputs.
	Seed         uint64
	SettingsJSON []byte

	MaxPlayers, MaxSpectators                            int
	CallsPerSecond, BytesPerSecond, FanOutBytesPerSecond int
	Timeout, ResumeGrace                                 time.Duration
	MaxLoading, MaxRewind                                time.Duration
}

// Hooks is the game's callbacks that only a server has.
type Hooks struct {
	OnJoin, OnReady []func(PeerInfo) error
	OnLeave         []func(PeerInfo, *netsys.Disconnect) error
	// OnEnding runs once, when the game stops and every player is still there.
	OnEnding func()
	// AllowGroup decides a client's request to receive a group. Without it all are refused.
	AllowGroup func(peer components.PeerID, group uint32) bool
	// AllowTransfer decides a client's request for an entity of a kind.
	AllowTransfer map[*registry.Kind]func(ecs.Entity, components.PeerID) bool
	// ValidateWrite decides on a client's write of a component.
	ValidateWrite map[*registry.Component]func(e ecs.Entity, from components.PeerID, was, now []byte) error
}

// Counts is the server's counters, apart from those of its methods.
type Counts struct {
	// Joined counts the peers that have joined, and Disconnects the endings and refusals.
	Joined      uint64
	Disconnects map[netsys.Reason]uint64
	// RefusedWrites counts writes that a validator turned down, or that were past their sender's share.
	RefusedWrites uint64
	// Updates counts the state records sent, and UpdateBytes their size.
	Updates, UpdateBytes uint64
	// Inputs counts the steps made from inputs. Of those, GuessedInputs lacked theirs, and for
	// LateInputs it came afterwards.
	Inputs, GuessedInputs, LateInputs uint64
	// ClampedRewinds counts the traces for which a peer's view lay further back than the limit.
	ClampedRewinds uint64
	// Ticks counts those in which the game's systems ran.
	Ticks int
}

// The outbox's limits for one tick. A call past either is an error to its caller.
const maxCallsPerTick, maxCallBytesPerTick = 1 << 20, 64 << 20

// Server is the server's side of a world.
type Server struct {
	*core.State
	Hooks Hooks
	// ResumePrefix starts each resume secret, so that a host of many matches can tell whose it is.
	ResumePrefix string

	config    Config
	transport netsys.Transport
	mailbox   *core.Mailbox
	counts    Counts
	tickTimes pace.Histogram

	// now is the tick whose frames will carry what happens now. Between two steps it is the next tick.
	now components.Tick
	lifecycle
	roster
	entities
	fairness
	jobs
	journaling
	visibility visibility
	rates      rates
	// acting is the client whose call or input is running, or 0.
	acting components.PeerID

	// Storage that each step reuses from tick to tick.
	interest   interest
	flush      flush
	sender     sender
	inputTrack wire.InputTrack
	stepper    stepper
	sight      sight
}

// New makes w a server's world.
func New(w *ecs.World, r *registry.Registry, t netsys.Transport, c Config, log *slog.Logger) *Server {
	s := &Server{
		State: core.New(w, r, log), config: c, transport: t, mailbox: core.NewMailbox(), now: w.Tick() + 1,
		roster:   roster{acceptor: handshake.NewAcceptor(w.TickRate(), c.Timeout), byID: map[components.PeerID]*peer{}},
		fairness: fairness{left: map[string]*account{}},
		jobs:     jobs{lastWithKey: map[string]*Job{}},
		rates:    newRates(r.Kinds, w.TickRate(), c.SendRate),
		counts:   Counts{Disconnects: map[netsys.Reason]uint64{}},
		Hooks: Hooks{
			AllowTransfer: map[*registry.Kind]func(ecs.Entity, components.PeerID) bool{},
			ValidateWrite: map[*registry.Component]func(ecs.Entity, components.PeerID, []byte, []byte) error{},
		},
	}
	s.Self, s.Outbox.MaxCalls, s.Outbox.MaxBytes = components.Server(), maxCallsPerTick, maxCallBytesPerTick
	s.playback, _ = t.(*journal.Player)
	s.watchWorld()
	return s
}

// Now returns the tick whose frames will carry what happens now. Between two steps it is the next tick.
func (s *Server) Now() components.Tick { return s.now }

// Do runs f at the start of the next tick. Any goroutine but the tick's may call it.
func (s *Server) Do(ctx context.Context, f func(*ecs.World) error) error { return s.mailbox.Do(ctx, f) }

// Counts returns the counters. The caller must not change their map.
func (s *Server) Counts() Counts { return s.counts }

// TickTimes returns how long the played ticks took.
func (s *Server) TickTimes() *pace.Histogram { return &s.tickTimes }

// ticks converts a time, rounding up.
func (s *Server) ticks(d time.Duration) int { return pace.Ticks(d, s.World.TickRate()) }
