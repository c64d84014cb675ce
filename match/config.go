package match

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

// Net is the network that a match is played on.
type Net string

const (
	// QUIC is real QUIC on loopback, in real time.
	QUIC Net = "quic"
	// WebSocket is a real WebSocket over TLS on loopback, in real time. It carries the datagrams too, so
	// a [Link] can have no conditions.
	WebSocket Net = "ws"
	// WebSocketUDP is WebSocket with its UDP lane. A [Link]'s conditions act on that lane alone.
	WebSocketUDP Net = "ws+udp"
	// Sim is the simulated network. The match runs as fast as it can, and its seed fixes every byte. It runs
	// on one goroutine, unless it has [Config.Jobs]. Without a [Config.TimeLimit], that is the caller's.
	Sim Net = "sim"
)

// MaxDrift is far beyond any real clock's error. A [Link] with more is refused.
const MaxDrift = 0.5

// Config sets up a match. Only Bots is required.
type Config struct {
	// Bots is the kinds of player. The players cycle through them.
	Bots []Bot
	// Players is how many play. Zero means one for each entry of Bots.
	Players int
	// Ticks is the length of the match. With zero it lasts until the game or the context ends it.
	Ticks int
	// Seed fixes the random numbers of the server, of each bot and of the links.
	Seed uint64
	// TickRate, SendRate and Settings are as in tickwire.ServerConfig.
	TickRate int
	SendRate int
	Settings json.RawMessage
	// TimeLimit, if set, is how long one tick of a bot's Go code may take, and three times that until
	// the bot has joined. Past it the bot forfeits. Go cannot stop the bot's goroutine, which is left
	// behind. A tick of the server gets TimeLimit or [DefaultTimeLimit], whichever is longer, and past
	// that the match fails.
	TimeLimit time.Duration

	// Net is by default QUIC.
	Net Net
	// Jobs is how many goroutines step the bots of a [Sim] match, by default one. The result is the same
	// for any number, if the bots share no variable that they write.
	Jobs int
	// Links is how the players are connected. They cycle through it, so one entry serves for all.
	// With none, every link is perfect.
	Links []Link

	// Record, if set, is where the match is written, for package replay to read. See [Result.RecordErr].
	Record io.Writer
	// RecordInputs adds to Record all that reached the server, for replay.Resimulate.
	RecordInputs bool

	// Progress, if set, is called in each tick of play with the number of ticks played so far.
	Progress func(ticks int)
	// Logger is by default slog's.
	Logger *slog.Logger
}

// Link is one player's connection.
type Link struct {
	netsys.Conditions
	// Outage is how long the link is cut, once OutageAt ticks have been played. It needs [Sim].
	Outage   time.Duration
	OutageAt int
	// Drift is the error of the player's clock: at 0.01 it steps 101 times in 100 of the server's
	// ticks, and at -0.01, 99 times. It needs [Sim].
	Drift float64
}

// applyDefaults fills in the zero fields, and then checks the configuration.
func (c *Config) applyDefaults() error {
	c.Net, c.Players, c.Logger = cmp.Or(c.Net, QUIC), cmp.Or(c.Players, len(c.Bots)), cmp.Or(c.Logger, slog.Default())
	if len(c.Links) == 0 {
		c.Links = []Link{{}}
	}
	switch {
	case len(c.Bots) == 0:
		return errors.New("match: there are no bots: give Config.Bots at least one kind")
	case c.Players < 0 || c.Ticks < 0:
		return fmt.Errorf("match: Players is %d and Ticks is %d: neither may be negative", c.Players, c.Ticks)
	case c.Jobs < 0 || c.Jobs > 1 && c.Net != Sim:
		return fmt.Errorf("match: Jobs is %d: it may not be negative, and more than 1 needs the net %s", c.Jobs, Sim)
	case c.RecordInputs && c.Record == nil:
		return errors.New("match: RecordInputs adds to a recording: set Config.Record too")
	case c.TimeLimit < 0:
		return fmt.Errorf("match: TimeLimit is %v: it may not be negative", c.TimeLimit)
	case !slices.Contains([]Net{QUIC, WebSocket, WebSocketUDP, Sim}, c.Net):
		return fmt.Errorf("match: there is no net %q: use %s, %s, %s or %s", c.Net, QUIC, WebSocket, WebSocketUDP, Sim)
	}
	for i, link := range c.Links {
		if err := link.check(c.Net); err != nil {
			return fmt.Errorf("match: Links[%d]: %w", i, err)
		}
	}
	return nil
}

func (l Link) check(net Net) error {
	switch {
	case l.Outage < 0 || l.OutageAt < 0:
		return errors.New("the time of its outage is negative")
	case math.IsNaN(l.Drift) || math.Abs(l.Drift) > MaxDrift:
		return fmt.Errorf("drift is %v: it must be from %v to %v", l.Drift, -MaxDrift, MaxDrift)
	case net != Sim && (l.Outage != 0 || l.Drift != 0):
		return fmt.Errorf("an outage or drift needs the net %s", Sim)
	case net == WebSocket && l.Conditions != (netsys.Conditions{}):
		return fmt.Errorf("its conditions act on UDP packets, and the net %s sends none: use %s", WebSocket, WebSocketUDP)
	}
	return l.Validate()
}
