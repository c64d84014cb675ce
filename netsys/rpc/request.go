package rpc

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// RequestMethod is a reliable call without an entity, of type Q, that has a reply of type R.
type RequestMethod[Q, R any] struct{ m method[Q] }

// Request declares a method that either side can ask and the other answers.
func Request[Q, R any](s *schema.Schema, name string, options ...Option) *RequestMethod[Q, R] {
	reply := optionFunc(func(_ *registry.Registry, m *registry.Method) { m.SetReply(reflect.TypeFor[R]()) })
	return &RequestMethod[Q, R]{declare[Q](s, name, manifest.Request, Reliable, append([]Option{reply}, options...))}
}

// Ask puts a client's question to the server. Unless it returns an error, done runs exactly once:
// with the reply, with a refusal (see [Refusal]), with a time-out after so many ticks (see
// [TimedOut]), with a *netsys.Disconnect, with a *netsys.DropError if the scene changes, or with
// an error that says the other side failed.
// In a replayed step it does nothing, like any call.
func (m *RequestMethod[Q, R]) Ask(w *ecs.World, q Q, timeoutTicks int, done func(R, error)) error {
	return m.AskPeer(w, 0, q, timeoutTicks, done)
}

// AskPeer is Ask for the server's question to a client.
func (m *RequestMethod[Q, R]) AskPeer(w *ecs.World, peer components.PeerID, q Q, timeoutTicks int, done func(R, error)) error {
	side, state := m.m.in(w)
	draft := core.NewQuestion(side.State, state, q)
	return side.Ask(&draft, core.Request{Peer: peer, TicksLeft: timeoutTicks, Done: func(b []byte, err error) {
		var reply R
		if err == nil {
			reply = registry.Decode[R](state.Reply, b)
		}
		done(reply, err)
	}})
}

// Handle sets this world's handler. Of its errors only the reason of a [Refuse] reaches the asker.
// A second handler panics.
func (m *RequestMethod[Q, R]) Handle(w *ecs.World, f func(Call, Q) (R, error)) {
	m.handle(w, false, func(c Call, q Q, reply func(R, error)) error {
		reply(f(c, q))
		return nil
	})
}

// HandleLater is Handle for an answer that takes time. The handler either returns an error, or sees
// to it that reply is called, on this or a later tick. Reply fits tickwire.Go as its callback.
// A reply is dropped if it is the second, or if the asker's connection has ended meanwhile.
// A client that has 64 requests waiting is refused more.
func (m *RequestMethod[Q, R]) HandleLater(w *ecs.World, f func(c Call, q Q, reply func(R, error)) error) {
	m.handle(w, true, f)
}

func (m *RequestMethod[Q, R]) handle(w *ecs.World, later bool, f func(Call, Q, func(R, error)) error) {
	_, state := m.m.in(w)
	m.m.mustBeFirst(state.Answer == nil, "handler")
	state.AnswersLater = later
	state.Answer = func(c core.Call, args []byte, q *core.Question) error {
		return f(Call(c), registry.Decode[Q](state.Args, args), func(reply R, err error) {
			var body []byte
			if err == nil {
				body, err = state.Reply.Append(nil, unsafe.Pointer(&reply))
			}
			q.Reply(body, err)
		})
	}
}

// Validate is as [ServerMethod.Validate].
func (m *RequestMethod[Q, R]) Validate(w *ecs.World, f func(Call, Q) error) { m.m.validate(w, f) }

// TimedOut reports whether a request ended because no reply came in time.
func TimedOut(err error) bool { return errors.Is(err, core.ErrTimeout) }
