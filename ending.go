package tickwire

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/handshake"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// shutdownSettle is how long a stopped server lets its links settle before it says goodbye anyway.
const shutdownSettle = 2 * time.Second

// Outcome is how a match ended.
type Outcome struct {
	// Reason is the one given to [Server.End], or says that the ticks ran out or the server was stopped.
	Reason string
	// Ticks counts those in which the game's systems ran.
	Ticks int
	// Standings is what the function given to [Server.Standings] returned, best first.
	Standings []Standing
	// StateHash sums up the final replicated state.
	StateHash string
}

// Standing is one player's result.
type Standing struct {
	Peer components.PeerID
	// Name is by default that of the peer, if it is still in the match.
	Name string
	// Score ranks the players: more is better.
	Score float64
	// Details is further figures to show, such as kills.
	Details map[string]float64
}

// course is where a match stands between its start and its end.
type course struct {
	started bool
	ticks   int

	// goodbye is set once the match has been asked to end.
	goodbye   *wire.Goodbye
	ticksLeft int
	rank      func() []Standing
	standings []Standing

	outcome         *Outcome
	closing, closed bool
}

// Standings sets the function that ranks the players. It is asked once, whatever ends the match.
func (s *Server) Standings(f func() []Standing) { s.course.rank = f }

// End ends the match after this tick. The game's systems, inputs and timers stop on every side, the
// links settle, and each client compares its replica with the server's view for it.
func (s *Server) End(reason string) { s.stop(netsys.MatchEnded, reason, s.config.timeout()) }

// Outcome returns how the match ended, once its links have settled or the server has been closed.
func (s *Server) Outcome() (Outcome, bool) {
	if s.course.outcome == nil {
		return Outcome{}, false
	}
	return *s.course.outcome, true
}

// Close sends the calls that are still queued, tells every client why it is going, and closes the
// transport, which waits a few seconds at most for them to hear it. Called from inside a tick, it
// takes effect at the end of that tick.
func (s *Server) Close() error {
	c := &s.course
	c.closing = s.stepping
	if c.closing || c.closed {
		return nil
	}
	c.closed = true
	var err error
	if c.outcome == nil {
		s.stop(netsys.Shutdown, "the server was closed", 0)
		s.World.Advance(s.st.Server.Now)
		err = s.send(time.Now(), false)
		s.finish()
	}
	return cmp.Or(err, s.transport.Close())
}

func (s *Server) stop(reason netsys.Reason, detail string, settle time.Duration) {
	c, ticks := &s.course, handshake.Ticks(settle, s.World.TickRate())
	if c.goodbye == nil {
		c.goodbye, c.ticksLeft = &wire.Goodbye{Reason: reason, Detail: detail}, ticks
	}
	c.ticksLeft = min(c.ticksLeft, ticks)
}

// playing reports whether the game's systems run in this tick. A match that waits for its peers
// first lets them all load, so that none has a head start.
func (s *Server) playing() bool {
	c, sv := &s.course, s.st.Server
	if !c.started {
		connected, joined := 0, 0
		for _, p := range sv.Peers {
			if p.Agreed && !p.Spectator {
				connected++
			}
			if p.Joined && !p.Spectator {
				joined++
			}
		}
		sv.Open = sv.Open || connected >= s.config.WaitFor
		c.started = sv.Open && joined >= min(connected, s.config.WaitFor)
		s.st.Waiting = !c.started
	}
	return c.started && c.goodbye == nil
}

func (s *Server) played() {
	s.course.ticks++
	if s.course.ticks == s.config.Ticks {
		s.End("all ticks were played")
	}
}

// beginEnding takes the standings while every player is still there.
func (s *Server) beginEnding() {
	c := &s.course
	if c.goodbye == nil || s.st.Ending {
		return
	}
	s.st.Ending = true
	if c.rank != nil {
		s.st.Notify("Standings", func() { c.standings = slices.Clone(c.rank()) })
	}
	for i := range c.standings {
		if p := s.st.Server.Peer(c.standings[i].Peer); p != nil {
			c.standings[i].Name = cmp.Or(c.standings[i].Name, p.Name)
		}
	}
	slices.SortStableFunc(c.standings, func(a, b Standing) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Peer, b.Peer))
	})
}

// settle finishes an ending match once every client has stopped and acknowledged all its state.
func (s *Server) settle() {
	if !s.st.Ending {
		return
	}
	s.course.ticksLeft--
	busy := slices.ContainsFunc(s.st.Server.Peers, func(p *netstate.Peer) bool {
		return p.Connected() && (!p.Done || !p.View.Pending.Empty())
	})
	if !busy || s.course.ticksLeft < 0 {
		s.finish()
	}
}

func (s *Server) finish() {
	c := &s.course
	c.outcome = &Outcome{Reason: c.goodbye.Detail, Ticks: c.ticks, Standings: c.standings, StateHash: s.st.Hash()}
	s.door.Shut(c.goodbye.Reason, c.goodbye.Detail)
	for _, p := range s.st.Server.Peers {
		p.Part(c.goodbye.Reason, c.goodbye.Detail)
		if p.Session != nil {
			p.Parting.Digest = s.st.ViewDigest(p)
			p.Session.Close(*p.Parting)
		}
	}
	s.st.Depart()
	s.mailbox.close()
}
