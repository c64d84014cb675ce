package cli

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/match/internal/queue"
	"github.com/tickwire/tickwire/rooms"
)

// Rooms lets the game change the configuration of the host command, after the flags have filled it in.
// It is the place to set AllowCreate, Setup and OnOutcome.
func Rooms(configure func(*rooms.Config)) Option {
	return func(a *app) { a.configureRooms = append(a.configureRooms, configure) }
}

type hostOptions struct {
	serverOptions
	rooms    hosting.RoomsConfig
	nats     queue.Server
	drainFor time.Duration
	// fill is the kinds of bot for empty seats, and outcomes the file for the rooms' results.
	fill     []string
	outcomes string
}

func (a *app) hostCommand() *cobra.Command {
	c := &hostOptions{serverOptions: newServerOptions(), drainFor: 10 * time.Minute}
	c.rooms.LobbyAddr, c.hasLobby = "127.0.0.1:8080", true
	cmd := &cobra.Command{
		Use:   "host",
		Short: "Run many matches on one port, with a lobby",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.host(cmd.Context(), c) },
	}
	f := cmd.Flags()
	addressFlag(f, &c.host.Addr, "listen", "the UDP address to serve every room on; port 0 picks a free one")
	countFlag(f, &c.host.Server.WaitFor, "wait-for", 0, math.MaxInt32, "start a room once so many players are in (default when it is full)")
	countFlag(f, &c.host.Server.Ticks, "ticks", 0, math.MaxInt32, "end a room after so many ticks (default when it is empty, or the game ends it)")
	a.serverFlags(cmd, &c.serverOptions)
	f.AddFlagSet(a.roomFlags(c))
	return cmd
}

// roomFlags give way to a game's setting of the same name, since games are older than they are.
func (a *app) roomFlags(c *hostOptions) *pflag.FlagSet {
	f, r := &pflag.FlagSet{}, &c.rooms.Rooms
	r.Seats, r.ReserveFor = defaults.Seats, defaults.ReserveFor
	r.Limits = rooms.Limits{Rooms: defaults.Rooms, Reservations: defaults.Reservations, RequestsPerMinute: defaults.LobbyRequests, RoomsPerMinute: defaults.LobbyRooms}
	addressFlag(f, &c.rooms.LobbyAddr, "lobby", "the lobby's TCP address; it has TLS, except on loopback without --cert")
	f.BoolVar(&c.rooms.LobbyPlain, "lobby-plain", false, "leave TLS on that address to a proxy in front")
	f.Var(proxies{&r.Proxies}, "trusted-proxy", "believe X-Forwarded-For from this address or network; may be repeated")
	addressFlag(f, &c.rooms.Advertise, "advertise", "the host and port at which clients reach --listen (default that address)")
	countFlag(f, &r.Seats, "room-size", 1, defaults.Peers, "the seats of a room; a request may ask for fewer")
	spanFlag(f, &r.ReserveFor, "reserve-for", time.Second, time.Hour, "how long a seat is held for its player")
	timeFlag(f, &r.StartAfter, "start-after", "start a room that has waited so long with those that it has (default never)")
	f.StringSliceVar(&c.fill, "fill", nil, "then give its free seats to bots of this `NAME`, "+oneOf(a.botNames())+"; may be repeated")
	timeFlag(f, &r.KeepEmpty, "keep-empty", "how long a room lasts with no player and no reservation")
	pathFlag(f, &c.outcomes, "outcomes", "append a line of JSON to this file for each room that ends")
	dirFlag(f, &c.rooms.RecordDir, "record-dir", "record each room in this folder, as ID.twr")
	timeFlag(f, &c.drainFor, "drain-for", "after SIGTERM, how long running rooms may go on")
	natsFlags(f, &c.nats, "share rooms with this game's other hosts, through this NATS server")
	countFlag(f, &r.Limits.Rooms, "max-rooms", 1, math.MaxInt32, "open no further room")
	countFlag(f, &r.Limits.Reservations, "max-reservations", 1, math.MaxInt32, "hold no further seat")
	countFlag(f, &r.Limits.RequestsPerMinute, "max-address-requests", 1, math.MaxInt32, "refuse an address that asks the lobby more often in a minute")
	countFlag(f, &r.Limits.RoomsPerMinute, "max-address-rooms", 1, math.MaxInt32, "refuse an address that opens more rooms in a minute")
	return f
}

// proxies is the value of --trusted-proxy.
type proxies struct{ list *[]netip.Prefix }

func (proxies) Type() string    { return "IP[/BITS]" }
func (proxies) String() string  { return "" }
func (proxies) accepts() string { return "an IP address or a network, such as 10.0.0.5 or 10.0.0.0/8" }

func (p proxies) Set(text string) error {
	network, err := netip.ParsePrefix(text)
	if addr, notAddr := netip.ParseAddr(text); notAddr == nil {
		network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
	}
	*p.list = append(*p.list, network)
	return err
}

// check finds flags that would have no effect, or that cannot work together.
func (c *hostOptions) check() error {
	r := &c.rooms
	switch {
	case r.Advertise == "" && !hasHost(c.host.Addr):
		return usagef("--listen %s is every address, so the lobby cannot tell clients where to go: add --advertise HOST:PORT", c.host.Addr)
	case r.Advertise != "" && (!hasHost(r.Advertise) || strings.HasSuffix(r.Advertise, ":0")):
		return usagef("--advertise takes a host and a port that clients can reach, such as game.example.com:7777, not %s", r.Advertise)
	case c.host.Server.WaitFor > r.Rooms.Seats:
		return usagef("--wait-for takes at most the --room-size of %d, not %d", r.Rooms.Seats, c.host.Server.WaitFor)
	case c.nats.URL == "" && c.nats != queue.Server{}:
		return usagef("--nats-creds and --nats-ca need --nats")
	case c.outcomes != "" && samePath(c.outcomes, c.readyFile):
		return usagef("--ready-file takes another file than --outcomes, not %s", c.readyFile)
	}
	return c.checkReadyFile()
}

func hasHost(addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	return host != "" && !net.ParseIP(host).IsUnspecified()
}

// chooseFillers has the game's own bots take empty seats.
func (a *app) chooseFillers(c *hostOptions) error {
	var kinds []match.Bot
	for _, name := range c.fill {
		at := slices.Index(a.botNames(), name)
		if at < 0 {
			return usagef("--fill takes one of the game's bots (%s), not %q", cmp.Or(oneOf(a.botNames()), "it has none"), name)
		}
		kinds = append(kinds, a.bots[at])
	}
	if len(kinds) > 0 {
		c.rooms.Rooms.Bot = func(index int) (string, func(*tickwire.Client) error) {
			kind := kinds[index%len(kinds)]
			return fmt.Sprintf("%s-%d", kind.Name, index+1), kind.Setup
		}
	}
	return nil
}

func makeRecordDir(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = probeFile(filepath.Join(dir, "room.twr"))
	}
	if err != nil {
		return usagef("--record-dir takes a folder that can be written: %w", err)
	}
	return nil
}
