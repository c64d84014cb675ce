package campaign_test

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func (r *run) answer(question Note) Note {
	r.replies[question.Mark] = r.newMark()
	return Note{Mark: r.replies[question.Mark]}
}

// awaitAnswer returns a callback that must run exactly once.
func (r *run) awaitAnswer() func(bool) {
	r.open++
	answered := false
	return func(bool) {
		r.check(!answered, "a request ended twice")
		answered = true
		r.open--
	}
}

// question is an open request.
type question struct {
	mark mark
	// asker is nil for the server.
	asker *client
	scene int
}

// sceneOf returns the scene that a client is in, or with nil the server.
func (r *run) sceneOf(c *client) int {
	if c == nil {
		return r.scene
	}
	return c.scene
}

func (r *run) awaitReply(asked Note, asker *client) func(Note, error) {
	q, answered := &question{asked.Mark, asker, r.sceneOf(asker)}, r.awaitAnswer()
	r.questions = append(r.questions, q)
	return func(reply Note, err error) {
		answered(true)
		r.questions = slices.DeleteFunc(r.questions, func(other *question) bool { return other == q })
		_, cutOff := errors.AsType[*netsys.Disconnect](err)
		drop, dropped := errors.AsType[*netsys.DropError](err)
		switch {
		case cutOff:
			r.count("a request cut off")
		case rpc.TimedOut(err):
			r.count("a request that timed out")
		case dropped && drop.Reason == netsys.DropOldEpoch:
			r.check(q.scene < len(r.sceneName), "Riddle %x ended with a scene that goes on", q.mark.serial())
			if asker == nil {
				r.count("the server's request ended by a scene")
			} else {
				r.count("a client's request ended by a scene")
			}
		default:
			r.must(err)
			r.count("a reply")
			given, was := r.replies[q.mark]
			r.check(was && reply.Mark == given, "Riddle %x got another's reply", q.mark.serial())
		}
	}
}

func (r *run) checkQuestions() {
	for _, q := range r.questions {
		r.check(q.scene == r.sceneOf(q.asker), "Riddle %x is still open, and its asker has left scene %d", q.mark.serial(), q.scene)
	}
}

// replyAfterWork has an answer go through work off the tick. One peer's answers must keep their order.
func (r *run) replyAfterWork(asker components.PeerID, answer Note, reply func(Note, error)) error {
	delivered, served := r.awaitAnswer(), r.peer(asker).served
	r.match.DelayWork(r.below(12))
	return tickwire.Go(r.world, fmt.Sprint(asker), func(context.Context) (Note, error) { return answer, nil }, func(result Note, err error) {
		delivered(true)
		r.check(result.Mark.serial() > r.lastWorked[asker], "work for peer %d was delivered out of order", asker)
		r.lastWorked[asker] = result.Mark.serial()
		r.count("a reply after work off the tick")
		served.mayHear[result.Mark] = true // and no later connection may
		if r.peer(asker).served != served {
			r.count("a reply for a connection that has ended")
		}
		reply(result, err)
	})
}
