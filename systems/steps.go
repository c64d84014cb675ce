package systems

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
)

// Receive takes in what has arrived on every connection.
func Receive(w *ecs.World) error {
	engine.Of(w).Steps().Receive()
	return nil
}

// Dispatch applies the frames that are due, and runs their calls' handlers.
func Dispatch(w *ecs.World) error {
	engine.Of(w).Steps().Dispatch()
	return nil
}

// ApplyInputs runs each entity's step functions on the server, once, with this tick's inputs.
func ApplyInputs(w *ecs.World) error {
	engine.Of(w).NeedServer("ApplyInputs").ApplyInputs()
	return nil
}

// Reconcile compares what a client predicted with the server's newest state. Where they differ it
// goes back to the server's and runs the later ticks again.
func Reconcile(w *ecs.World) error {
	engine.Of(w).NeedClient("Reconcile").Reconcile()
	return nil
}

// Interpolate moves a client's view on, and shows its interpolated entities as they were then.
func Interpolate(w *ecs.World) error {
	engine.Of(w).NeedClient("Interpolate").Interpolate()
	return nil
}

// Predict steps a client's own entities with this tick's inputs, ahead of the server.
func Predict(w *ecs.World) error {
	engine.Of(w).NeedClient("Predict").Predict()
	return nil
}

// Interest chooses what each peer observes in this tick.
func Interest(w *ecs.World) error {
	engine.Of(w).NeedServer("Interest").Interest()
	return nil
}

// Replicate finds what the game changed in this tick, and marks it in every observer's view.
func Replicate(w *ecs.World) error {
	engine.Of(w).NeedServer("Replicate").Replicate()
	return nil
}

// FlushRPCs drains every RpcQueue in the order in which the calls were made, and packs for each
// connection those that it may see. Connections that see the same calls share the bytes.
func FlushRPCs(w *ecs.World) error {
	engine.Of(w).Steps().FlushRPCs()
	return nil
}

// Send gives each connection its commit, if it has one, and as many datagrams as its budget holds.
func Send(w *ecs.World) error {
	engine.Of(w).Steps().Send()
	return nil
}
