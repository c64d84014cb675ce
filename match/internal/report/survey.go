// Package report turns a recording, a level or a fan-out measurement into one self-contained HTML page.
package report

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/replay"
)

// These keep a small file from making a vast table.
const (
	// Players past maxNames go by their number, and standings past it are left out.
	maxNames = 1 << 16
	// maxColumns is the different details of the standings. Further ones are left out.
	maxColumns = 64
	// maxText is in bytes. Longer text is cut.
	maxText = 256
)

// Survey is what one pass through a recording finds.
type Survey struct {
	// Ticks counts the ticks that were played.
	Ticks int
	// StateHash is the hash of the recording's last state.
	StateHash string
	// Complete is false for a recording that is cut short, which has no Reason and no Standings.
	Complete  bool
	Reason    string
	Standings []tickwire.Standing

	reader *replay.Reader
	// first and last are the ticks to show. They leave out the wait for players.
	first, last components.Tick
	names       map[components.PeerID]string
	peakPlayers int
	load        load
	costs       costs
}

// Read goes through a whole recording. One that is cut short is not an error.
func Read(r *replay.Reader) (*Survey, error) {
	s := &Survey{reader: r, names: map[components.PeerID]string{}, load: load{width: 1}, costs: costs{methods: map[string]*cost{}}}
	var roster []replay.Player
	for r.Next() {
		t := r.Tick()
		if len(t.Players) > 0 && (len(roster) == 0 || &roster[0] != &t.Players[0]) {
			s.meet(t.Players)
		}
		roster, s.last = t.Players, t.Number
		if r.Played() == 0 {
			continue
		}
		s.first = cmp.Or(s.first, t.Number)
		s.costs.add(r)
		if t.Played {
			s.load.add(t)
		}
	}
	if err := r.Err(); err != nil && !errors.Is(err, replay.ErrCut) {
		return nil, err
	}
	outcome, complete := r.Outcome()
	s.first = cmp.Or(s.first, s.last)
	s.Ticks, s.StateHash, s.Complete, s.Reason = r.Played(), r.StateHash(), complete, outcome.Reason
	s.rank(outcome.Standings)
	return s, nil
}

// rank names the players who had left by the end.
func (s *Survey) rank(standings []tickwire.Standing) {
	columns := map[string]bool{}
	for _, standing := range standings[:min(len(standings), maxNames)] {
		details := map[string]float64{}
		for _, name := range slices.Sorted(maps.Keys(standing.Details)) {
			if columns[name] || len(columns) < maxColumns {
				columns[name], details[clip(name)] = true, standing.Details[name]
			}
		}
		standing.Name, standing.Details = cmp.Or(visible(standing.Name), s.names[standing.Peer]), details
		s.Standings = append(s.Standings, standing)
	}
}

func (s *Survey) meet(players []replay.Player) {
	playing := 0
	for _, p := range players {
		if !p.Spectator {
			playing++
		}
		if name := visible(p.Name); name != "" && len(s.names) < maxNames {
			s.names[p.Peer] = name
		}
	}
	s.peakPlayers = max(s.peakPlayers, playing)
}

// visible returns a name clipped, or "" if it would show nothing.
func visible(name string) string {
	const blankBraille = '\u2800'
	if !strings.ContainsFunc(name, func(r rune) bool {
		return r != blankBraille && !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}) {
		return ""
	}
	return clip(strings.TrimSpace(name))
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
