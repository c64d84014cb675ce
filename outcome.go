package tickwire

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
)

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

// Standings sets the function that ranks the players. It is asked once, whatever ends the match.
func (s *Server) Standings(f func() []Standing) { s.rank = f }

// End ends the match after this tick. The game's systems, inputs and timers stop on every side, the
// clients catch up, and each compares its replica with the server's view for it.
func (s *Server) End(reason string) { s.engine.End(reason) }

// Outcome returns how the match ended, once the clients have caught up or the server has been closed.
func (s *Server) Outcome() (Outcome, bool) {
	if !s.engine.Over() {
		return Outcome{}, false
	}
	reason, hash := s.engine.Result()
	return Outcome{Reason: reason, Ticks: s.engine.Counts().Ticks, Standings: s.standings, StateHash: hash}, true
}

// takeStandings runs while every player is still there.
func (s *Server) takeStandings() {
	if s.rank != nil {
		s.engine.Notify("Standings", func() { s.standings = slices.Clone(s.rank()) })
	}
	for i := range s.standings {
		if p, ok := s.engine.Peer(s.standings[i].Peer); ok {
			s.standings[i].Name = cmp.Or(s.standings[i].Name, p.Name)
		}
	}
	slices.SortStableFunc(s.standings, func(a, b Standing) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Peer, b.Peer))
	})
}
