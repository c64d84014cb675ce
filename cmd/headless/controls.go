//go:build !js

package main

import "github.com/tickwire/tickwire/match/cli"

// controls is how a tank is driven on the live page.
func controls() cli.Option {
	return cli.Controls(
		cli.Control{Label: "drive", Kind: "Tank", Input: "Drive", Value: `{"X": "$x", "Z": "$z"}`},
		cli.Control{Label: "cannon", Kind: "Tank", Method: "Tank.Fire", Key: "MouseLeft", Value: `{"Target": "$pointer:30"}`},
		cli.Control{Label: "beam", Kind: "Tank", Method: "Tank.Beam", Key: "MouseRight", Value: `{"Target": "$pointer:40"}`},
		cli.Control{Label: "hold to aim the beam", Kind: "Tank", Method: "Tank.Aim", Key: "Space", Value: `{"On": "$down"}`},
		cli.Control{Label: "Drive to the crate, and tow it to the cross.", Kind: "Tank", Method: "$tow", Value: `{"Kind": "Crate", "Length": 3}`},
	)
}
