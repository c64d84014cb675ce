package cli

import (
	"cmp"
	"os"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/web"
)

// Control lets a player on the page of "serve --http" give an input or make a call. [web.Control] describes its fields.
type Control web.Control

// Controls says how the game is played on the live page. Without any, it can only be watched there.
func Controls(controls ...Control) Option {
	return func(a *app) {
		for _, c := range controls {
			a.controls = append(a.controls, web.Control(c))
		}
	}
}

func webOriginFlag(f *pflag.FlagSet, p *[]string) {
	f.StringSliceVar(p, "web-origin", nil, "let pages of this `ORIGIN` join too, such as https://play.example.com; may be repeated")
}

// findWasm takes the folder that web/build writes to by default, unless --wasm names another.
func (c *serverOptions) findWasm() error {
	folder := os.DirFS(cmp.Or(c.wasmDir, "wasm"))
	switch {
	case c.wasmDir != "" && c.host.HTTPAddr == "":
		return usagef("--wasm is for the live page, so it needs --http")
	case live.HasWasm(folder):
		c.host.Wasm = folder
	case c.wasmDir != "":
		return usagef("--wasm takes a folder with a game.wasm, and %s has none: make it with go run github.com/tickwire/tickwire/web/build", c.wasmDir)
	}
	return nil
}
