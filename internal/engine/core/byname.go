package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

// maxListed is how many signatures the error for an unknown name shows.
const maxListed = 12

// DraftByName starts a call of the method with this name or alias, with arguments in JSON.
func (s *State) DraftByName(e ecs.Entity, name string, json []byte) (Draft, error) {
	at := slices.IndexFunc(s.Methods, func(m Method) bool {
		return !m.Builtin && (m.Name == name || slices.Contains(m.Aliases, name))
	})
	if at < 0 {
		return Draft{}, fmt.Errorf("rpc: no method is named %q; the game has %s", name, signatures(s.Methods, name))
	}
	m := &s.Methods[at]
	if m.Kind == manifest.Request {
		return Draft{}, fmt.Errorf("rpc: %s is a request, whose reply needs a Go callback", m.Name)
	}
	args, err := m.Args.Type().FromJSON(nil, json)
	if err != nil {
		return Draft{}, fmt.Errorf("rpc: %s: %w; expected %s", m.Name, err, signature(m))
	}
	return s.DraftEncoded(m, e, args), nil
}

func signature(m *Method) string { return fmt.Sprintf("%s(%v)", m.Name, m.Args.Type()) }

// signatures lists the game's methods, first those that start most like the name that was tried.
func signatures(methods []Method, tried string) string {
	var list []string
	for i := range methods {
		if !methods[i].Builtin {
			list = append(list, signature(&methods[i]))
		}
	}
	slices.SortStableFunc(list, func(a, b string) int { return sharedPrefix(b, tried) - sharedPrefix(a, tried) })
	switch {
	case len(list) == 0:
		return "none"
	case len(list) > maxListed:
		return fmt.Sprintf("%s and %d more", strings.Join(list[:maxListed], ", "), len(list)-maxListed)
	default:
		return strings.Join(list, ", ")
	}
}

func sharedPrefix(a, b string) (n int) {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
