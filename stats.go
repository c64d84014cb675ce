package tickwire

import (
	"maps"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/netsys"
)

// Stats is one side's counters since it was made. Those of the other side are zero.
type Stats struct {
	// Calls has an entry for each of the game's methods. A request counts its question and its reply.
	Calls map[string]netsys.CallStats
	// UnknownCalls counts calls of methods that this build lacks.
	UnknownCalls uint64
	// Faults counts errors and panics of handlers and callbacks, and state that could not be encoded.
	Faults uint64
	// Entities is the number of networked ones now.
	Entities int
	// Traffic is a client's connection, or the sum of a server's, past and present.
	Traffic netsys.Stats

	// Peers is the number in the match now, spectators included, and Joined the players that ever joined.
	Peers  int
	Joined uint64
	// Disconnects counts the server's connections that ended or were refused.
	Disconnects map[netsys.Reason]uint64
	// Updates counts the state records that the server sent, and UpdateBytes their size.
	Updates, UpdateBytes uint64
	// RefusedWrites counts clients' writes that a validator turned down, or that were past their sender's share.
	RefusedWrites uint64
	// Inputs counts the server's steps from inputs. Of those, GuessedInputs lacked their input,
	// and for LateInputs it came afterwards.
	Inputs, GuessedInputs, LateInputs uint64
	// ClampedRewinds counts the lag-compensated traces whose peer's view was older than Limits.Rewind.
	ClampedRewinds uint64
	// Ticks counts those that the server has played, and TickTime is how long they took.
	Ticks    int
	TickTime Percentiles
	// SkippedTicks counts those that an overloaded server's Run passed over.
	SkippedTicks uint64

	// PredictedTicks counts a client's predicted steps, and Corrections the times that it was wrong.
	PredictedTicks, Corrections uint64
}

// Percentiles sums up durations. P50 and P99 are within about 3%.
type Percentiles struct{ P50, P99, Max time.Duration }

// Stats returns a copy of the server's counters.
func (s *Server) Stats() Stats {
	stats, n, times := worldStats(s.engine.State), s.engine.Counts(), s.engine.TickTimes()
	stats.Traffic, stats.Peers, stats.Joined = s.engine.Traffic(), s.engine.PeerCount(), n.Joined
	stats.Disconnects = maps.Clone(n.Disconnects)
	stats.Updates, stats.UpdateBytes, stats.RefusedWrites = n.Updates, n.UpdateBytes, n.RefusedWrites
	stats.Inputs, stats.GuessedInputs, stats.LateInputs = n.Inputs, n.GuessedInputs, n.LateInputs
	stats.ClampedRewinds, stats.Ticks, stats.SkippedTicks = n.ClampedRewinds, n.Ticks, s.skipped
	stats.TickTime = Percentiles{times.Quantile(0.5), times.Quantile(0.99), times.Max}
	return stats
}

// PeerStats says how good a peer's link is, and how well the peer keeps up. The figures of the link
// are those of its present connection, and are zero while it is away.
type PeerStats struct {
	// RTT is the smoothed round trip.
	RTT time.Duration
	// Jitter is how much longer the slowest of the peer's datagrams took than the quickest, over
	// the last one to two seconds. It is a whole number of ticks.
	Jitter time.Duration
	// Loss is the share of the packets sent to the peer that are believed lost, from 0 to 1.
	Loss float64
	// BytesSent went to the peer, and BytesReceived came from it.
	BytesSent, BytesReceived uint64
	// The counts are the peer's part of those in [Stats], since it joined.
	Inputs, GuessedInputs, LateInputs, ClampedRewinds uint64
}

// PeerStats returns a peer's figures, and false if it is not in the match.
func (s *Server) PeerStats(id components.PeerID) (PeerStats, bool) {
	peer, ok := s.engine.Peer(id)
	if !ok {
		return PeerStats{}, false
	}
	p := s.engine.PeerStats(peer)
	link := p.Traffic
	return PeerStats{
		RTT: link.RTT, Jitter: p.Jitter, Loss: float64(link.PacketsLost) / float64(max(1, link.PacketsSent)),
		BytesSent: link.BytesSent, BytesReceived: link.BytesReceived,
		Inputs: p.Inputs, GuessedInputs: p.GuessedInputs, LateInputs: p.LateInputs, ClampedRewinds: p.ClampedRewinds,
	}, true
}

// Stats returns a copy of the client's counters.
func (c *Client) Stats() Stats {
	stats, n := worldStats(c.engine.State), c.engine.Counts()
	stats.Traffic, stats.PredictedTicks, stats.Corrections = c.engine.Traffic(), n.Predicted, n.Corrections
	return stats
}

func worldStats(st *core.State) Stats {
	stats := Stats{Calls: map[string]netsys.CallStats{}, UnknownCalls: st.UnknownCalls, Faults: st.Faults, Entities: st.EntityCount()}
	for i := range st.Methods {
		if m := &st.Methods[i]; !m.Builtin {
			calls := m.Stats
			calls.Dropped = maps.Clone(calls.Dropped)
			stats.Calls[m.Name] = calls
		}
	}
	return stats
}
