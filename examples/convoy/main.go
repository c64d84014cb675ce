//go:build !js

// Convoy shows attachment and predicted spawns: players drive a truck, walk on its bed, and fire rockets at barrels.
package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/cli"
)

var game = tickwire.Game{Schema: proto, Shared: shared, Server: server}

var controls = cli.Controls(
	cli.Control{Label: "walk and fire", Kind: "Player", Input: "Act", Key: "MouseLeft",
		Value: `{"X": "$x", "Z": "$z", "Aim": "$pointer", "Fire": "$down"}`},
	cli.Control{Label: "drive", Kind: "Truck", Input: "Drive", Value: `{"Turn": "$x", "Brake": "$down:Space"}`},
	cli.Control{Label: "take or leave the wheel", Kind: "Player", Method: "Player.UseWheel", Key: "KeyE", Value: `{}`},
)

func main() { cli.Main(game, cli.Bots(driver, rider), controls) }
