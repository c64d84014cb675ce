package match

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

// Result is how a match went.
type Result struct {
	tickwire.Outcome
	// Interrupted is set if the context ended before the match did.
	Interrupted bool
	// Converged is true if every player that did not forfeit converged, and at least one did not
	// forfeit.
	Converged bool
	// RecordErr is why the recording is incomplete, if it is. That does not disturb the match.
	RecordErr error
	// Wall is the real time that the match took, with joining and ending.
	Wall time.Duration
	// Players is in the order of [Config.Bots].
	Players []Player

	// Server is the server's counters, such as tick time, traffic and late inputs.
	Server tickwire.Stats
	// Calls sums each method's counters over the server and the players.
	Calls map[string]netsys.CallStats
	// Faults, PredictedTicks and Corrections are summed likewise.
	Faults, PredictedTicks, Corrections uint64
	// BytesDown and BytesUp are the UDP payload that the server sent to, and got from, the average
	// player in a second of the game's time. They leave out the joining.
	BytesDown, BytesUp float64
}

// Player is one bot's part in a match.
type Player struct {
	// Name is its kind and its number, as in "hunter-3".
	Name string
	// Kind is the name of its [Bot].
	Kind string
	// Peer is the player's id, which finds its tickwire.Standing.
	Peer components.PeerID
	// Converged reports whether its replica ended equal to the server's view for it.
	Converged bool
	// Err is why it dropped out early, if it did: the error of one of its systems, a
	// [*Forfeit], or a *netsys.Disconnect. The others play on.
	Err error
	// Stats is its client's counters. They are zero if it passed [Config.TimeLimit].
	Stats tickwire.Stats
}

// sum adds up what the server and the players counted.
func (r *Result) sum() {
	r.Calls = map[string]netsys.CallStats{}
	r.Converged = slices.ContainsFunc(r.Players, func(p Player) bool { return p.Converged })
	r.add(r.Server)
	for _, p := range r.Players {
		r.Converged = r.Converged && (p.Converged || p.Forfeit() != nil)
		r.add(p.Stats)
	}
}

func (r *Result) add(s tickwire.Stats) {
	r.Faults += s.Faults
	r.PredictedTicks += s.PredictedTicks
	r.Corrections += s.Corrections
	for name, more := range s.Calls {
		sum := r.Calls[name]
		sum.Calls += more.Calls
		sum.Expected += more.Expected
		sum.Executed += more.Executed
		sum.Refused += more.Refused
		sum.Failed += more.Failed
		sum.Bytes += more.Bytes
		for reason, n := range more.Dropped {
			if sum.Dropped == nil {
				sum.Dropped = map[netsys.Drop]uint64{}
			}
			sum.Dropped[reason] += n
		}
		r.Calls[name] = sum
	}
}
