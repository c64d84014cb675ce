package server

import (
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/journal"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// phase is where a match stands. Every move is in this file:
//
//	filling ⇄ loading → playing → stopping → ending → over
//
// [Server.Stop] also leads to stopping from the first two.
type phase uint8

const (
	// filling waits for Config.WaitFor players to connect. None is told the scene, so none has a head start.
	filling phase = iota
	// loading waits for those players to load the scene and get their view. If all leave, the match fills again.
	loading
	// playing is the only phase in which the game's systems run.
	playing
	// stopping lasts from the request to stop until that tick's frames are made.
	stopping
	// ending waits for every client to stop and to acknowledge all its state.
	ending
	// over has said goodbye to every peer.
	over
)

// maxEndingTicks is kept in hand for the ending of a match that has run out of tick numbers.
const maxEndingTicks = 1 << 16

// lifecycle is the state of a match as a whole.
type lifecycle struct {
	phase phase
	// goodbye is what every peer is told at the end. It is set from stopping on.
	goodbye wire.Goodbye
	// endingTicksLeft is how much longer the ending waits for the clients.
	endingTicksLeft int
	// endingHolds counts the calls of HoldEnding that have not been released.
	endingHolds int
	// stateHash is set once the match is over.
	stateHash string

	tickStart  time.Time
	tickPlayed bool
	// sceneChanges wait for this tick's frames to leave.
	sceneChanges []sceneChange
	// sceneSince is the first tick of the present scene.
	sceneSince components.Tick
}

// advanceStart moves a match that has not started towards playing.
func (s *Server) advanceStart() {
	if s.phase >= playing {
		return
	}
	connected, joined := 0, 0
	for _, p := range s.peers {
		if p.session == nil {
			continue // it is away, and may never come back
		}
		if !p.spectator && p.phase != welcomed {
			connected++
		}
		if p.isPlayer() && s.hasView(p) {
			joined++
		}
	}
	if connected == 0 {
		s.phase = filling
	}
	if s.phase == filling && connected >= s.config.WaitFor {
		s.phase = loading
	}
	if s.phase == loading && joined >= min(connected, s.config.WaitFor) {
		s.phase = playing
	}
}

// StopWaiting lets a match that has not started do so with the players that it has, once there is one.
func (s *Server) StopWaiting() {
	players := max(s.Players(), 1)
	if players < s.config.WaitFor && s.outside() {
		s.writer.Act(s.at, journal.StopWaiting{})
	}
	s.config.WaitFor = min(s.config.WaitFor, players)
}

// Started reports whether play has begun.
func (s *Server) Started() bool { return s.counts.Ticks > 0 }

// Ending reports whether the match has been asked to end.
func (s *Server) Ending() bool { return s.phase >= stopping }

// hasView reports whether a player that has joined need not be waited for any longer. A small view
// comes whole with the first tick of play, and the parts of a large one count as loading.
func (s *Server) hasView(p *peer) bool {
	switch {
	case p.phase != ready || int(s.now-p.readySince) > s.ticks(s.config.MaxLoading):
		return true
	case !p.noticesSent.viewStarted:
		return s.fitsAtOnce(s.visibility.all)
	default:
		return !p.receivingParts()
	}
}

// endBeforeLastTick ends a match while there are tick numbers left to end it with.
func (s *Server) endBeforeLastTick() {
	if s.now >= timeline.LastTick-maxEndingTicks {
		s.End("the match has used up its tick numbers")
		s.endingTicksLeft = min(s.endingTicksLeft, int(timeline.LastTick-min(s.now, timeline.LastTick)))
	}
}

// waiting reports whether clients that have loaded should hold still, since play has not begun.
func (s *Server) waiting() bool { return s.phase != playing && !s.Started() }

// End ends the match after this tick, and gives the clients as long to catch up as they may be silent.
func (s *Server) End(reason string) { s.Stop(netsys.MatchEnded, reason, s.config.Timeout) }

// Stop ends the match after this tick, and gives the clients at most so long to catch up. A later
// call keeps the first reason, and can only shorten the wait.
func (s *Server) Stop(reason netsys.Reason, detail string, wait time.Duration) {
	a := journal.Stop{Why: netsys.Disconnect{Reason: reason, Detail: detail}, Wait: s.ticks(wait)}
	if s.outside() {
		s.writeStop(a)
	}
	s.stop(a)
}

func (s *Server) stop(a journal.Stop) {
	if s.phase < stopping {
		s.phase, s.goodbye, s.endingTicksLeft = stopping, wire.Goodbye{Reason: a.Why.Reason, Detail: a.Why.Detail}, math.MaxInt
	}
	s.endingTicksLeft = min(s.endingTicksLeft, a.Wait)
}

// BeginLastTick stands in for BeginTick when the server is closed. The tick only sends, and its
// EndTick ends the match.
func (s *Server) BeginLastTick() {
	s.beginRecord(journal.LastTick)
	s.at = journal.InGame
	s.Stop(netsys.Shutdown, "the server was closed", 0)
	s.tickStart, s.tickPlayed = time.Now(), false
	s.World.Advance(s.now)
}

// HoldEnding keeps an ending match from saying goodbye until release is called, or its wait runs out.
func (s *Server) HoldEnding() (release func()) {
	s.endingHolds++
	return func() { s.endingHolds-- }
}

func (s *Server) beginEnding() {
	s.phase = ending
	if s.Hooks.OnEnding != nil {
		s.Hooks.OnEnding()
	}
}

// finishIfDelivered finishes an ending match once no client is behind, or the wait has run out.
func (s *Server) finishIfDelivered() {
	s.endingTicksLeft--
	behind := slices.ContainsFunc(s.peers, func(p *peer) bool {
		return p.connected() && (!p.stopped || !p.view.Pending.Empty() || !p.view.Unsent.Empty())
	})
	if !behind && s.endingHolds == 0 || s.endingTicksLeft < 0 {
		s.finish()
	}
}

func (s *Server) finish() {
	s.phase, s.stateHash = over, s.Hash()
	s.refusePending()
	for _, p := range s.peers {
		p.disconnect(s.goodbye.Reason, s.goodbye.Detail)
		if p.session != nil {
			p.goodbye.Digest = s.viewDigest(p)
			p.session.Close(*p.goodbye)
		}
	}
	s.removeDeparted()
	s.mailbox.Close()
	if s.config.Simulated {
		if err := s.FinishJobs(); err != nil {
			s.Fault("Work off the tick", err)
		}
	}
}

// Over reports whether the match is over.
func (s *Server) Over() bool { return s.phase == over }

// Result returns why a match that is over ended, and the hash of its final state.
func (s *Server) Result() (reason, stateHash string) { return s.goodbye.Detail, s.stateHash }
