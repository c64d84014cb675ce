package tickwire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// ServerConfig sets up a server. The zero value is usable.
type ServerConfig struct {
	// Seed fixes the world's random numbers.
	Seed uint64
	// TickRate is in ticks a second, up to 240. Zero means 30.
	TickRate int
	// SendRate is how many times a second each client is sent state and unreliable calls. It must
	// divide the tick rate, and zero means the tick rate. Spawns, despawns and reliable calls do not
	// wait for it. Clients of protocol revision 1 are sent every tick.
	SendRate int
	// Settings is a JSON object whose fields replace those of the game's default settings.
	Settings json.RawMessage

	// WaitFor holds back the clients' loading until so many are connected, and the game's systems
	// on every side until they have loaded and have their views.
	WaitFor int
	// Ticks ends the match once so many have been played. Zero means no limit.
	Ticks int

	// Auth, if set, decides who may join, and returns an identity for [Peer.Identity]. It runs on a
	// goroutine of its own, for at most 5 s. The client is told the text of its error. On a
	// simnet.Network the tick waits up to 2 s for it, so that a test has one result.
	Auth func(context.Context, JoinRequest) (identity string, err error)
	// Spectators lets clients join that see the whole world and take no part.
	Spectators bool
	// OneSeatPerIdentity makes a client whose identity is in the match take that peer's place, as if
	// it resumed, even in a full match. The earlier client is disconnected as replaced. It needs Auth.
	OneSeatPerIdentity bool
	// ResumeGrace is how long a peer that lost its link keeps its place and entities for
	// [Client.Resume]. Zero means that it leaves at once.
	ResumeGrace time.Duration

	Limits Limits
	// Logger is by default slog's.
	Logger *slog.Logger
}

// JoinRequest is what a client says of itself.
type JoinRequest struct {
	Name, Token string
	Spectator   bool
}

// Limits bounds what peers can cost a server. A zero field means its default.
type Limits struct {
	// Peers is the most players that are in the match, by default 4,096. Spectators is the most that
	// watch besides, by default 1,024. Others are refused as full.
	Peers, Spectators int
	// CallsPerSecond and BytesPerSecond are what one peer may send, by default 2,000 and 1 MiB,
	// with bursts of four seconds' worth. A peer that sends more is disconnected.
	CallsPerSecond, BytesPerSecond int
	// FanOutBytesPerSecond is what one peer's calls and writes may always make the server send to
	// others, by default 8 KiB. It may cause more while the others' links have room. Past that, its
	// calls of the costly method are dropped as over_limit.
	FanOutBytesPerSecond int
	// Timeout is how long a ready peer may be silent, by default 10 s. Its stream may make no progress
	// for three times as long. After either it is disconnected.
	Timeout time.Duration
	// Loading is how long a peer may take to load a scene, by default 2 minutes. After it the peer
	// is disconnected, so that it cannot hold a place, or the start of a match, for ever.
	Loading time.Duration
	// Rewind is how far back a peer's view counts for its shots, by default 500 ms.
	Rewind time.Duration
}

// maxRate keeps sums of a rate from overflowing. A higher one counts as this.
const maxRate = math.MaxInt / 256

// resolve checks the configuration and fills in the defaults.
func (c *ServerConfig) resolve(t netsys.Transport) (server.Config, error) {
	l := c.Limits
	_, simulated := t.(*simnet.Network)
	tickRate := cmp.Or(c.TickRate, defaults.TickRate)
	config := server.Config{
		WaitFor: c.WaitFor, Ticks: c.Ticks, Spectators: c.Spectators, ResumeGrace: c.ResumeGrace,
		OneSeatPerIdentity: c.OneSeatPerIdentity, Simulated: simulated, SendRate: cmp.Or(c.SendRate, tickRate),
		Seed: c.Seed, SettingsJSON: c.Settings,
		MaxPlayers:           cmp.Or(l.Peers, defaults.Peers),
		MaxSpectators:        cmp.Or(l.Spectators, defaults.Spectators),
		FanOutBytesPerSecond: min(cmp.Or(l.FanOutBytesPerSecond, defaults.FanOutBytesPerSecond), maxRate),
		CallsPerSecond:       min(cmp.Or(l.CallsPerSecond, defaults.CallsPerSecond), maxRate),
		BytesPerSecond:       min(cmp.Or(l.BytesPerSecond, defaults.BytesPerSecond), maxRate),
		Timeout:              cmp.Or(l.Timeout, defaults.Timeout),
		MaxLoading:           cmp.Or(l.Loading, defaults.Loading),
		MaxRewind:            cmp.Or(l.Rewind, defaults.Rewind),
	}
	if auth := c.Auth; auth != nil {
		config.Auth = func(ctx context.Context, h wire.Hello) (string, error) {
			return auth(ctx, JoinRequest{Name: h.Name, Token: h.Token, Spectator: h.Spectator})
		}
	}
	switch {
	case c.TickRate < 0 || c.TickRate > defaults.MaxTickRate:
		return config, fmt.Errorf("tickwire: the tick rate is %d: it must be from 1 to %d", c.TickRate, defaults.MaxTickRate)
	case !pace.Divides(config.SendRate, tickRate):
		return config, fmt.Errorf("tickwire: the send rate is %d: it must divide the tick rate of %d, so use %s", c.SendRate, tickRate, pace.Divisors(tickRate))
	case min(c.WaitFor, c.Ticks, l.Peers, l.Spectators, l.CallsPerSecond, l.BytesPerSecond, l.FanOutBytesPerSecond) < 0,
		min(c.ResumeGrace, l.Timeout, l.Loading, l.Rewind) < 0:
		return config, errors.New("tickwire: a count, time or limit in the ServerConfig is negative")
	case c.OneSeatPerIdentity && c.Auth == nil:
		return config, errors.New("tickwire: OneSeatPerIdentity needs an Auth, which gives each peer its identity")
	case c.WaitFor > config.MaxPlayers:
		return config, fmt.Errorf("tickwire: the server would wait for %d peers and admit only %d", c.WaitFor, config.MaxPlayers)
	default:
		return config, nil
	}
}
