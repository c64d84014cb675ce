package server

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/session"
)

const (
	// maxUnanswered bounds the requests of one connection that the game has yet to answer. Further ones are
	// refused, so that one client cannot use up the server's work off the tick.
	maxUnanswered = 64
	// unansweredFor is when a request that the game has never answered stops counting.
	unansweredFor = time.Minute
)

// unanswered is when a question came.
type unanswered struct {
	session *session.Session
	at      components.Tick
}

func (s *Server) answerRequest(p *peer, d *core.Delivery) {
	s.payer = payer{} // the server asked for a reply, so the peer does not pay for what follows from one
	id, isQuestion := d.TakeTurn()
	if !isQuestion || !s.allowCall(p, d) || !s.validate(p, d) {
		return
	}
	p.unanswered = slices.DeleteFunc(p.unanswered, func(u *unanswered) bool {
		return u.session != p.session || int(s.now-u.at) > s.ticks(unansweredFor)
	})
	asked := &unanswered{p.session, s.now}
	q := d.Question(id, func(reply *core.Draft) {
		p.unanswered = slices.DeleteFunc(p.unanswered, func(u *unanswered) bool { return u == asked })
		// A client on a later connection may have used the id again.
		if p.session == asked.session && s.phase != over {
			_ = s.sendTo(&reply.RPC, nil, callqueue.Call{}, p.id) // a failure has been counted, and the asker times out
		}
	})
	if d.Method.AnswersLater && len(p.unanswered) >= maxUnanswered {
		q.Reply(nil, &core.Refusal{Reason: fmt.Sprintf("%d of this client's requests are waiting for their replies", maxUnanswered)})
		return
	}
	p.unanswered = append(p.unanswered, asked)
	q.Answer(d.Call, d.Args)
}
