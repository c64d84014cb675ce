//go:build !js

// Tag is the game that docs/tutorial.md builds: one runner is It, and the others keep away.
package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/cli"
)

var game = tickwire.Game{Schema: proto, Shared: shared, Server: server, Client: client}

var controls = cli.Controls(
	cli.Control{Label: "run", Input: "Steer", Value: `{"X": "$x", "Z": "$z", "Sprint": "$down:Space"}`},
	cli.Control{Label: "tag", Method: "Runner.Touch", Key: "MouseLeft", Value: `"$pointer"`},
)

func main() { cli.Main(game, cli.Bots(jogger, sprinter), cli.Environment(env), controls) }
