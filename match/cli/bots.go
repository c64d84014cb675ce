package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/swarm"
)

type botsOptions struct {
	swarm  swarm.Config
	kinds  []string
	caFile string
	// lobby and network are --lobby and --net.
	lobby   string
	network match.Net
	asJSON  bool
}

func (a *app) botsCommand() *cobra.Command {
	// The two times add up to how long a dead server goes unreported.
	c := &botsOptions{swarm: swarm.Config{
		Players: 16, Client: tickwire.ClientConfig{Timeout: 5 * time.Second}, Route: player.Route{ResumeFor: 7 * time.Second},
	}}
	cmd := &cobra.Command{
		Use:   "bots",
		Short: "Join a server with a swarm of bots, until it ends the match",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runBots(cmd.Context(), c) },
	}
	f := cmd.Flags()
	connectFlag(f, &c.swarm.Route.Addr)
	f.Var(checked[string]{&c.lobby, "URL", "a URL such as http://127.0.0.1:8080", func(s string) (string, bool) { return s, isLobbyURL(s) }},
		"lobby", "instead get each bot a seat from this lobby, by a quick match")
	choiceFlag(f, &c.network, "net", "how to reach a room that the lobby gives (default quic)", match.QUIC, match.WebSocket, match.WebSocketUDP)
	f.BoolVar(&c.swarm.Route.NoUDP, "no-udp", false, "keep a WebSocket's datagrams on TCP, as a browser does")
	fingerprintFlag(f, &c.swarm.Route.Fingerprint)
	pathFlag(f, &c.caFile, "ca", "trust the authorities in this PEM file (default the system's)")
	f.StringVar(&c.swarm.Client.Token, "token", "", "the join `TOKEN` (default $"+tokenVariable+")")
	a.botFlags(f, &c.swarm.Players, &c.kinds)
	seedFlag(f, &c.swarm.Client.Seed)
	spanFlag(f, &c.swarm.Client.Timeout, "timeout", time.Millisecond, time.Hour, "take the link for lost when the server is silent for longer")
	timeFlag(f, &c.swarm.Route.ResumeFor, "resume-for", "then try this long to resume, if the server allows it")
	linkFlags(f, &c.swarm.Route.Conditions)
	jsonFlag(f, &c.asJSON)
	return cmd
}

// checkRoute checks the flags that say how to connect against each other.
func (c *botsOptions) checkRoute() error {
	r := c.swarm.Route
	switch {
	case r.Addr == "" && c.lobby == "":
		return usagef("--connect is required: it takes the server's address, such as 127.0.0.1:7777. For a host of rooms, give --lobby")
	case r.Addr != "" && c.lobby != "":
		return usagef("--connect is for one server and --lobby for a host of rooms: give one")
	case c.network != "" && c.lobby == "":
		return usagef("--net works only with --lobby: for WebSocket, give --connect wss://HOST:PORT")
	case strings.HasPrefix(c.lobby, "http://") && r.Fingerprint != "":
		return usagef("http:// has no TLS, so --fingerprint would verify nothing: use https://, or leave the flag out")
	case c.network == match.WebSocket:
		return refuseLinkFlags(r.Conditions, "--net ws", "leave one out")
	case r.Fingerprint != "" && c.caFile != "":
		return usagef("--fingerprint and --ca are two ways to trust the server: give one")
	case strings.HasPrefix(r.Addr, "ws://") && (r.Fingerprint != "" || c.caFile != ""):
		return usagef("ws:// has no TLS, so --fingerprint or --ca would verify nothing: connect to wss://, or leave the flag out")
	case r.NoUDP && !r.IsWebSocket():
		return usagef("--no-udp works only with --connect wss://HOST:PORT")
	case r.NoUDP:
		return refuseLinkFlags(r.Conditions, "--no-udp", "leave one out")
	}
	return nil
}

func isLobbyURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(s, "?#")
}

func (a *app) runBots(ctx context.Context, c *botsOptions) (err error) {
	if err := c.checkRoute(); err != nil {
		return err
	}
	c.swarm.Kinds, err = a.chooseBots(c.kinds)
	if err != nil {
		return err
	}
	c.swarm.Route.RootCAs, err = loadAuthorities(c.caFile)
	if err != nil {
		return err
	}
	if c.lobby != "" {
		c.swarm.Route.NoUDP = c.network == match.WebSocket
		c.swarm.Route.Lobby, err = player.NewLobby(c.lobby, c.swarm.Route, cmp.Or(c.network, match.QUIC) != match.QUIC)
		if err != nil {
			return err
		}
		defer c.swarm.Route.Lobby.Close()
	}
	c.swarm.Client.Token, c.swarm.Client.Logger = strings.TrimSpace(cmp.Or(c.swarm.Client.Token, os.Getenv(tokenVariable))), a.log
	c.swarm.TimeLimit = a.command.TimeLimit
	if !c.asJSON {
		c.swarm.OnAllJoined = func() {
			fmt.Fprintf(a.stderr, "bots: all %d are playing on %s\n", c.swarm.Players, cmp.Or(c.lobby, c.swarm.Route.Addr))
		}
	}

	start := time.Now()
	players := swarm.Play(ctx, a.game, c.swarm)
	report := newBotsReport(players, time.Since(start), ctx.Err() != nil)
	if c.asJSON {
		err = a.printJSON(report)
	} else if report.Joined > 0 {
		report.print(a.stdout)
	}
	return errors.Join(err, swarmFailure(players, report.Interrupted))
}

// swarmFailure explains the first bot that panicked, or else the first that did not converge. A bot
// that left at Ctrl-C had no digest to compare with, and has not failed.
func swarmFailure(players []*player.Player, interrupted bool) error {
	var diverged []*player.Player
	for _, p := range players {
		if p.Err != nil || !interrupted && !p.Converged() {
			diverged = append(diverged, p)
		}
	}
	if len(diverged) == 0 {
		return nil
	}
	first := diverged[max(0, slices.IndexFunc(diverged, func(p *player.Player) bool { return isPanic(p.Err) }))]
	if first.JoinError() != nil {
		return fmt.Errorf("%d of %d bots failed: %w", len(diverged), len(players), first.JoinError())
	}
	return notConverged(len(diverged), len(players), first.Name(), first.Err)
}
