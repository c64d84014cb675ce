package main

import (
	"log"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/webnet"
)

func main() {
	log.Fatal(webnet.Expose(tickwire.Game{Schema: proto, Shared: shared, Client: client}))
}
