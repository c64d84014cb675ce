package server

import (
	"context"
	"time"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxAuthWait is far more than an Auth takes that only computes, or asks a local service.
const maxAuthWait = 2 * time.Second

// authRun is a run of the game's Auth, off the tick. Nil stands for a join that needs none.
type authRun struct {
	result chan verdict
	cancel context.CancelFunc
}

type verdict struct {
	identity string
	err      error
}

func startAuth(auth func(context.Context, wire.Hello) (string, error), h wire.Hello) *authRun {
	ctx, cancel := context.WithTimeout(context.Background(), handshake.Timeout)
	a := &authRun{result: make(chan verdict, 1), cancel: cancel}
	go func() {
		var v verdict
		v.err = core.Try(func() (err error) {
			v.identity, err = auth(ctx, h)
			return err
		})
		cancel()
		a.result <- v
	}()
	return a
}

// wait lets Auth finish, so that on a simulated network a join does not depend on real time. An Auth
// that takes longer than maxAuthWait goes on off the tick.
func (a *authRun) wait() {
	select {
	case v := <-a.result:
		a.result <- v
	case <-time.After(maxAuthWait):
	}
}

func (a *authRun) poll() (v verdict, decided bool) {
	if a == nil {
		return v, true
	}
	select {
	case v = <-a.result:
		return v, true
	default:
		return v, false
	}
}

func (a *authRun) stop() {
	if a != nil {
		a.cancel()
	}
}
