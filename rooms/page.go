package rooms

import (
	"io/fs"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/web"
)

// lobbyPath is where the live page finds its lobby.
const lobbyPath = "/lobby"

// PageConfig sets up [Host.Page].
type PageConfig struct {
	// Controls say how the game is played there. Without any, it can only be watched.
	Controls []web.Control
	// Wasm, if set, is the folder with the game's WebAssembly, with which the page predicts.
	Wasm fs.FS
	// PinnedUntil is needed with a self-signed certificate. The method of a quicnet.Listener fits.
	PinnedUntil func() time.Time
}

// Page returns the live page, on which a browser picks a room and plays or watches. Mount it at "/".
// It brings a copy of the lobby, under /lobby. The page's origin must be among the WebOrigins of
// the [Config] and of every host's listeners.
func (h *Host) Page(c PageConfig) (http.Handler, error) {
	m, err := manifest.Parse(h.game.Schema.Manifest())
	if err != nil {
		return nil, err
	}
	controls, err := live.CheckControls(c.Controls, m)
	if err != nil {
		return nil, err
	}
	about := live.Server{
		Game: m.Game, Version: m.Version, Lobby: lobbyPath, Wasm: c.Wasm, Levels: floorplan.Of(h.game.Schema),
		Spectators: h.config.Server.Spectators, NeedsToken: h.config.Server.Auth != nil, Controls: controls,
	}
	if c.PinnedUntil != nil {
		about.Complete = func(s *live.Server, _ string) { s.PinnedUntil = c.PinnedUntil() }
	}
	routes := http.NewServeMux()
	live.Route(routes, about)
	routes.Handle(lobbyPath+"/", http.StripPrefix(lobbyPath, h.Lobby()))
	return routes, nil
}
