package webnet_test

import (
	"fmt"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/webnet"
)

// This is the whole main function of a game's WebAssembly. Outside a page it only says what it needs.
func ExampleExpose() {
	game := tickwire.Game{Schema: schema.New("empty")}
	fmt.Println(webnet.Expose(game))
	// Output: webnet: this program must be built for js/wasm, and started by a page with web/client/wasm.js
}
