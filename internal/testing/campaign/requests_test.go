package campaign_test

import (
	"errors"
	"slices"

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
