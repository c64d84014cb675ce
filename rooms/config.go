package rooms

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/trust"
)

// Config sets up a [Host]. Only Addr is required.
type Config struct {
	// Addr is where clients reach the transport, such as "game-3.example.com:4433". WebSocketAddr is the
	// same for a WebSocket listener, if there is one, or the whole URL of a proxy in front of it.
	Addr, WebSocketAddr string
	// Fingerprint, if set, returns the certificate's, for clients to pin. A listener's method of that name fits.
	Fingerprint func() string

	// Server is the pattern for each room's. Its Auth checks the login of each player at the lobby, and
	// without one identities are random. A room waits for all its seats, or for WaitFor if that is fewer.
	// Seed and Limits.Peers are not used.
	Server tickwire.ServerConfig
	// Seats is how many players a room has, by default 8. A request may ask for fewer.
	Seats int
	// ReserveFor is how long a seat is held for its player, by default 15 s.
	ReserveFor time.Duration
	// StartAfter, if set, starts a room that has waited so long, as [Room.Start] does.
	StartAfter time.Duration
	// KeepEmpty is how long a room lasts with no player and no reservation. By default it closes at once.
	KeepEmpty time.Duration

	// AllowCreate, if set, decides whether a request may open a room, and may change the new room's
	// Private, Properties, Settings and Seats. The client is told the text of its error.
	AllowCreate func(context.Context, *Request) error
	// Bot, if set, sets up a bot for a seat that is empty when a room starts early. Bots count from 0 in each room.
	Bot func(index int) (name string, setup func(*tickwire.Client) error)
	// Setup, if set, runs for each room after the game's own set-up, on the room's goroutine.
	Setup func(*Room) error
	// OnOutcome, if set, hears of each room that has ended. Several calls may run at once. The host waits for one as long as for a tick.
	OnOutcome func(Result)
	// Outcomes, if set, is written a line of JSON for each.
	Outcomes io.Writer

	// WebOrigins lets pages of these origins use the lobby. "*" stands for any.
	WebOrigins []string
	// Proxies is the addresses whose X-Forwarded-For header the lobby believes.
	Proxies []netip.Prefix
	// Directory, if set, is shared with other hosts of the same game. The host closes it.
	Directory Directory
	Limits    Limits
}

// Limits bounds what requests can cost a host. A zero field means its default.
type Limits struct {
	// Rooms is the most that run at once, by default 4,096, and Reservations the most seats that are
	// held for players who have not come, by default 16,384. Past either, a request gets the status 503.
	Rooms, Reservations int
	// RequestsPerMinute and RoomsPerMinute bound what one address asks for, by default 4,096 requests and
	// 512 new rooms, which may all come at once. A request counts once for each seat.
	// Past either it gets the status 429. An IPv6 /64 is one address.
	RequestsPerMinute, RoomsPerMinute int
	// Stall is how long one tick of a room may take, by default 30 s. Past it the room counts as failed.
	// Go cannot stop its goroutine, which is left behind.
	Stall time.Duration
}

// applyDefaults checks the configuration and replaces its zero fields.
func (c *Config) applyDefaults() (err error) {
	l := &c.Limits
	switch {
	case c.Addr == "":
		return errors.New("rooms: Config.Addr is empty: give the address at which clients reach this host")
	case min(c.Seats, l.Rooms, l.Reservations, l.RequestsPerMinute, l.RoomsPerMinute) < 0, min(c.ReserveFor, c.StartAfter, c.KeepEmpty, l.Stall) < 0:
		return errors.New("rooms: a count, time or limit in the Config is negative")
	case c.Seats > defaults.Peers:
		return fmt.Errorf("rooms: a room would have %d seats and the limit is %d", c.Seats, defaults.Peers)
	}
	c.Seats, c.ReserveFor = cmp.Or(c.Seats, defaults.Seats), cmp.Or(c.ReserveFor, defaults.ReserveFor)
	l.Rooms, l.Reservations, l.Stall = cmp.Or(l.Rooms, defaults.Rooms), cmp.Or(l.Reservations, defaults.Reservations), cmp.Or(l.Stall, defaults.RoomStall)
	l.RequestsPerMinute, l.RoomsPerMinute = cmp.Or(l.RequestsPerMinute, defaults.LobbyRequests), cmp.Or(l.RoomsPerMinute, defaults.LobbyRooms)
	c.Server.TickRate, c.Server.Logger = cmp.Or(c.Server.TickRate, defaults.TickRate), cmp.Or(c.Server.Logger, slog.Default())
	if c.Fingerprint == nil {
		c.Fingerprint = func() string { return "" }
	}
	if c.Server.Settings, err = canonical(c.Server.Settings); err != nil {
		return fmt.Errorf("rooms: %w", err)
	}
	c.WebOrigins, err = trust.CleanOrigins(c.WebOrigins)
	return err
}

// canonical returns a JSON object with its keys in order and no spaces, or nil for one that is empty.
func canonical(object json.RawMessage) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &fields) != nil {
		return nil, errors.New("settings: they must be a JSON object")
	}
	if len(fields) == 0 {
		return nil, nil
	}
	return json.Marshal(fields)
}

// layOver joins two canonical objects of settings, so that a request's fields follow, and so replace, the host's.
func layOver(host, request json.RawMessage) json.RawMessage {
	if len(host) < len("{}") || len(request) < len("{}") {
		return slices.Concat(host, request)
	}
	return slices.Concat(host[:len(host)-1], []byte(","), request[1:])
}
