package behaviour_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAClientThatIsRefusedDoesNotStartTheMatch(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{WaitFor: 1})
	require.Equal(t, netsys.SchemaMismatch, awaitGoodbye(m, m.Connect(tickwire.Game{Schema: schema.New("yard")}, tickwire.ClientConfig{})).Reason)
	m.Step(10)
	assert.Zero(t, m.Server.Stats().Ticks)
	m.Join()
	assert.Positive(t, m.Server.Stats().Ticks)
}

func TestAClientThatLoadsQuicklyGetsNoHeadStart(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{WaitFor: 2})
	var played [2]int
	connect := func(seat, loadingTicks int) {
		m.Connect(yardGame(), tickwire.ClientConfig{Setup: func(c *tickwire.Client) error {
			c.OnLoad(func(_ string, done func()) { c.World.After(ecs.Entity{}, loadingTicks, done) })
			c.World.AddSystem("play", func(*ecs.World) error {
				if c.Ready() {
					played[seat]++
				}
				return nil
			})
			return nil
		}})
	}
	connect(0, 1)
	connect(1, 40)
	m.Step(100)

	assert.Greater(t, played[1], 50)
	assert.Equal(t, played[1], played[0])
}
