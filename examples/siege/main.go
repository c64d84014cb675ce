//go:build !js

// Siege shows levels: four players hold a two-storey keep, exported from Blender, against 200 monsters.
package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/cli"
)

var game = tickwire.Game{Schema: proto, Shared: shared, Server: server, Client: client}

var controls = cli.Controls(
	cli.Control{Label: "run, jump and shoot", Input: "Act", Key: "MouseLeft",
		Value: `{"X": "$x", "Z": "$z", "Aim": "$pointer:30", "Jump": "$down:Space", "Fire": "$down"}`},
	cli.Control{Label: "open or shut the gate", Method: "Player.UseGate", Key: "KeyE", Value: `{}`},
)

func main() { cli.Main(game, cli.Bots(defender, runner), controls) }
