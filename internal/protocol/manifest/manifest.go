// Package manifest is the description of a game's declarations, as it travels in the handshake.
// It is enough to decode the game's traffic with none of the game's code.
package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// Format is the version of the manifest's JSON.
const Format = 1

// Manifest lists the declarations. A declaration's position in its list is its number on the wire.
type Manifest struct {
	Format   int         `json:"format"`
	Game     string      `json:"game"`
	Version  string      `json:"version,omitempty"`
	Settings *codec.Type `json:"settings,omitempty"`
	Kinds    []Kind      `json:"kinds"`
	// Components starts with the Transform, whose type is given by each kind.
	Components []Component `json:"components"`
	Inputs     []Input     `json:"inputs"`
	Methods    []Method    `json:"methods"`
}

// Kind describes a kind of entity.
type Kind struct {
	Name      string      `json:"name"`
	Transform *codec.Type `json:"transform"`
	// Mover is the client that writes the Transform: "owner", "holder", or empty for none.
	Mover        string `json:"mover,omitempty"`
	Interpolated bool   `json:"interpolated,omitempty"`
	// Predicted names the components that the owner predicts.
	Predicted  []string `json:"predicted,omitempty"`
	Attachable bool     `json:"attachable,omitempty"`
	// Level is the hash of the level that the kind's entities are. Each side loads the level itself.
	Level string `json:"level,omitempty"`
	// PredictedSpawn and OnViewTime say when a client shows the entities. Builds need not agree on them.
	PredictedSpawn bool `json:"predicted_spawn,omitempty"`
	OnViewTime     bool `json:"on_view_time,omitempty"`
	Look           Look `json:"look,omitzero"`
}

// Look is a kind's drawing hints. Builds need not agree on them.
type Look struct {
	Shape string  `json:"shape,omitempty"`
	Size  float64 `json:"size,omitempty"`
	Color string  `json:"color,omitempty"`
	Gauge string  `json:"gauge,omitempty"`
}

// Audience says who receives a component.
type Audience string

// The audiences of a component.
const (
	Everyone    Audience = "everyone"
	OwnerOnly   Audience = "owner"
	AllButOwner Audience = "all_but_owner"
)

// Component describes a replicated component.
type Component struct {
	Name        string      `json:"name"`
	Type        *codec.Type `json:"type,omitempty"`
	Audience    Audience    `json:"audience"`
	SpawnOnly   bool        `json:"spawn_only,omitempty"`
	OwnerWrites bool        `json:"owner_writes,omitempty"`
}

// Input describes a type of input.
type Input struct {
	Name string      `json:"name"`
	Type *codec.Type `json:"type"`
	// Presses names the bools that are counted, in the order of their counters.
	Presses []string `json:"presses,omitempty"`
}

// MethodKind says where a method's calls go.
type MethodKind string

// The kinds of method.
const (
	Server    MethodKind = "server"
	Client    MethodKind = "client"
	Multicast MethodKind = "multicast"
	Relay     MethodKind = "relay"
	Message   MethodKind = "message"
	Request   MethodKind = "request"
)

// Method describes a remote call.
type Method struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	// Hash sums up the name and the layout.
	Hash      string      `json:"hash"`
	Kind      MethodKind  `json:"kind"`
	Reliable  bool        `json:"reliable"`
	Args      *codec.Type `json:"args"`
	Reply     *codec.Type `json:"reply,omitempty"`
	Component string      `json:"component,omitempty"`
	AnyCaller bool        `json:"any_caller,omitempty"`
	SkipOwner bool        `json:"skip_owner,omitempty"`
	Buffered  bool        `json:"buffered,omitempty"`
}

// Layout is everything about a method that two builds must agree on.
func (m *Method) Layout() string {
	delivery := "unreliable"
	if m.Reliable {
		delivery = "reliable"
	}
	layout := fmt.Sprintf("%s %s %v", delivery, m.Kind, m.Args)
	if m.Reply != nil {
		layout += " -> " + m.Reply.String()
	}
	return layout
}

// Hash returns a short, stable sum of some bytes.
func Hash(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}

// Parse reads and checks a manifest from a peer or a file.
func Parse(data []byte) (*Manifest, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if err := checkSize(data); err != nil {
		return nil, err
	}
	var m Manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("not a manifest: %w", err)
	}
	switch {
	case m.Format > Format:
		return nil, fmt.Errorf("the manifest has format %d, and this build reads up to %d", m.Format, Format)
	case m.Format < 1 || len(m.Components) == 0:
		return nil, errors.New("not a manifest: it has no format or no components")
	}
	if err := m.validateTypes(); err != nil {
		return nil, fmt.Errorf("bad manifest: %w", err)
	}
	return &m, nil
}

func (m *Manifest) validateTypes() (err error) {
	check := func(name string, t *codec.Type) {
		if err != nil {
			return
		}
		if t == nil {
			err = fmt.Errorf("%.128q has no type", name)
		} else if cause := t.Validate(); cause != nil {
			err = fmt.Errorf("%.128q: %w", name, cause)
		}
	}
	if m.Settings != nil {
		check("settings", m.Settings)
	}
	for _, k := range m.Kinds {
		check(k.Name, k.Transform)
	}
	for _, c := range m.Components[1:] {
		check(c.Name, c.Type)
	}
	for _, in := range m.Inputs {
		check(in.Name, in.Type)
	}
	for _, method := range m.Methods {
		check(method.Name, method.Args)
		if method.Reply != nil {
			check(method.Name, method.Reply)
		}
	}
	return err
}
