package cli

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// serverOptions are those that serve and host share.
type serverOptions struct {
	host     hosting.Config
	settings *settingFlags

	certificate                    certificateFiles
	secretFile, readyFile, wasmDir string
	requireRole, asJSON            bool
	hasLobby, recordInputs         bool
}

// newServerOptions starts each limit at its default instead of zero, so that the help shows them.
func newServerOptions() serverOptions {
	return serverOptions{host: hosting.Config{
		Addr: "127.0.0.1:7777",
		QUIC: quicnet.ServerConfig{MaxConns: defaults.MaxConns, MaxHandshakes: defaults.MaxHandshakes, MaxBacklog: defaults.MaxBacklog},
		Server: tickwire.ServerConfig{TickRate: defaults.TickRate, ResumeGrace: 15 * time.Second, Limits: tickwire.Limits{
			Peers: defaults.Peers, CallsPerSecond: defaults.CallsPerSecond, BytesPerSecond: defaults.BytesPerSecond,
			Timeout: defaults.Timeout, Loading: defaults.Loading, Rewind: defaults.Rewind,
		}},
	}}
}

// serverFlags adds the shared flags and the game's settings. A flag that is added afterwards gives way to a setting.
func (a *app) serverFlags(cmd *cobra.Command, c *serverOptions) {
	f := cmd.Flags()
	tickRateFlag(f, &c.host.Server.TickRate)
	pathFlag(f, &c.readyFile, "ready-file", "write the addresses and the fingerprint here as JSON, once listening")
	pathFlag(f, &c.certificate.chain, "cert", "the certificate chain, in PEM; read again when it changes (default a fresh self-signed one)")
	pathFlag(f, &c.certificate.key, "key", "the certificate's private key, in PEM")
	secretFlag(f, &c.secretFile, "admit only holders of join tokens signed with the secret in this file")
	f.BoolVar(&c.host.Server.Spectators, "spectators", false, "admit spectators, who see the whole world")
	timeFlag(f, &c.host.Server.ResumeGrace, "resume-grace", "how long a peer that lost its link keeps its place; 0s for not at all")
	c.limitFlags(f)
	addressFlag(f, &c.host.HTTPAddr, "http", "serve the live page, /metrics, /healthz and /readyz on this TCP address")
	webOriginFlag(f, &c.host.QUIC.WebOrigins)
	f.BoolVar(&c.host.Profiles, "pprof", false, "serve /debug/pprof/ there too")
	jsonFlag(f, &c.asJSON)
	c.settings = a.settingFlags(cmd)
	f.AddFlagSet(c.yieldingFlags())
}

// yieldingFlags give way to a game's setting of the same name, since games are older than they are.
func (c *serverOptions) yieldingFlags() *pflag.FlagSet {
	f := &pflag.FlagSet{}
	sendRateFlag(f, &c.host.Server.SendRate)
	recordInputsFlag(f, &c.recordInputs)
	webSocketFlags(f, &c.host.WebSocket)
	dirFlag(f, &c.wasmDir, "wasm", "have the live page predict, with the game.wasm in this folder (default wasm, if it has one)")
	f.BoolVar(&c.requireRole, "require-role", false, "let only a spectator's token watch, and keep it from playing")
	f.BoolVar(&c.host.Server.OneSeatPerIdentity, "one-seat-per-identity", false, "let a token's holder take the place of the peer with its identity")
	l := &c.host.Server.Limits
	l.Spectators, l.FanOutBytesPerSecond = defaults.Spectators, defaults.FanOutBytesPerSecond
	countFlag(f, &l.Spectators, "max-spectators", 1, math.MaxInt32, "refuse further spectators as full")
	sizeFlag(f, &l.FanOutBytesPerSecond, "min-fan-out", 1, "what a peer may always make the server send to others, in a second")
	q := &c.host.QUIC
	q.MaxAddressPending, q.MaxAddressDials = defaults.MaxAddressPending, defaults.MaxAddressDials
	countFlag(f, &q.MaxAddressPending, "max-address-pending", 1, math.MaxInt32, "refuse an address while so many of its connections are still joining")
	countFlag(f, &q.MaxAddressDials, "max-address-dials", 1, math.MaxInt32, "refuse an address that makes more connections a minute")
	return f
}

func (c *serverOptions) limitFlags(f *pflag.FlagSet) {
	l, q := &c.host.Server.Limits, &c.host.QUIC
	countFlag(f, &q.MaxConns, "max-conns", 1, math.MaxInt32, "refuse further connections, counting those still joining")
	countFlag(f, &q.MaxHandshakes, "max-handshakes", 1, math.MaxInt32, "refuse further handshakes while so many are in progress")
	countFlag(f, &l.CallsPerSecond, "max-calls", 1, math.MaxInt32, "disconnect a peer that makes more calls a second")
	sizeFlag(f, &l.BytesPerSecond, "max-bytes", 1, "disconnect a peer that sends more a second")
	sizeFlag(f, &q.MaxBacklog, "max-backlog", 1, "disconnect a peer that leaves more unread")
	spanFlag(f, &l.Timeout, "timeout", time.Millisecond, time.Hour, "disconnect a peer that is silent for longer")
	spanFlag(f, &l.Loading, "max-loading", time.Second, time.Hour, "disconnect a peer that takes longer to load a scene")
	spanFlag(f, &l.Rewind, "max-rewind", time.Millisecond, time.Hour, "how far back a peer's view counts for its shots")
}

// prepareServer checks the flags against each other, and reads the files that they name.
func (a *app) prepareServer(c *serverOptions) (err error) {
	if err := checkSendRate(c.host.Server.SendRate, c.host.Server.TickRate); err != nil {
		return err
	}
	if c.host.Profiles && c.host.HTTPAddr == "" {
		return usagef("--pprof needs --http, with an address such as 127.0.0.1:9090")
	}
	if err := checkWebSocket(c.host, c.hasLobby); err != nil {
		return err
	}
	c.host.Certificate, err = c.certificate.load()
	if err != nil {
		return err
	}
	c.host.OnCertificate = func(host *hosting.Site) { a.announceCertificate(c.readyFile, host) }
	c.host.Controls = a.controls
	if err := c.findWasm(); err != nil {
		return err
	}
	c.host.Server.Settings, c.host.Server.Logger = c.settings.overrides(), a.log
	return a.chooseAuth(c)
}

func (a *app) chooseAuth(c *serverOptions) error {
	// With a secret that outlives the process, the clients of an earlier one learn of a restart at once.
	a.onTokenSecret = func(secret []byte) { c.host.QUIC.ResetSecret = secret }
	key, err := a.tokenKey(c.secretFile)
	switch {
	case err != nil:
		return err
	case key == nil && c.requireRole:
		return needsSecret("--require-role")
	case key == nil && c.host.Server.OneSeatPerIdentity:
		return needsSecret("--one-seat-per-identity")
	case c.requireRole:
		c.host.Server.Auth = key.AuthByRole
	case key != nil:
		c.host.Server.Auth = key.Auth
	}
	return nil
}

func (c *serverOptions) checkReadyFile() error {
	if err := probeFile(c.readyFile); err != nil {
		return fmt.Errorf("cannot write --ready-file: %w", err)
	}
	return nil
}

// explainListenError names the flag whose address could not be used.
func explainListenError(err error) error {
	if cause, ok := errors.AsType[hosting.HTTPListenError](err); ok {
		return fmt.Errorf("cannot serve --http: %w; choose another address", cause)
	}
	if cause, ok := errors.AsType[hosting.LobbyListenError](err); ok {
		return fmt.Errorf("cannot serve --lobby: %w; choose another address", cause)
	}
	if _, ok := errors.AsType[hosting.WebSocketListenError](err); ok {
		return fmt.Errorf("--ws: %w", err)
	}
	return err
}
