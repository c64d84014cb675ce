// Package schema holds a game's declarations. Packages replica and rpc add to a [Schema], usually
// in package-level variables, and a server and its clients check at the join that theirs agree.
//
// A schema is sealed when it is first used, and any number of matches can then share it.
package schema

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Schema is the declarations of one game.
type Schema registry.Handle

// Option changes a schema.
type Option struct{ apply func(*registry.Registry) }

// Version sets the game's version. A server refuses clients of any other. Leave it unchanged
// between builds that should play together.
func Version(version string) Option {
	return Option{func(r *registry.Registry) { r.Version = version }}
}

// New returns an empty schema for the game with this name.
func New(game string, options ...Option) *Schema {
	r := registry.New(game)
	for _, o := range options {
		o.apply(r)
	}
	return (*Schema)(registry.NewHandle(r))
}

// Game returns the game's name.
func (s *Schema) Game() string { return registry.Of(s).Game }

// Manifest seals the schema and returns its description as JSON. It is enough to decode the
// game's traffic with none of the game's code.
func (s *Schema) Manifest() []byte { return slices.Clone(s.sealed().ManifestJSON) }

// Check lists what would break the clients of an older build, given that build's manifest: what
// would refuse their join, and the methods of theirs that would no longer be served.
func (s *Schema) Check(oldManifest []byte) ([]string, error) {
	old, err := manifest.Parse(oldManifest)
	if err != nil {
		return nil, err
	}
	now := s.sealed().Manifest
	if old.Game != now.Game {
		return nil, fmt.Errorf("the manifest is of the game %.128q, not %q", old.Game, now.Game)
	}
	agreement := manifest.Compare(now, old)
	breaks := agreement.Conflicts
	if old.Version != now.Version {
		breaks = append(breaks, fmt.Sprintf("the version is %q on the server but %.128q on the client", now.Version, old.Version))
	}
	for i, partner := range agreement.ToServer {
		switch was := old.Methods[i]; {
		case partner == manifest.None:
			breaks = append(breaks, fmt.Sprintf("method %s is gone, so its calls are skipped (if it was renamed, add rpc.Alias)", was.Name))
		case was.AnyCaller && !now.Methods[partner].AnyCaller:
			breaks = append(breaks, fmt.Sprintf("method %s is no longer open to any caller, so others' calls are dropped", was.Name))
		case now.Methods[partner].Component != "" && now.Methods[partner].Component != was.Component:
			breaks = append(breaks, fmt.Sprintf("method %s is now bound to %s, so calls on entities without it are dropped", was.Name, now.Methods[partner].Component))
		}
	}
	return breaks, nil
}

func (s *Schema) sealed() *registry.Registry {
	r := registry.Of(s)
	r.Seal()
	return r
}
