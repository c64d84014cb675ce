package rooms

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/netsys"
)

// maxIdentities bounds what a room remembers of the players that it has had. Later ones have no identity in its result.
const maxIdentities = 1 << 16

// Result is how a room ended.
type Result struct {
	Room *Room
	tickwire.Outcome
	// Identities has that of each player who has joined.
	Identities map[components.PeerID]string
	// Err is set if the room failed: its set-up or a system returned an error or panicked, or a tick never ended.
	Err error
}

// outcomeFormat is the version of a line of Config.Outcomes.
const outcomeFormat = 1

type outcomeLine struct {
	Format     int               `json:"format"`
	Room       string            `json:"room"`
	Ended      time.Time         `json:"ended"`
	Properties map[string]string `json:"properties"`
	Settings   json.RawMessage   `json:"settings,omitempty"`
	Seed       uint64            `json:"seed"`
	Reason     string            `json:"reason"`
	Ticks      int               `json:"ticks"`
	StateHash  string            `json:"state_hash"`
	Standings  []standingLine    `json:"standings"`
	Error      string            `json:"error,omitempty"`
}

type standingLine struct {
	Peer     components.PeerID `json:"peer"`
	Name     string            `json:"name"`
	Identity string            `json:"identity"`
	Score    score             `json:"score"`
	Details  map[string]score  `json:"details,omitempty"`
}

// score is null in JSON if it is not finite.
type score float64

func (s score) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(s)) || math.IsInf(float64(s), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s))
}

func (r Result) line() outcomeLine {
	l := outcomeLine{
		Format: outcomeFormat, Room: r.Room.id, Ended: time.Now().UTC(), Properties: r.Room.Info().Properties, Settings: r.Room.settings,
		Seed: r.Room.seed, Reason: r.Reason, Ticks: r.Ticks, StateHash: r.StateHash, Standings: []standingLine{},
	}
	for _, s := range r.Standings {
		details := map[string]score{}
		for name, value := range s.Details {
			details[name] = score(value)
		}
		l.Standings = append(l.Standings, standingLine{s.Peer, s.Name, r.Identities[s.Peer], score(s.Score), details})
	}
	if r.Err != nil {
		l.Error = r.Err.Error()
	}
	return l
}

// report tells of a room's end, and then takes it off its host.
func (r *Room) report(result Result) {
	h := r.host
	result.Room = r
	r.turnAway()
	h.mu.Lock()
	result.Identities = maps.Clone(r.identities)
	h.mu.Unlock()
	if result.Err != nil {
		h.log.Error("a room has failed", slog.String("room", r.id), slog.Any("error", result.Err))
	}
	if err := h.tellInTime(result); err != nil {
		h.log.Error("a room's outcome could not be reported", slog.String("room", r.id), slog.Any("error", err))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.rooms, r.id)
	delete(h.byCode, r.code)
	if result.Err != nil {
		h.totals.Failed++
	}
}

// turnAway frees the reservations of a room that has ended, and refuses those who were on their way in.
func (r *Room) turnAway() {
	r.host.mu.Lock()
	r.state = Ending
	r.expire(time.Now())
	arrivals := r.arrivals
	r.arrivals = nil
	r.host.mu.Unlock()
	for _, a := range arrivals {
		a.conn.Session.Closef(netsys.MatchEnded, "the match is over")
		r.host.countRefusals(a.conn.Session.Ended())
	}
}

// tellInTime keeps a callback or a file that hangs from holding the room's place, and the host's end.
func (h *Host) tellInTime(result Result) error {
	told := make(chan error, 1)
	go func() { told <- core.Try(func() error { return h.tell(result) }) }()
	select {
	case err := <-told:
		return err
	case <-time.After(h.config.Limits.Stall):
		return fmt.Errorf("OnOutcome or Outcomes has taken over %v", h.config.Limits.Stall)
	}
}

func (h *Host) tell(result Result) (err error) {
	if h.config.Outcomes != nil {
		line := result.line()
		h.reporting.Lock()
		err = json.NewEncoder(h.config.Outcomes).Encode(line)
		h.reporting.Unlock()
	}
	if h.config.OnOutcome != nil {
		h.config.OnOutcome(result)
	}
	return err
}
