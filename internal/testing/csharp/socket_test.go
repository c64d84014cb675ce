package csharp_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"
	"github.com/tickwire/tickwire/rooms"
)

var quiet = slog.New(slog.DiscardHandler)

// live is a server on real sockets, which the test steps along with one client.
type live struct {
	*tickwire.Server
	t        *testing.T
	listener *wsnet.Listener
}

func newLive(t *testing.T, c wsnet.ServerConfig) live {
	listener := must(wsnet.Listen("127.0.0.1:0", c))
	server := must(tickwire.NewServer(game, listener, config{TickRate: 60, ResumeGrace: time.Minute, Logger: quiet}))
	t.Cleanup(func() { server.Close() })
	return live{server, t, listener}
}

func (l live) until(p *puppet, done func() bool) {
	l.t.Helper()
	ticker := time.NewTicker(time.Second / 60)
	defer ticker.Stop()
	for ticks := 0; !done(); ticks++ {
		require.Less(l.t, ticks, 1800, "it never happened")
		<-ticker.C
		if _, over := l.Outcome(); !over {
			require.NoError(l.t, l.Step())
		}
		p.step()
	}
}

func (l live) await(p *puppet, prefix string, count int) {
	l.t.Helper()
	l.until(p, func() bool { return len(p.heard(prefix)) >= count })
}

func TestAConnectionOutlastsItsLaneAndResumes(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		t.Parallel()
		p, l := newPuppet(t, r), newLive(t, wsnet.ServerConfig{})
		way := newRelay(t, l.listener.Addr().String(), netsys.Conditions{})
		p.do("busy true")
		p.do("quiet")
		p.do("dial", way.addr, l.listener.Fingerprint())
		for _, blocked := range []bool{false, true, false} {
			way.blocked.Store(blocked)
			l.until(p, func() bool { return p.is("udp") != blocked })
			pings := p.number("pings")
			l.until(p, func() bool { return p.number("pings") > pings+20 })
		}
		if r == dotnet { // Mono's ciphers allocate
			l.until(p, func() bool {
				pings := p.number("pings")
				p.do("allocated")
				l.until(p, func() bool { return p.number("pings") > pings+30 })
				return p.number("allocated") == 0
			})
		}

		for range 4 { // several times the credit, each way
			require.True(t, p.is("echo 200000"))
		}
		l.await(p, "echoed True", 4)

		(*way.current.Load()).Close()
		l.await(p, "disconnected link_failed", 1)
		p.do("redial", way.addr, l.listener.Fingerprint())
		l.await(p, "connected as 1", 2)
		l.until(p, func() bool { return p.is("udp") && p.is("ready") })
		p.do("leave")
		l.until(p, func() bool { return p.is("gone") && l.Stats().Disconnects["left"] == 1 })
	})
}

// certificate makes one for 127.0.0.1, signed by the issuer or else by itself.
func certificate(name string, key *ecdsa.PrivateKey, issuer *tls.Certificate) *tls.Certificate {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: name == "authority", BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey))
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func fingerprint(c *tls.Certificate) string {
	return fmt.Sprintf("%X", sha256.Sum256(c.Certificate[0]))
}

func TestTheServerIsVerified(t *testing.T) {
	key := newKey()
	first, authority := certificate("server", key, nil), certificate("authority", newKey(), nil)
	renewed, other := certificate("server", key, nil), certificate("server", newKey(), nil)
	renewed.Certificate = append(renewed.Certificate, first.Certificate...)
	other.Certificate = append(other.Certificate, first.Certificate...)
	vouched := certificate("127.0.0.1", newKey(), authority)

	// .NET takes its authorities from a file, and Mono from a folder in which OpenSSL's hash of the subject names each.
	home, text := t.TempDir(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Certificate[0]})
	file := filepath.Join(home, ".mono/new-certs/Trust/aabdaf6b.0")
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, text, 0o600))

	onBoth(t, func(t *testing.T, r runtime) {
		p := newPuppet(t, r, "SSL_CERT_FILE="+file, "XDG_CONFIG_HOME="+home)
		for _, c := range []struct {
			name, host string
			served     *tls.Certificate
			pin, want  string
		}{
			{"pinned", "127.0.0.1", first, fingerprint(first), "connected"},
			{"renewed", "127.0.0.1", renewed, fingerprint(first), "connected"},
			{"another pin", "127.0.0.1", first, fingerprint(other), "disconnected untrusted: the certificate's fingerprint is"},
			{"another key", "127.0.0.1", other, fingerprint(first), "disconnected untrusted"},
			{"self-signed", "127.0.0.1", first, "", "disconnected untrusted: the certificate is not trusted"},
			{"vouched for", "127.0.0.1", vouched, "", "connected"},
			{"vouched for under another name", "localhost", vouched, "", "disconnected untrusted"},
			{"vouched for but not the pinned one", "127.0.0.1", vouched, fingerprint(first), "disconnected untrusted"},
		} {
			l := newLive(t, wsnet.ServerConfig{Certificate: c.served})
			p.events = nil
			p.do("dial", strings.Replace(l.listener.Addr().String(), "127.0.0.1", c.host, 1), c.pin)
			l.await(p, "", 1)
			assert.True(t, strings.HasPrefix(p.events[0], c.want), "%s: %s", c.name, p.events[0])
			p.do("leave")
			l.until(p, func() bool { return p.is("gone") })
		}
	})
}

func TestWhatIsNotAServerGivesAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		p, l := newPuppet(t, r), newLive(t, wsnet.ServerConfig{})
		site := httptest.NewServer(http.NotFoundHandler())
		p.do("dial", "ws://"+site.Listener.Addr().String(), "")
		l.await(p, "disconnected link_failed", 1)
		assert.Contains(t, p.events[0], "404 Not Found")
		site.Close()
		p.do("dial", site.Listener.Addr(), "")
		l.await(p, "disconnected link_failed", 2)
		assert.Contains(t, p.events[1], "refused")
	})
}

func TestTheLobbyGivesSeatsAndAMoveIsFollowed(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		r.command(t)
		cert := certificate("host", newKey(), nil)
		listener := must(wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{Certificate: cert}))
		addr := listener.Addr().String()
		host := must(rooms.NewHost(game, listener, rooms.Config{Addr: addr, WebSocketAddr: addr, Fingerprint: listener.Fingerprint, Server: config{Spectators: true, Logger: quiet}}))
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- host.Run(ctx) }()
		defer func() {
			stop()
			assert.NoError(t, <-ended)
		}()
		lobby := httptest.NewUnstartedServer(host.Lobby())
		lobby.TLS, lobby.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{*cert}}, log.New(t.Output(), "", 0)
		lobby.StartTLS()
		defer lobby.Close()
		assert.Equal(t, []string{
			`listed "\u0022é\u005c" with 2 seats, waiting`, "met for 5 laps",
			"the client is connected: call Disconnect first", "watched", "played on: True", "played on: True",
			"the request's Settings are refused: not JSON, at character 1",
			"refused with 409", "refused with 404", "refused with 0 for its certificate", "refused with 0 for its certificate",
			"moved for 3 laps, with 1 pawn",
		}, r.run(t, "lobby", lobby.URL, fingerprint(cert)))
	})
}
