package fanoutbench

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/netsys"
)

type switchedConn struct {
	netsys.Conn
	onUDP bool
}

func (c *switchedConn) OnUDP() bool { return c.onUDP }

func TestOnlyLeavingTheLaneCountsAsAFallback(t *testing.T) {
	conn, tap := new(switchedConn), tap{net: UDPLane}
	tap.add(conn)
	for i, step := range []struct {
		onUDP     bool
		fallbacks uint64
	}{{false, 0}, {true, 0}, {false, 1}, {false, 1}, {true, 1}, {false, 2}} {
		conn.onUDP = step.onUDP
		on, fallbacks := tap.checkLanes()
		assert.Equal(t, step.onUDP, on == 1, i)
		assert.Equal(t, step.fallbacks, fallbacks, i)
	}
}
