package cli

import (
	"github.com/spf13/pflag"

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
