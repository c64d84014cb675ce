package calls

import (
	"errors"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxOpenRequests bounds one world's unanswered requests. Another is an error to its caller.
	maxOpenRequests = 16384
	// maxRefusal is how much of a refusal's reason travels, in bytes.
	maxRefusal = 1024
)

// ErrFailed ends a request that the other side could not answer. The cause stays in its log.
var ErrFailed = errors.New("rpc: the other side failed to answer the request")

// Ask sends the question in the method's scratch to a peer, or with 0 to the server. Unless it
// returns an error, done runs exactly once.
func Ask(st *netstate.State, m *netstate.Method, to components.PeerID, timeout int, done func([]byte, error)) error {
	id := st.Requests.LastID + 1
	d := EncodeWith(st, m, ecs.Entity{}, func(b []byte) ([]byte, error) {
		return m.Args.Append(wire.AppendTurn(b, id, wire.Question), m.Scratch)
	})
	switch {
	case d.void:
		return d.err
	case (to == 0) != (st.Client != nil):
		return d.drop(nil, netsys.DropWrongSide, "a client asks the server with Ask, and the server a client with AskPeer")
	case timeout < 1:
		return d.drop(nil, netsys.DropMalformed, "its time-out is %d ticks, and every request needs one of 1 or more", timeout)
	case len(st.Requests.Open) == maxOpenRequests:
		return d.drop(nil, netsys.DropOverLimit, "%d requests are waiting for their replies", maxOpenRequests)
	}
	if err := d.sendTo(to); err != nil {
		return err
	}
	st.Requests.LastID = id
	st.Requests.Open = append(st.Requests.Open, &netstate.Request{ID: id, Method: m, Peer: to, TicksLeft: timeout, Done: done})
	return nil
}

func (d *Draft) sendTo(peer components.PeerID) error {
	if d.st.Client != nil {
		return d.toServer(nil, d.args)
	}
	return d.toPeers(nil, callqueue.Call{}, peer)
}

// takeTurn handles either half of a request.
func (d *delivery) takeTurn() {
	id, turn, rest, err := wire.SplitTurn(d.args)
	switch {
	case err != nil:
		_ = d.drop(nil, netsys.DropMalformed, "%v", err)
	case turn == wire.Question:
		d.args = rest
		if d.valid() {
			d.answer(id)
		}
	case turn != wire.Answer || d.decodes(d.m.Reply, rest):
		d.finish(id, turn, rest)
	}
}

func (d *delivery) answer(id uint32) {
	turn, body := d.reply()
	reply := EncodeWith(d.st, d.m, ecs.Entity{}, func(b []byte) ([]byte, error) { return append(wire.AppendTurn(b, id, turn), body...), nil })
	if reply.void {
		reply = EncodeWith(d.st, d.m, ecs.Entity{}, func(b []byte) ([]byte, error) { return wire.AppendTurn(b, id, wire.Failure), nil })
	}
	if !reply.void {
		_ = reply.sendTo(d.from) // a failure has been counted, and the asker times out
	}
}

func (d *delivery) reply() (wire.Turn, []byte) {
	if d.m.Answer == nil {
		_ = d.noHandler(nil)
		return wire.Failure, nil
	}
	var body []byte
	d.m.Stats.Executed++
	err := guarded(func(c netstate.Call, args []byte) (err error) {
		body, err = d.m.Answer(c, args, nil)
		return err
	}, d.call, d.args)
	if err == nil {
		return wire.Answer, body
	}
	d.failed(nil, err)
	if refusal, is := errors.AsType[*Refusal](err); is {
		return wire.Refusal, []byte(text.Printable(refusal.Reason, maxRefusal))
	}
	return wire.Failure, nil
}

func (d *delivery) finish(id uint32, turn wire.Turn, body []byte) {
	r := d.st.TakeRequest(id, d.m, d.from)
	if r == nil {
		return // it has timed out
	}
	var err error
	switch turn {
	case wire.Refusal:
		err = &Refusal{text.Printable(string(body), maxRefusal)}
	case wire.Failure:
		err = ErrFailed
	}
	d.m.Stats.Executed++
	d.st.Notify(d.m.Name, func() { r.Done(body, err) })
}
