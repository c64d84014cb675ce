package core

import (
	"errors"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxOpenRequests bounds one world's unanswered requests. Another is an error to its caller.
	maxOpenRequests = 16384
	// maxRefusal is how much of a refusal's reason travels, in bytes. The rest is cut off.
	maxRefusal = 1024
)

var (
	// ErrTimeout ends a request that got no reply in time.
	ErrTimeout = errors.New("rpc: the request timed out")
	// errFailed ends a request that the other side could not answer. The cause stays in that side's log.
	errFailed = errors.New("rpc: the other side failed to answer the request")
)

// Request is a question that waits for its reply.
type Request struct {
	// Peer is who was asked, or 0 for the server.
	Peer components.PeerID
	// TicksLeft counts down to the time-out.
	TicksLeft int
	// Done takes the reply, which has been checked, or the error.
	Done func(reply []byte, err error)

	id     uint32
	method *Method
}

// requests is a world's open requests, oldest first.
type requests struct {
	open   []*Request
	lastID uint32
}

// NewQuestion starts the first half of a request. Once it is sent, call [Draft.Await].
func NewQuestion[T any](s *State, m *Method, question T) Draft {
	*(*T)(m.boxed) = question
	return s.draft(m, ecs.Entity{}, func(b []byte) ([]byte, error) {
		return m.Args.Append(wire.AppendTurn(b, s.requests.lastID+1, wire.Question), m.boxed)
	})
}

// QuestionEncoded is NewQuestion for a question that has been encoded.
func (s *State) QuestionEncoded(m *Method, question []byte) Draft {
	return s.draftTurn(m, s.requests.lastID+1, wire.Question, question)
}

// draftTurn starts either half of a request, from its encoded body.
func (s *State) draftTurn(m *Method, id uint32, turn wire.Turn, body []byte) Draft {
	return s.draft(m, ecs.Entity{}, func(b []byte) ([]byte, error) { return append(wire.AppendTurn(b, id, turn), body...), nil })
}

// CheckRequest drops a question that cannot be asked.
func (d *Draft) CheckRequest(r Request) error {
	switch {
	case r.TicksLeft < 1:
		return d.Drop(nil, netsys.DropMalformed, "its time-out is %d ticks, and every request needs one of 1 or more", r.TicksLeft)
	case len(d.state.requests.open) == maxOpenRequests:
		return d.Drop(nil, netsys.DropOverLimit, "%d requests are waiting for their replies", maxOpenRequests)
	default:
		return nil
	}
}

// Await opens the request of a question that has been queued. Its Done will run exactly once.
func (d *Draft) Await(r Request) {
	all := &d.state.requests
	all.lastID++
	r.id, r.method = all.lastID, d.Method
	all.open = append(all.open, &r)
}

// TakeTurn reads either half of a request. A reply ends its request here. For a question it leaves
// the arguments in Args, and returns the id to give to [Delivery.Question].
func (d *Delivery) TakeTurn() (id uint32, isQuestion bool) {
	id, turn, rest, err := wire.SplitTurn(d.Args)
	switch {
	case err != nil:
		_ = d.Drop(nil, netsys.DropMalformed, "%v", err)
	case turn == wire.Question:
		d.Args = rest
		return id, true
	case turn != wire.Answer || d.Decodes(d.Method.Reply, rest):
		d.finishRequest(id, turn, rest)
	}
	return 0, false
}

// Question is a request that this side is to answer.
type Question struct {
	rpc RPC
	id  uint32
	// send is nil once the question has its reply.
	send func(*Draft)
}

// Question takes up a valid question. Send is given its reply.
func (d *Delivery) Question(id uint32, send func(*Draft)) *Question {
	return &Question{rpc: d.RPC, id: id, send: send}
}

// Answer runs the handler.
func (q *Question) Answer(call Call, args []byte) {
	m := q.rpc.Method
	if m.Answer == nil {
		_ = q.rpc.dropNoHandler(nil)
		q.finish(wire.Failure, nil)
		return
	}
	m.Stats.Executed++
	if err := Try(func() error { return m.Answer(call, args, q) }); err != nil {
		q.Reply(nil, err)
	}
}

// Reply sends the encoded answer, or what the asker may know of an error. Only the first reply is sent.
func (q *Question) Reply(body []byte, err error) {
	if err == nil {
		q.finish(wire.Answer, body)
		return
	}
	q.rpc.failed(nil, err)
	if refusal, is := errors.AsType[*Refusal](err); is {
		q.finish(wire.Refusal, []byte(text.Printable(refusal.Reason, maxRefusal)))
	} else {
		q.finish(wire.Failure, nil)
	}
}

func (q *Question) finish(turn wire.Turn, body []byte) {
	send := q.send
	if send == nil {
		return
	}
	q.send = nil
	s, m := q.rpc.state, q.rpc.Method
	reply := s.draftTurn(m, q.id, turn, body)
	if reply.Void {
		reply = s.draftTurn(m, q.id, wire.Failure, nil)
	}
	if !reply.Void {
		send(&reply)
	}
}

func (d *Delivery) finishRequest(id uint32, turn wire.Turn, body []byte) {
	s, m, from := d.state, d.Method, d.FromPeer()
	at := slices.IndexFunc(s.requests.open, func(r *Request) bool { return r.id == id && r.method == m && r.Peer == from })
	if at < 0 {
		return // it has timed out
	}
	r := s.requests.open[at]
	s.requests.open = slices.Delete(s.requests.open, at, at+1)
	var err error
	switch turn {
	case wire.Refusal:
		err = &Refusal{text.Printable(string(body), maxRefusal)}
	case wire.Failure:
		err = errFailed
	}
	m.Stats.Executed++
	s.Notify(m.Name, func() { r.Done(body, err) })
}

// ExpireRequests counts a tick off every open request.
func (s *State) ExpireRequests() {
	s.failRequests(func(r *Request) error {
		r.TicksLeft--
		if r.TicksLeft <= 0 {
			return ErrTimeout
		}
		return nil
	})
}

// FailRequests ends the requests to a peer, or with 0 to the server, whose connection has ended.
func (s *State) FailRequests(to components.PeerID, why error) {
	s.failRequests(func(r *Request) error {
		if r.Peer == to {
			return why
		}
		return nil
	})
}

// FailOldSceneRequests ends every request, since the other side will drop the question or the reply.
func (s *State) FailOldSceneRequests() {
	s.failRequests(func(r *Request) error {
		return &netsys.DropError{Method: r.method.Name, From: s.Self, Reason: netsys.DropOldEpoch, Detail: MadeInOldScene}
	})
}

// failRequests ends the requests for which why returns an error.
func (s *State) failRequests(why func(*Request) error) {
	var failed []func()
	s.requests.open = slices.DeleteFunc(s.requests.open, func(r *Request) bool {
		err := why(r)
		if err != nil {
			failed = append(failed, func() { s.Notify(r.method.Name, func() { r.Done(nil, err) }) })
		}
		return err != nil
	})
	for _, tell := range failed {
		tell()
	}
}
