// Package calls is the life of a call on either side of the tick's steps: where it goes (route.go),
// how it is made and queued (make.go), how it is checked and run on arrival (deliver.go), and
// how one that does not run is accounted for (drop.go).
package calls

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// route is where a call on an entity runs. With nothing set, the call is dropped.
type route struct {
	caller, server, owner, observers bool
}

// routeOf is the table in docs/calls.md.
func routeOf(m *registry.Method, caller, owner components.Owner) route {
	_, ownerIsClient := owner.Peer()
	if caller == components.Server() {
		switch {
		case m.Kind == manifest.Multicast:
			return route{caller: true, observers: true}
		case m.Kind == manifest.Client && ownerIsClient:
			return route{owner: true}
		default:
			return route{caller: true}
		}
	}
	if m.Kind == manifest.Server || m.Kind == manifest.Relay {
		return route{server: caller == owner || m.AnyCaller}
	}
	return route{caller: true}
}
