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

func TestASendRateMustDivideTheTickRate(t *testing.T) {
	for _, command := range []string{"match", "serve"} {
		call(t, command+" --tick-rate 10 --send-rate 4").failsWith(t, 2, "--send-rate takes a number that divides the tick rate of 10 (1, 2, 5 or 10), not 4")
		call(t, command+" --send-rate 0").failsWith(t, 2, "--send-rate")
	}
}

func TestAGamesSettingTakesOverTheSendRateFlag(t *testing.T) {
	s := schema.New("radio")
	settings := replica.DeclareSettings(s, struct{ SendRate int32 }{})
	var got int32
	g := &testgame.Game{Game: tickwire.Game{Schema: s, Server: func(server *tickwire.Server) error {
		got = settings.Get(server.World).SendRate
		return nil
	}}}
	e := callWith(t.Context(), g, strings.Fields(briefServe+"--send-rate 7")...)
	assert.Zero(t, e.status, e.stderr)
	assert.EqualValues(t, 7, got)
}
