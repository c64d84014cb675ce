package server

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/journal"
	"github.com/tickwire/tickwire/internal/protocol/session"
)

// This file is the seam for recording a server's inputs, and for resimulating it from them. Whatever
// changes a tick, and does not come from the game's own code, must pass through here or a session's connection.

type journaling struct {
	// DescribeHost, if set, returns what a host needs to stand in for itself when the match is resimulated.
	DescribeHost func() []byte

	// writer is set while the inputs are recorded, and playback while the server is resimulated.
	writer   *journal.Writer
	playback *journal.Player
	// at is where the tick stands, and recordType what kind of tick it is.
	at         journal.Point
	recordType journal.RecordType
}

// Config returns the configuration.
func (s *Server) Config() Config { return s.config }

// HasTicked reports whether a tick has begun.
func (s *Server) HasTicked() bool { return !s.tickStart.IsZero() }

// WriteJournal has the inputs written, from before the first tick until it is called with nil.
func (s *Server) WriteJournal(w *journal.Writer) { s.writer = w }

// Playback returns what a server that is being resimulated gets its inputs from, and otherwise nil.
func (s *Server) Playback() *journal.Player { return s.playback }

// AsHost runs a host's own system, which must come straight after Dispatch. What it does to the server is an input.
func (s *Server) AsHost(f func() error) error {
	s.at = journal.AfterDispatch
	defer func() { s.at = journal.InGame }()
	return f()
}

// outside reports whether what is done to the server now must be written.
func (s *Server) outside() bool { return s.writer != nil && s.at != journal.InGame && s.phase != over }

func (s *Server) beginRecord(t journal.RecordType) {
	s.recordType = t
	if s.playback != nil {
		s.playback.BeginTick()
		s.playActions(journal.BeforeTick)
	}
}

func (s *Server) endRecord() {
	s.at = journal.BeforeTick
	if s.writer != nil {
		s.writer.EndRecord(s.recordType)
	}
}

func (s *Server) writeAdmission(to *session.Session, p *peer, sameSchema bool) {
	s.writer.Act(s.at, journal.Admission{
		Peer: p.id, Resumed: p.view != nil, Spectator: p.spectator, SameSchema: sameSchema,
		Revision: p.revision, SecretSize: len(p.secret), Name: p.name, Identity: p.identity, Data: p.data, Handover: to.Handover(),
	})
	to.Journal(s.writer.Tap)
}

func (s *Server) writeStop(a journal.Stop) {
	a.Wait = min(a.Wait, math.MaxInt32)
	s.writer.Act(s.at, a)
}

func (s *Server) playActions(at journal.Point) {
	if s.playback == nil {
		return
	}
	for _, action := range s.playback.Actions[at] {
		switch a := action.(type) {
		case journal.Admission:
			s.playAdmission(a)
		case journal.Stop:
			s.stop(a)
		case journal.SendAway:
			s.SendAway(a.Peer, a.Why.Reason, a.Why.Detail)
		case journal.StopWaiting:
			s.StopWaiting()
		}
	}
}

func (s *Server) playAdmission(a journal.Admission) {
	p := s.byID[a.Peer]
	if s.phase >= ending || a.Resumed && (p == nil || !p.mayResume()) {
		a.Conn.Close() // the match has diverged
		return
	}
	if !a.Resumed {
		p = &peer{name: a.Name, identity: a.Identity, data: a.Data, spectator: a.Spectator}
		s.addPeer(p)
	}
	p.secret = strings.Repeat("x", a.SecretSize)
	s.welcome(session.TakeOver(a.Conn, s.acceptor.SessionConfig(), a.Handover), p, a.Revision, a.SameSchema)
}

// numberJob returns what a job's result goes by, or 0 for a job that the game will not start again.
func (s *Server) numberJob() uint64 {
	if s.outside() && s.HasTicked() {
		s.writer.Unrepeatable("tickwire.Go from outside a tick")
		return 0
	}
	s.jobs.started++
	return s.jobs.started
}

func (s *Server) writeResult(j *Job) {
	var r journal.Result
	describe := func(value any, err error) func() error {
		return func() error { r = journal.NewResult(j.number, value, err); return nil }
	}
	if core.Try(describe(j.Result, j.err)) != nil {
		// A method of the game's value or error has panicked.
		var err error
		if j.err != nil {
			err = fmt.Errorf("%v", j.err) //nolint:errorlint // fmt survives a panic, and only the text is wanted
		}
		r = journal.NewResult(j.number, new(struct{}), err)
		r.Type, r.Exact = journal.TypeOf(j.Result), false
	}
	s.writer.WorkDone(r, s.phase == over)
}

// playResults delivers recorded results, in place of running the work.
func (s *Server) playResults(results []journal.Result) {
	var finished []*Job
	for _, r := range results {
		i, found := slices.BinarySearchFunc(s.jobs.open, r.Job, func(j *Job, number uint64) int { return cmp.Compare(j.number, number) })
		if !found || journal.TypeOf(s.jobs.open[i].Result) != r.Type {
			s.playback.Warn("the match had the result of work off the tick that the game has not started this time")
			continue
		}
		j, exact := s.jobs.open[i], false
		s.jobs.open = slices.Delete(s.jobs.open, i, i+1)
		_ = core.Try(func() error { exact = r.Decode(j.Result); return nil }) // after a panic it is not exact
		if !exact {
			s.playback.Warn(fmt.Sprintf("a result of work off the tick, of type %s, did not survive JSON whole", r.Type))
		}
		j.err, finished = r.Err(s.playback.Warn), append(finished, j)
	}
	s.tellOfJobs(finished)
}

// playLastResults stands in for waiting for the work of a match that is over.
func (s *Server) playLastResults() {
	s.playback.AfterMatch()
	for _, r := range s.playback.Results {
		s.playResults([]journal.Result{r}) // its callback may start the next
	}
	s.playback.Clear()
	s.jobs.open = nil
}
