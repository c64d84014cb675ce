package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAMatchConvergesOverWebSocket(t *testing.T) {
	for net, link := range map[string]string{"ws": "", "ws+udp": " --latency 10ms --loss 10%"} {
		e := call(t, "match --bots 3 --bot walker --bot shouter --ticks 30 --json --net "+net+link)
		assert.True(t, e.result(t, 0).Converged)
		assert.Contains(t, e.stdout, `"`+net+`"`)
	}
}

func TestWebSocketFlagsThatCannotWorkAreRefusedByName(t *testing.T) {
	for line, want := range map[string]string{
		"match --net ws --latency 5ms":                           "--latency acts on UDP packets",
		"match --net ws --bandwidth 20kB":                        "use --net ws+udp",
		"match --net ws+udp --outage 1s":                         "--outage works only with --net sim",
		"bots --connect wss://127.0.0.1:1 --no-udp --loss 1":     "--loss acts on UDP packets",
		"bots --connect 127.0.0.1:1 --no-udp":                    "--no-udp works only with",
		"bots --connect ws://127.0.0.1:1 --ca ca.pem":            "would verify nothing",
		"bots --connect https://127.0.0.1:1":                     "a URL such as wss://",
		"bots --connect wss://127.0.0.1:99999":                   "a URL such as wss://",
		briefServe + "--ws 7778":                                 "a host and a port",
		briefServe + "--ws-plain":                                "need --ws",
		briefServe + "--ws-url play.example.com":                 "a URL such as wss://",
		briefServe + "--ws 127.0.0.1:0 --ws-url wss://a.example": "needs --http",
		"serve --ws 127.0.0.1:7777":                              "would both use the UDP port",
	} {
		call(t, line).failsWith(t, 2, want)
	}
}

func TestAGamesSettingsTakeOverTheWebSocketFlags(t *testing.T) {
	type clashing struct {
		Ws, WsPlain int32
	}
	s := schema.New("stadium")
	settings := replica.DeclareSettings(s, clashing{})
	var got clashing
	g := &testgame.Game{Game: tickwire.Game{Schema: s, Server: func(server *tickwire.Server) error {
		got = settings.Get(server.World)
		return nil
	}}}
	e := callWith(t.Context(), g, strings.Fields(briefServe+"--ws 7 --ws-plain 8")...)
	assert.Zero(t, e.status, e.stderr)
	assert.Equal(t, clashing{7, 8}, got)
}
