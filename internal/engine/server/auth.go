package server

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
	"unicode/utf8"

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
	Login
	err error
}

// MaxData bounds what an Auth passes to the join. More is an error to the Auth.
const MaxData = 4 << 10

// Login is what an Auth has found out about a client.
type Login struct{ Identity, Data string }

// dataKey finds in an Auth's context the place for its data.
type dataKey struct{}

// RunAuth calls an Auth, and turns its panic into an error.
func RunAuth(ctx context.Context, auth func(context.Context) (string, error)) (l Login, err error) {
	var data atomic.Pointer[string]
	data.Store(new(string))
	err = core.Try(func() (err error) {
		l.Identity, err = auth(context.WithValue(ctx, dataKey{}, &data))
		return err
	})
	l.Data = *data.Load()
	return l, err
}

// SetData is for an Auth to call with its context.
func SetData(ctx context.Context, data string) error {
	place, ok := ctx.Value(dataKey{}).(*atomic.Pointer[string])
	switch {
	case !ok:
		return errors.New("tickwire: SetPeerData needs the context that an Auth was called with")
	case len(data) > MaxData || !utf8.ValidString(data):
		return fmt.Errorf("tickwire: a peer's data has %d bytes: it must be UTF-8, and have at most %d", len(data), MaxData)
	}
	place.Store(&data)
	return nil
}

// decided stands for an Auth that has run elsewhere.
func decided(l Login) *authRun {
	a := &authRun{result: make(chan verdict, 1), cancel: func() {}}
	a.result <- verdict{Login: l}
	return a
}

func startAuth(auth func(context.Context, wire.Hello) (string, error), h wire.Hello) *authRun {
	ctx, cancel := context.WithTimeout(context.Background(), handshake.Timeout)
	a := &authRun{result: make(chan verdict, 1), cancel: cancel}
	go func() {
		var v verdict
		v.Login, v.err = RunAuth(ctx, func(ctx context.Context) (string, error) { return auth(ctx, h) })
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
