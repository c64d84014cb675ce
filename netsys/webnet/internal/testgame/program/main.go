// Command program is the test game's WebAssembly. Given an address in the global "target", it dials it
// and plays by itself. Otherwise it exposes its client.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/webnet"
	"github.com/tickwire/tickwire/netsys/webnet/internal/testgame"
)

func main() {
	addr, config := target()
	if addr == "" {
		log.Fatal(webnet.Expose(testgame.Game()))
	}
	report(play(addr, config))
}

func play(addr string, config webnet.ClientConfig) string {
	conn, err := webnet.Dial(context.Background(), addr, config)
	if err != nil {
		return err.Error()
	}
	c, err := tickwire.NewClient(testgame.Game(), conn, tickwire.ClientConfig{})
	if err == nil {
		err = c.Run(context.Background())
	}
	return fmt.Sprint("error: ", err, ", converged: ", c.Converged())
}
