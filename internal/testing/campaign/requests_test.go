package campaign_test

import (
	"errors"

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

func (r *run) awaitReply(question Note) func(Note, error) {
	answered := r.awaitAnswer()
	return func(reply Note, err error) {
		answered(true)
		_, cutOff := errors.AsType[*netsys.Disconnect](err)
		switch {
		case cutOff:
			r.count("a request cut off")
		case rpc.TimedOut(err):
			r.count("a request that timed out")
		default:
			r.must(err)
			r.count("a reply")
			given, was := r.replies[question.Mark]
			r.check(was && reply.Mark == given, "Riddle %x got another's reply", question.Mark.serial())
		}
	}
}
