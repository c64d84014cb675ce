package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

func TestMatchForfeitsAGoBotThatPassesTheBotTimeout(t *testing.T) {
	hanger := match.Bot{Name: "hanger", Setup: func(c *tickwire.Client) error {
		c.World.AddSystem("Hang", func(*ecs.World) error { <-t.Context().Done(); return nil }, ecs.Every(10))
		return nil
	}}
	var stdout, stderr bytes.Buffer
	args := strings.Fields("match --net sim --bots 1 --ticks 40 --bot hanger --bot-timeout 200ms")
	cli.Run(t.Context(), testgame.New().Game, args, &stdout, &stderr, cli.Bots(hanger))
	assert.Contains(t, stdout.String(), "its Go code did not return within 200ms")
}
