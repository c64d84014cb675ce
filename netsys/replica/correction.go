package replica

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/client"
)

// Correction is a prediction that turned out wrong.
type Correction struct {
	Entity ecs.Entity
	// Tick is the one whose outcome differed.
	Tick components.Tick
	// Component names the first that differed: "Transform", one of the game's, or "tickwire.Attachment".
	// It is "presses" if only a [Press] acted in another tick.
	Component string
	// Predicted and Actual are its two values as JSON, with null for a component that was not there.
	Predicted, Actual string
}

// OnCorrection adds a client's callback for each correction. It runs after the replay.
func OnCorrection(w *ecs.World, f func(Correction)) {
	hooks := &engine.Of(w).NeedClient("OnCorrection").Hooks
	hooks.OnCorrection = append(hooks.OnCorrection, func(c client.Correction) { f(Correction(c)) })
}
