//go:build !js

// Command headless plays, serves and measures the arena, Tickwire's built-in game.
package main

import (
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/match/cli"
)

func main() {
	cli.Main(arena.Game(), cli.Bots(arena.Bots()...), cli.Environment(arena.Env()), controls())
}
