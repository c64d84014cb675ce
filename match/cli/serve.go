package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

type serveCall struct {
	server   tickwire.ServerConfig
	quic     quicnet.ServerConfig
	settings *settingFlags

	listen, http, record                     string
	certFile, keyFile, secretFile, readyFile string
	profiles, asJSON                         bool
}

func (a *app) serveCommand() *cobra.Command {
	c := &serveCall{listen: "127.0.0.1:7777", server: tickwire.ServerConfig{TickRate: defaults.TickRate, ResumeGrace: 15 * time.Second}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a dedicated server",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), c) },
	}
	f := cmd.Flags()
	addressFlag(f, &c.listen, "listen", "the UDP address to serve on; port 0 picks a free one")
	countFlag(f, &c.server.WaitFor, "wait-for", 0, math.MaxInt32, "start once so many clients are in")
	countFlag(f, &c.server.Ticks, "ticks", 0, math.MaxInt32, "end after so many ticks (default when stopped)")
	tickRateFlag(f, &c.server.TickRate)
	seedFlag(f, &c.server.Seed)
	pathFlag(f, &c.readyFile, "ready-file", "write the addresses and the fingerprint here as JSON, once listening")
	recordFlag(f, &c.record)
	pathFlag(f, &c.certFile, "cert", "the certificate chain, in PEM (default a fresh self-signed one)")
	pathFlag(f, &c.keyFile, "key", "the certificate's private key, in PEM")
	secretFlag(f, &c.secretFile, "admit only holders of join tokens signed with the secret in this file")
	f.BoolVar(&c.server.Spectators, "spectators", false, "admit spectators, who see the whole world")
	timeFlag(f, &c.server.ResumeGrace, "resume-grace", "how long a peer that lost its link keeps its place; 0s for not at all")
	c.limitFlags(f)
	addressFlag(f, &c.http, "http", "serve the live page, /metrics, /healthz and /readyz on this TCP address")
	webOriginFlag(f, &c.quic.WebOrigins)
	f.BoolVar(&c.profiles, "pprof", false, "serve /debug/pprof/ there too")
	jsonFlag(f, &c.asJSON)
	c.settings = a.settingFlags(cmd)
	return cmd
}

// limitFlags starts each limit at its default instead of zero, so that the help shows them.
func (c *serveCall) limitFlags(f *pflag.FlagSet) {
	l, q := &c.server.Limits, &c.quic
	*l = tickwire.Limits{
		Peers: defaults.Peers, CallsPerSecond: defaults.CallsPerSecond, BytesPerSecond: defaults.BytesPerSecond,
		Timeout: defaults.Timeout, Loading: defaults.Loading, Rewind: defaults.Rewind,
	}
	*q = quicnet.ServerConfig{MaxConns: defaults.MaxConns, MaxHandshakes: defaults.MaxHandshakes, MaxBacklog: defaults.MaxBacklog}
	countFlag(f, &l.Peers, "max-peers", 1, math.MaxInt32, "refuse further peers as full")
	countFlag(f, &q.MaxConns, "max-conns", 1, math.MaxInt32, "refuse further connections, counting those still joining")
	countFlag(f, &q.MaxHandshakes, "max-handshakes", 1, math.MaxInt32, "refuse further handshakes while so many are in progress")
	countFlag(f, &l.CallsPerSecond, "max-calls", 1, math.MaxInt32, "disconnect a peer that makes more calls a second")
	sizeFlag(f, &l.BytesPerSecond, "max-bytes", 1, "disconnect a peer that sends more a second")
	sizeFlag(f, &q.MaxBacklog, "max-backlog", 1, "disconnect a peer that leaves more unread")
	spanFlag(f, &l.Timeout, "timeout", time.Millisecond, time.Hour, "disconnect a peer that is silent for longer")
	spanFlag(f, &l.Loading, "max-loading", time.Second, time.Hour, "disconnect a peer that takes longer to load a scene")
	spanFlag(f, &l.Rewind, "max-rewind", time.Millisecond, time.Hour, "how far back a peer's view counts for its shots")
}

// prepare checks the flags against each other, and reads the files that they name.
func (a *app) prepare(c *serveCall) (err error) {
	if room := min(c.server.Limits.Peers, c.quic.MaxConns); c.server.WaitFor > room {
		return wrongCall("--wait-for takes at most the %d that --max-peers and --max-conns admit, not %d", room, c.server.WaitFor)
	}
	if c.profiles && c.http == "" {
		return wrongCall("--pprof needs --http, with an address such as 127.0.0.1:9090")
	}
	if c.quic.Certificate, err = loadCertificate(c.certFile, c.keyFile); err != nil {
		return err
	}
	key, err := a.tokenKey(c.secretFile)
	if key != nil {
		c.server.Auth = key.Auth
	}
	c.server.Settings, c.server.Logger = c.settings.overrides(), a.log
	return err
}

func (a *app) serve(ctx context.Context, c *serveCall) error {
	if err := a.prepare(c); err != nil {
		return err
	}
	web, err := c.listenHTTP()
	if err != nil {
		return err
	}
	if web != nil {
		defer web.Close()
	}
	listener, err := quicnet.Listen(c.listen, c.quic)
	if err != nil {
		return err
	}
	server, err := tickwire.NewServer(a.game, listener, c.server)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer server.Close()

	where := addresses{Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint()}
	if web != nil {
		routes := monitor.Watch(server, listener).Routes(ctx, c.profiles)
		if err := a.routePage(routes, c, listener); err != nil {
			return err
		}
		where.HTTPAddr = web.Addr().String()
		defer monitor.Serve(web, routes, a.log)()
	}
	finishRecording, err := a.recordServer(server, c.record)
	if err != nil {
		return err
	}
	if err := a.announce(c, where); err != nil {
		return errors.Join(err, finishRecording())
	}
	defer a.warnOfExpiry(c, listener)()
	return errors.Join(a.runServer(ctx, c, server, listener), finishRecording())
}

// runServer prints the result however the match ends, so that a failure does not lose the scores.
func (a *app) runServer(ctx context.Context, c *serveCall, server *tickwire.Server, listener *quicnet.Listener) error {
	bar := a.newProgress("serve", c.server.Ticks, c.asJSON)
	var played int
	var first, last time.Time
	server.World.AddSystem("cli.Progress", func(*ecs.World) error {
		if played, last = played+1, time.Now(); played == 1 {
			first = last.Add(-time.Second / time.Duration(c.server.TickRate))
		}
		bar.set(played)
		return nil
	}, ecs.In(ecs.AfterUpdate))

	outcome, err := server.Run(ctx)
	if bar.finish(); err != nil {
		err = fmt.Errorf("the server failed: %w", err)
	}
	report := a.newServeReport(outcome, server.Stats(), listener.Refusals(), last.Sub(first))
	if c.asJSON {
		return errors.Join(err, a.printJSON(report))
	}
	report.print(a.stdout)
	return err
}
