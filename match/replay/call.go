package replay

import (
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

//	call = method (turn<<1 | received) entity from except sized(to*) sized(args)

// maxReceivers is far more than the peers of any server. A call to more is damage.
const maxReceivers = 1 << 20

// Call is one that the server received or sent. A relay that it passed on is there as both.
type Call struct {
	Method string `json:"method"`
	// Received is set for a call from a client that passed the check of its right to the entity. It
	// may still have been refused.
	Received bool `json:"received,omitempty"`
	// Entity is 0 for a message or a request.
	Entity components.NetID `json:"entity,omitempty"`
	// From is the client that made the call, or 0 for the server.
	From components.PeerID `json:"from,omitempty"`
	// To lists the receivers of a call that was sent. With none it went to every observer but Except.
	To     []components.PeerID `json:"to,omitempty"`
	Except components.PeerID   `json:"except,omitempty"`
	// Reply is set for the second half of a request. Args is then the answer, or null if there was none.
	Reply bool  `json:"reply,omitempty"`
	Args  Value `json:"args"`
}

// received leaves out a call whose bytes are not valid, which the server is about to drop.
func (t *tickEncoder) received(c inspect.Call) {
	var err error
	m, args := c.Method, c.Args
	if m.Kind == manifest.Relay {
		_, args, err = wire.SplitTarget(args)
	}
	turn, args := splitTurn(m, args)
	switch {
	case err != nil || m.Builtin:
	case turn == wire.Question && !valid(m.Args.Type(), args), turn == wire.Answer && !valid(m.Reply.Type(), args):
	default:
		t.addCall(c, turn<<1|1, args)
	}
}

func (t *tickEncoder) sent(c inspect.Call) {
	turn, args := splitTurn(c.Method, c.Args)
	t.addCall(c, turn<<1, args)
}

func (t *tickEncoder) addCall(c inspect.Call, flags wire.Turn, args []byte) {
	t.receivers = t.receivers[:0]
	for _, peer := range c.To {
		t.receivers = put(t.receivers, peer)
	}
	t.calls = put(put(put(put(t.calls, c.Method.Index), flags), c.Entity), c.From)
	t.calls = putSized(putSized(put(t.calls, c.Except), t.receivers), args)
}

// splitTurn takes any call but a request for a question.
func splitTurn(m *registry.Method, b []byte) (wire.Turn, []byte) {
	if m.Kind != manifest.Request {
		return wire.Question, b
	}
	_, turn, args, err := wire.SplitTurn(b)
	switch {
	case err != nil:
		return wire.Failure, nil
	case turn > wire.Answer:
		return turn, nil
	default:
		return turn, args
	}
}

func (g *game) readCall(c *cursor) (call Call) {
	m := g.readMethod(c)
	flags := c.UpTo(uint64(wire.Failure<<1 | 1))
	turn := wire.Turn(flags >> 1)
	call = Call{Method: m.name, Received: flags&1 != 0, Reply: turn != wire.Question}
	call.Entity, call.From, call.Except = components.NetID(c.Uint32()), c.peer(), c.peer()
	c.each(func(to *cursor) {
		call.To = append(call.To, to.peer())
		if len(call.To) > maxReceivers {
			to.Fail(errors.New("a call has too many receivers"))
		}
	})
	switch turn {
	case wire.Question:
		call.Args = m.args.read(c)
	case wire.Answer:
		call.Args = m.reply.read(c)
	default:
		c.Sized()
	}
	return call
}

func (g *game) readMethod(c *cursor) method {
	index := c.count()
	if index >= len(g.methods) {
		c.Fail(fmt.Errorf("there is no method %d", index))
		return method{}
	}
	return g.methods[index]
}
