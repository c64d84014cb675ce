//go:build linux

package endtoend_test

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/internal/certs/certstest"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

const withWebSocket = "--ws 127.0.0.1:0 "

func (s *server) webSocketBots(flags string) *process {
	return s.bots(ordinary, "--connect wss://"+s.WSAddr+" "+flags)
}

func TestOneMatchHasBotsOnEveryLane(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, withWebSocket+"--wait-for 6 --ticks 60")
	for bots, lanes := range map[*process]counts{
		s.bots(ordinary, "--bots 1 --bot shouter"):         {"quic": 1, "udp": 0, "tcp": 0},
		s.webSocketBots("--bots 2 --bot shouter"):          {"quic": 0, "udp": 2, "tcp": 0},
		s.webSocketBots("--bots 2 --bot shouter --no-udp"): {"quic": 0, "udp": 0, "tcp": 2},
		s.webSocketBots("--bots 1 --loss 100%"):            {"quic": 0, "udp": 0, "tcp": 1},
	} {
		played := bots.report(0)
		assert.True(t, played.Converged)
		assert.Equal(t, lanes, played.Lanes)
	}
	assert.Equal(t, counts{"match_ended": 6}, s.report(0).Disconnects)
	assert.Contains(t, s.stderr.String(), "wss://"+s.WSAddr+" (TCP and UDP)")
}

func TestAWebSocketWithoutALaneLeavesItsUDPPortFree(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, withWebSocket+"--ws-no-udp --wait-for 1 --ticks 30")
	serve(t, ordinary, "--listen "+s.WSAddr).stop()
	assert.Equal(t, 1, s.webSocketBots("--bots 1").report(0).Lanes["tcp"])
}

func TestAWebSocketNeedsTheSameToken(t *testing.T) {
	t.Parallel()
	s, _, token := gatedServer(t, withWebSocket+"--wait-for 1 --ticks 15")
	s.webSocketBots("--bots 1").failsWith("unauthorized")
	assert.True(t, s.webSocketBots("--bots 1 --token "+token).report(0).Converged)
}

func TestAWebSocketPortInUseGetsOneLine(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, withWebSocket)
	start(t, ordinary, "serve --listen 127.0.0.1:0 --ws "+s.WSAddr).failsWith("--ws", s.WSAddr, "already in use")
}

func TestWhatBothListenersTurnAwayIsCounted(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, withWebSocket+"--max-conns 1")
	s.bots(ordinary, "--bots 1")
	s.webSocketBots("--bots 1")
	s.await("tickwire_joins_total", 2)
	s.bots(ordinary, "--bots 1").failsWith("full")
	s.webSocketBots("--bots 1").failsWith("full")
	stray, err := net.Dial("udp", s.WSAddr)
	require.NoError(t, err)
	defer stray.Close()
	_, err = stray.Write([]byte{0xff})
	require.NoError(t, err)

	s.await(`tickwire_refusals_total{reason="full"}`, 2)
	s.await(`tickwire_ignored_packets_total{reason="unreadable"}`, 1)
	assert.EqualValues(t, 1, s.metric(`tickwire_websocket_refusals_total{reason="full"}`))
	_, all := s.get("/metrics")
	problems, err := promlint.New(strings.NewReader(all)).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
	served := s.stop()
	assert.Equal(t, 2, served.Refusals["full"])
	assert.Equal(t, 1, served.IgnoredPackets["unreadable"])
}

func TestBotsJoinThroughATLSProxy(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, withWebSocket+"--ws-plain --wait-for 2 --ticks 60")
	files := newCertificateFiles(t)
	text, _ := certstest.New(t)
	files.write(t, text)
	certificate, err := tls.LoadX509KeyPair(files.chain, files.key)
	require.NoError(t, err)
	proxy := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.WSAddr}))
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	proxy.StartTLS()
	defer proxy.Close()

	played := start(t, ordinary, "bots --json --bots 2 --bot walker --connect wss://"+proxy.Listener.Addr().String(), "--ca", files.chain).report(0)
	assert.True(t, played.Converged)
	assert.Equal(t, 2, played.Lanes["udp"], "the lane goes past a proxy on the same host")
}

func TestThePageIsToldWhereTheWebSocketIs(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]struct{ url, policy string }{
		"":                           {"", "https://*:"},
		withWebSocket:                {"wss://ADDR", " wss://*:PORT;"},
		withWebSocket + "--ws-plain": {"ws://ADDR", " ws://*:PORT;"},
		withWebSocket + "--ws-plain --ws-url wss://play.example.com": {"wss://play.example.com", " wss://*;"},
	} {
		s := serve(t, ordinary, flags)
		_, port, _ := strings.Cut(s.WSAddr, ":")
		fill := strings.NewReplacer("ADDR", s.WSAddr, "PORT", port).Replace
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		reply, err := client.Get("http://" + s.HTTPAddr + "/server.json")
		require.NoError(t, err)
		var page struct{ WebSocket string }
		require.NoError(t, errors.Join(json.NewDecoder(reply.Body).Decode(&page), reply.Body.Close()))
		assert.Equal(t, fill(want.url), page.WebSocket)
		assert.Contains(t, reply.Header.Get("Content-Security-Policy"), fill(want.policy))
		s.stop()
	}
}

// cutConn reports a lost link once it is cut, and does not tell the server.
type cutConn struct {
	netsys.Conn
	cut bool
}

func (c *cutConn) Err() error {
	if c.cut {
		return &netsys.Disconnect{Reason: netsys.LinkFailed}
	}
	return c.Conn.Err()
}

func (c *cutConn) Close() {
	if !c.cut {
		c.Conn.Close()
	}
}

func TestAPeerResumesOnTheOtherTransport(t *testing.T) {
	t.Parallel()
	s := serve(t, ordinary, withWebSocket)
	overQUIC := func() *cutConn {
		conn, err := quicnet.Dial(t.Context(), s.Addr, quicnet.ClientConfig{Fingerprint: s.Fingerprint})
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close(); <-conn.Done() })
		return &cutConn{Conn: conn}
	}
	overWebSocket := func() *cutConn {
		conn, err := wsnet.Dial(t.Context(), "wss://"+s.WSAddr, wsnet.ClientConfig{Fingerprint: s.Fingerprint})
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close(); <-conn.Done() })
		return &cutConn{Conn: conn}
	}
	conn := overQUIC()
	client, err := tickwire.NewClient(testgame.New().Game, conn, tickwire.ClientConfig{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	entries := 0
	enter := func() error { entries++; return nil }
	client.OnJoin(enter)
	client.OnResume(enter)
	stepUntil := func(what string, done func() bool) {
		until(t, what, func() bool {
			_ = client.Step() // Disconnected tells how it ended
			return done()
		})
	}
	ended := func() bool { return client.Disconnected() != nil }

	// A client is ready before the server knows it. Its view shows that the server does.
	stepUntil("the join", func() bool { return entries == 1 && client.ViewProgress() == 1 })
	for i, dial := range []func() *cutConn{overWebSocket, overQUIC} {
		conn.cut = true
		stepUntil("the loss of the link", ended)
		conn = dial()
		require.NoError(t, client.Resume(conn))
		stepUntil("the resume", func() bool { return entries == 2+i && client.ViewProgress() == 1 })
	}
	s.signal(syscall.SIGTERM)
	stepUntil("the goodbye", ended)
	assert.True(t, client.Converged())
	served := s.report(0)
	assert.Equal(t, 1, served.Joined, "it is one peer throughout")
	assert.Equal(t, counts{"replaced": 2, "shutdown": 1}, served.Disconnects)
}
