package tournament

import (
	"cmp"
	"encoding/hex"
	"math"
	"slices"

	"github.com/tickwire/tickwire/match/internal/rating"
)

// Summary is where a tournament stands.
type Summary struct {
	// Matches counts the matches from index 0 up to the first that is missing, failed ones too.
	Matches     int    `json:"matches"`
	ResultsHash string `json:"results_hash"`
	// Complete is false if more matches were to be played.
	Complete bool `json:"complete"`
	// Standings is best first.
	Standings []Standing `json:"standings"`
	Pairings  []Pairing  `json:"pairings"`
	SPRT      *SPRT      `json:"sprt,omitempty"`
	Failed    int        `json:"failed"`
	Faults    uint64     `json:"faults"`
	// FirstFailures and FirstForfeits are a few of each.
	FirstFailures []Result `json:"first_failures,omitempty"`
	FirstForfeits []Result `json:"first_forfeits,omitempty"`
}

// Standing is one bot's rating, with its 95% interval. Its forfeits are among its losses.
type Standing struct {
	Bot      string  `json:"bot"`
	Rating   float64 `json:"rating"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	Wins     int     `json:"wins"`
	Draws    int     `json:"draws"`
	Losses   int     `json:"losses"`
	Forfeits int     `json:"forfeits"`
}

// Pairing is how one bot fared against another.
type Pairing struct {
	Bot      string `json:"bot"`
	Opponent string `json:"opponent"`
	Wins     int    `json:"wins"`
	Draws    int    `json:"draws"`
	Losses   int    `json:"losses"`
	// BothForfeited is not among the losses.
	BothForfeited int `json:"both_forfeited"`
}

// SPRT is the state of the sequential test.
type SPRT struct {
	Bot     string         `json:"bot"`
	Elo0    float64        `json:"elo0"`
	Elo1    float64        `json:"elo1"`
	LLR     float64        `json:"llr"`
	Bound   float64        `json:"bound"`
	Verdict rating.Verdict `json:"verdict"`
}

func (p *Pairing) add(r Result, seat int) {
	if halves, rated := r.halfPoints(seat); rated {
		*[]*int{&p.Losses, &p.Draws, &p.Wins}[halves]++
	} else if r.Outcome == BothForfeited {
		p.BothForfeited++
	}
}

// Summary rates the matches counted so far.
func (l *Ledger) Summary() (Summary, error) {
	records := slices.Clone(l.records)
	l.addSeed(records)
	ratings, err := rating.Fit(len(l.spec.Bots), records)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{
		Matches: l.counted, ResultsHash: hex.EncodeToString(l.hash.Sum(nil)[:16]), Complete: l.Done(),
		Standings: l.standings(ratings), Pairings: slices.Clone(l.pairings),
		Failed: l.failed, Faults: l.faults, FirstFailures: l.failures, FirstForfeits: l.forfeited,
	}
	if t := l.test; t != nil {
		s.SPRT = &SPRT{l.spec.Bots[0].Name, t.Elo0, t.Elo1, round(t.LLR(), 100), round(t.Bound(), 100), rating.Undecided}
		if l.counted%l.spec.Round() == 0 {
			s.SPRT.Verdict = t.Verdict()
		}
	}
	return s, nil
}

func (l *Ledger) standings(ratings []rating.Rating) []Standing {
	list := make([]Standing, len(ratings))
	for i, r := range ratings {
		list[i] = Standing{Bot: l.spec.Bots[i].Name, Rating: round(r.Elo, 10), Low: round(r.Low, 10), High: round(r.High, 10), Forfeits: l.forfeits[i]}
	}
	for i, p := range l.pairings {
		a, b := &list[l.records[i].A], &list[l.records[i].B]
		a.Wins, a.Draws, a.Losses = a.Wins+p.Wins, a.Draws+p.Draws, a.Losses+p.Losses+p.BothForfeited
		b.Wins, b.Draws, b.Losses = b.Wins+p.Losses, b.Draws+p.Draws, b.Losses+p.Wins+p.BothForfeited
	}
	slices.SortStableFunc(list, func(a, b Standing) int { return cmp.Compare(b.Rating, a.Rating) })
	return list
}

// round rounds x to a multiple of 1/parts, and never returns a negative zero.
func round(x, parts float64) float64 {
	x = math.Round(x*parts) / parts
	if x != 0 {
		return x
	}
	return 0
}
