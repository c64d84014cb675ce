package bridge

import (
	"errors"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// followCalls shows the page every call, and has it answer the requests that the game's Go code does not.
func (b *Bridge) followCalls() {
	b.side.Observe(core.Observer{OnCall: func(c core.ObservedCall) {
		if b.stale {
			b.syncAll()
		} else if e := b.side.Find(c.Entity); e != nil {
			b.sync(e)
		}
		b.emit(callEvent).number(uint64(c.Method.Index), uint64(c.Entity), uint64(c.From), uint64(c.Tick)).sized(c.Args)
	}})
	for i := range b.side.Methods {
		if m := &b.side.Methods[i]; m.Kind == manifest.Request && m.Answer == nil {
			m.Answer = func(c core.Call, args []byte, q *core.Question) error {
				b.syncAll()
				b.lastQuestion++
				b.questions[b.lastQuestion] = q
				b.emit(questionEvent).number(b.lastQuestion, uint64(m.Index), uint64(c.Tick)).sized(args)
				return nil
			}
		}
	}
}

// call makes a call of any kind but a request.
func (b *Bridge) call(m *core.Method, on ecs.Entity, to wire.Target, args []byte) error {
	d := b.side.DraftEncoded(m, on, args)
	switch {
	case m.Kind == manifest.Relay:
		return b.side.Relay(&d, to)
	case m.OnEntity:
		return b.side.Call(&d)
	default:
		return b.side.SendToServer(&d)
	}
}

// ask makes the request that the page has given an id.
func (b *Bridge) ask(id uint64, m *core.Method, timeout int, args []byte) error {
	d := b.side.QuestionEncoded(m, args)
	return b.side.Ask(&d, core.Request{TicksLeft: timeout, Done: func(reply []byte, err error) {
		b.syncAll()
		b.emit(replyEvent).number(id)
		if refusal, refused := errors.AsType[*core.Refusal](err); refused {
			b.number(uint64(wire.Refusal)).text(refusal.Reason)
		} else if err != nil {
			b.number(uint64(wire.Failure)).text(err.Error())
		} else {
			b.number(uint64(wire.Answer)).sized(reply)
		}
	}})
}

func (b *Bridge) answer(id uint64, turn wire.Turn, body []byte) {
	q := b.questions[id]
	delete(b.questions, id)
	switch {
	case q == nil:
	case turn == wire.Answer:
		q.Reply(body, nil)
	case turn == wire.Refusal:
		q.Reply(nil, &core.Refusal{Reason: string(body)})
	default:
		q.Reply(nil, errors.New("the page has no handler for it, or the handler threw"))
	}
}

// heldInput is one that the page gives in every tick.
type heldInput struct {
	entity *core.Entity
	input  *core.Input
	value  []byte
	// given is set if the coming tick has it already.
	given bool
}

// hold gives an input at once, so that a press between two ticks counts. A nil value stops it.
func (b *Bridge) hold(e *core.Entity, in *core.Input, value []byte) error {
	b.inputs = slices.DeleteFunc(b.inputs, func(h *heldInput) bool { return h.entity == e && h.input == in })
	if value == nil {
		return nil
	}
	h := &heldInput{entity: e, input: in, value: slices.Clone(value), given: true}
	err := b.give(h)
	if err == nil {
		b.inputs = append(b.inputs, h)
	}
	return err
}

func (b *Bridge) give(h *heldInput) error {
	return b.side.SetInput(h.entity.Handle, h.input, func(to []byte) ([]byte, error) { return append(to, h.value...), nil })
}

// repeatInputs forgets those of entities that have gone, or changed hands.
func (b *Bridge) repeatInputs() {
	b.inputs = slices.DeleteFunc(b.inputs, func(h *heldInput) bool {
		given := h.given
		h.given = false
		return h.entity.Dead || !given && b.give(h) != nil
	})
}
