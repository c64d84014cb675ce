package tickwire

import (
	"context"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
)

// Go runs work on another goroutine, and then done on the tick of the server whose world this is.
// It is for whatever may wait, such as a database. Work must not touch the world, and should give up
// when its context ends, after 30 s. Its panic becomes its error. If done is nil, an error is logged.
//
// Work with the same key, such as a player's identity, runs and is delivered in the order in which it was
// started. Work with the empty key waits for nothing.
//
// Unless Go returns an error, done runs exactly once, also after the match: [Server.Close] waits for it.
// On a simnet.Network, and so under matchtest, work runs at the start of the next tick, one piece after
// another. A test then has one result.
//
// A recording with inputs stores the result as JSON, and the error. Resimulating it runs done, but not work.
func Go[T any](w *ecs.World, key string, work func(context.Context) (T, error), done func(T, error)) error {
	s := engine.Of(w).NeedServer("tickwire.Go")
	var result T
	return s.StartJob(&server.Job{
		Key: key, Result: &result,
		Run: func(ctx context.Context) (err error) {
			result, err = work(ctx)
			return err
		},
		Done: func(err error) {
			if done != nil {
				done(result, err)
			} else if err != nil && !core.IsPanic(err) {
				s.Fault("Work off the tick", err)
			}
		},
	})
}
