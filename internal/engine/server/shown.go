package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
)

// ShownInPast reports whether a peer shows an interpolated entity at its view's time. It does
// unless it predicts the entity or moves it.
func ShownInPast(e *core.Entity, to components.PeerID) bool {
	predicts := isPredicted(e) && e.OwnedBy(to)
	return !predicts && e.Writer(e.Values[0]) != to
}

// isPredicted reports whether an entity's owner is predicting it.
func isPredicted(e *core.Entity) bool { return e.Kind.Predicted && len(e.Inputs) > 0 }
