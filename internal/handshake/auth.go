package handshake

import (
	"context"
	"time"

	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// auth is a run of the game's authentication, off the tick. Nil stands for a join that needs none.
type auth struct {
	result chan verdict
	cancel context.CancelFunc
}

type verdict struct {
	identity      string
	err, panicked error
}

func startAuth(f func(context.Context, wire.Hello) (string, error), h wire.Hello) *auth {
	ctx, cancel := context.WithTimeout(context.Background(), helloSeconds*time.Second)
	a := &auth{result: make(chan verdict, 1), cancel: cancel}
	go func() {
		var v verdict
		defer func() {
			if p := recover(); p != nil {
				v.panicked = netstate.Recovered(p)
			}
			cancel()
			a.result <- v
		}()
		v.identity, v.err = f(ctx, h)
	}()
	return a
}

func (a *auth) poll() (v verdict, decided bool) {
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

func (a *auth) stop() {
	if a != nil {
		a.cancel()
	}
}
