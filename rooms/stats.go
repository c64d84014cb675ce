package rooms

import (
	"maps"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/netsys"
)

// Stats sums up a host's rooms, past and present. A running room's share is up to a second old.
type Stats struct {
	// Waiting, Playing and Ending are the numbers of rooms now.
	Waiting, Playing, Ending int
	// Players is the seats that are taken now, and Reservations those that are held.
	Players, Reservations int
	Draining              bool
	// Hosts is how many this one knows of, itself included.
	Hosts int

	// Opened counts the rooms that were made, Started those that began to play, and Failed those that ended with an error.
	Opened, Started, Failed uint64
	// Joined counts the players who have joined a room.
	Joined uint64
	// Disconnects counts the connections that ended or were refused.
	Disconnects map[netsys.Reason]uint64
	// Requests counts the lobby's answers by their HTTP status.
	Requests map[int]uint64
	// Ticks counts those that were played, TickTotal is their time together, and TickTime sums up each one's.
	Ticks        uint64
	TickTotal    time.Duration
	TickTime     tickwire.Percentiles
	SkippedTicks uint64
	// Faults counts errors and panics of the games' handlers and callbacks.
	Faults                   uint64
	BytesSent, BytesReceived uint64
}

type totals struct {
	Stats
	tickTimes pace.Histogram
}

// Stats returns a copy of the host's counters.
func (h *Host) Stats() Stats {
	hosts := 1 + len(h.others.current())
	h.mu.Lock()
	defer h.mu.Unlock()
	s, times := h.totals.Stats, &h.totals.tickTimes
	s.Disconnects, s.Requests = maps.Clone(s.Disconnects), maps.Clone(s.Requests)
	s.TickTime = tickwire.Percentiles{P50: times.Quantile(0.5), P99: times.Quantile(0.99), Max: times.Max}
	s.Hosts, s.Reservations, s.Draining = hosts, h.reservations, h.draining
	inState := map[State]*int{Waiting: &s.Waiting, Playing: &s.Playing, Ending: &s.Ending}
	for _, r := range h.rooms {
		*inState[r.state]++
		s.Players += r.seated
	}
	return s
}

// tally is what a room has yet to add to its host's totals.
type tally struct {
	// added is the server's counters as they were last added.
	added     tickwire.Stats
	addedAt   time.Duration
	tickTimes []time.Duration
}

// watch follows the room's ticks and players.
func (r *Room) watch() {
	r.server.OnJoin(func(p tickwire.Peer) error {
		r.host.mu.Lock()
		defer r.host.mu.Unlock()
		if len(r.identities) < maxIdentities {
			r.identities[p.ID] = p.Identity
		}
		return nil
	})
	r.engine.Observe(core.Observer{OnTick: func(played bool, took time.Duration) {
		if played {
			r.tally.tickTimes = append(r.tally.tickTimes, took)
		}
		if at := time.Duration(r.tickedAt.Load()); at-r.tally.addedAt >= time.Second {
			r.tally.addedAt = at
			r.flushTally()
		}
	}})
}

func (r *Room) flushTally() {
	was, now := r.tally.added, r.server.Stats()
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	t := &r.host.totals
	r.played = now.Ticks
	if was.Ticks == 0 && now.Ticks > 0 {
		t.Started++
	}
	t.Joined += now.Joined - was.Joined
	t.SkippedTicks += now.SkippedTicks - was.SkippedTicks
	t.Faults += now.Faults - was.Faults
	t.BytesSent += now.Traffic.BytesSent - was.Traffic.BytesSent
	t.BytesReceived += now.Traffic.BytesReceived - was.Traffic.BytesReceived
	for reason, n := range now.Disconnects {
		t.Disconnects[reason] += n - was.Disconnects[reason]
	}
	for _, took := range r.tally.tickTimes {
		t.Ticks, t.TickTotal = t.Ticks+1, t.TickTotal+took
		t.tickTimes.Add(took)
	}
	now.Calls = nil
	r.tally.added, r.tally.tickTimes = now, r.tally.tickTimes[:0]
}
