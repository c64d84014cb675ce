// Package lockstep steps a server and its clients in turn on the simulated network.
package lockstep

import (
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// Period returns the time that one of a server's ticks takes.
func Period(server *tickwire.Server) time.Duration {
	return time.Second / time.Duration(server.World.TickRate())
}

// Tick steps the server, then calls stepClients, and then lets one period pass on the network. On a
// perfect link a client so has the server's output in the same tick, and the server the client's
// in the next. An error is the server's, and leaves the clients and the network as they were.
func Tick(server *tickwire.Server, network *simnet.Network, stepClients func()) error {
	if err := server.Step(); err != nil {
		return err
	}
	stepClients()
	network.Advance(Period(server))
	return nil
}
