package main

import (
	"log"

	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/netsys/webnet"
)

func main() { log.Fatal(webnet.Expose(arena.Game())) }
