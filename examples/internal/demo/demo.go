// Package demo steps a server and its clients on the simulated network, so that an example
// prints the same every time. Any error ends the program.
package demo

import (
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// Match is a server and its clients.
type Match struct {
	Server  *tickwire.Server
	Clients []*tickwire.Client

	game    tickwire.Game
	network *simnet.Network
	link    netsys.Conditions
}

// New starts a game's server. Each client's link will have the given delay, each way.
func New(game tickwire.Game, latency time.Duration) *Match {
	network := simnet.New(1)
	server, err := tickwire.NewServer(game, network, tickwire.ServerConfig{Logger: warnings()})
	Check(err)
	return &Match{Server: server, game: game, network: network, link: netsys.Conditions{Latency: latency}}
}

// Join adds a client, and lets a second pass for it to get the world.
func (m *Match) Join(name string) *tickwire.Client {
	client, err := tickwire.NewClient(m.game, m.network.Dial(m.link).Conn(), tickwire.ClientConfig{Name: name, Logger: warnings()})
	Check(err)
	m.Clients = append(m.Clients, client)
	m.Step(m.Server.World.TickRate())
	return client
}

// Step runs some ticks: in each the server, and then every client that has not left.
func (m *Match) Step(ticks int) {
	for range ticks {
		Check(m.Server.Step())
		for _, client := range m.Clients {
			if client.Disconnected() == nil {
				Check(client.Step())
			}
		}
		m.network.Advance(time.Second / time.Duration(m.Server.World.TickRate()))
	}
}

// Check ends the program if there is an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}
