package replay

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

// maxTickRate is far beyond any server's. A header with more is damage.
const maxTickRate = 1_000_000

// About is what a recording says of its match beyond what the server knows. It may be empty.
type About struct {
	// Note is a line for people, such as how the match was started.
	Note string `json:"note,omitempty"`
	// Bots names the kinds of bot, whose players have names such as "hunter-3".
	Bots []string `json:"bots,omitempty"`
	// Inputs has the recording also hold all that reached the server, for [Resimulate].
	Inputs bool `json:"inputs,omitempty"`
}

// Header is what a recording starts with.
type Header struct {
	About
	// Game and Version are those of the game's schema, and Manifest its JSON.
	Game, Version string
	Manifest      json.RawMessage
	// Settings is null for a game that has none.
	Settings Value
	TickRate int
	Started  time.Time
}

type storedHeader struct {
	Manifest json.RawMessage `json:"manifest"`
	Settings []byte          `json:"settings,omitempty"`
	TickRate int             `json:"tick_rate"`
	Started  time.Time       `json:"started"`
	About
}

// game is a manifest, ready for decoding.
type game struct {
	kinds []kind
	// components starts with a stand-in for the Transform, whose layout each kind has.
	components []*layout
	methods    []method
}

type kind struct {
	name      string
	transform *layout
}

type method struct {
	name        string
	args, reply *layout
}

func parseHeader(body []byte) (Header, *game, error) {
	var stored storedHeader
	if err := json.Unmarshal(body, &stored); err != nil {
		return Header{}, nil, fmt.Errorf("its header does not parse: %w", err)
	}
	m, err := manifest.Parse(stored.Manifest)
	if err != nil {
		return Header{}, nil, err
	}
	if stored.TickRate < 1 || stored.TickRate > maxTickRate {
		return Header{}, nil, fmt.Errorf("its tick rate is %d", stored.TickRate)
	}
	h := Header{About: stored.About, Game: m.Game, Version: m.Version, Manifest: stored.Manifest, TickRate: stored.TickRate, Started: stored.Started}
	c := newCursor(putSized(nil, stored.Settings))
	if m.Settings != nil {
		h.Settings = newLayout("the settings", m.Settings).read(&c)
	}
	return h, newGame(m), c.Err()
}

func newGame(m *manifest.Manifest) *game {
	g := &game{}
	for _, k := range m.Kinds {
		g.kinds = append(g.kinds, kind{k.Name, newLayout(m.Components[0].Name, k.Transform)})
	}
	for _, c := range m.Components {
		g.components = append(g.components, newLayout(c.Name, c.Type))
	}
	for _, d := range m.Methods {
		g.methods = append(g.methods, method{d.Name, newLayout(d.Name, d.Args), newLayout(d.Name, d.Reply)})
	}
	return g
}
