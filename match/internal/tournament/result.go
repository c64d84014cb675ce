package tournament

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Outcome is how a match counts.
type Outcome string

// The outcomes. BothForfeited and Failed say nothing about strength, and are not rated.
const (
	FirstWon  Outcome = "first"
	SecondWon Outcome = "second"
	Drawn     Outcome = "draw"
	// BothForfeited is a loss for each.
	BothForfeited Outcome = "neither"
	// Failed is for a fault of the game or the engine, which is neither bot's.
	Failed Outcome = "failed"
)

// maxCause is how many bytes of a forfeit's or a failure's cause are kept. The middle of a longer
// one is cut out.
const maxCause = 4096

// Result is a line of results.jsonl. Its pairs are in the order of the seats.
type Result struct {
	Match
	Outcome Outcome `json:"outcome"`
	// Scores is nil for a bot that the game did not rank.
	Scores    [2]*float64 `json:"scores"`
	StateHash string      `json:"state_hash,omitempty"`
	// Forfeits is why a bot dropped out, or empty.
	Forfeits [2]string `json:"forfeits,omitzero"`
	// Faults counts the errors of handlers, after which the match went on.
	Faults uint64 `json:"faults,omitempty"`
	// Error is why the match failed.
	Error string `json:"error,omitempty"`
}

// Failure is the result of a match that could not be judged.
func Failure(m Match, cause error) Result {
	return Result{Match: m, Outcome: Failed, Error: brief(cause)}
}

func brief(err error) string { return shorten(err.Error()) }

func shorten(text string) string {
	if len(text) > maxCause {
		text = text[:maxCause/2] + " … " + text[len(text)-maxCause/2:]
	}
	return strings.ToValidUTF8(text, "")
}

// ParseResult reads a result from a file or a worker, and checks that it is one of this tournament.
func (s Spec) ParseResult(text []byte) (Result, error) {
	r := Result{Match: Match{Index: -1}}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fmt.Errorf("it is not a result in JSON: %w", err)
	}
	if r.Index < 0 {
		return r, errors.New("it has no index from 0")
	}
	if want := s.Match(r.Index); r.Match != want {
		return r, fmt.Errorf("match %d is %q on seed %d, not %q on seed %d", r.Index, want.Bots, want.Seed, r.Bots, r.Seed)
	}
	if want := r.judge(); r.Outcome != want {
		return r, fmt.Errorf("the outcome of match %d is %q, but the rest of it says %q", r.Index, r.Outcome, want)
	}
	return r, nil
}

// judge gives the match to the bot that stayed, else to the one that was ranked, else to the
// higher score.
func (r Result) judge() Outcome {
	a, b := r.Scores[0], r.Scores[1]
	switch gone := r.forfeited(); {
	case r.Error != "":
		return Failed
	case gone[0] && gone[1]:
		return BothForfeited
	case gone[0]:
		return SecondWon
	case gone[1]:
		return FirstWon
	case a == nil && b == nil:
		return Failed
	case b == nil || a != nil && *a > *b:
		return FirstWon
	case a == nil || *b > *a:
		return SecondWon
	}
	return Drawn
}

func (r Result) forfeited() [2]bool { return [2]bool{r.Forfeits[0] != "", r.Forfeits[1] != ""} }

// halfPoints returns what the bot in a seat earned, and whether the match is rated.
func (r Result) halfPoints(seat int) (int, bool) {
	switch r.Outcome {
	case FirstWon:
		return 2 - 2*seat, true
	case SecondWon:
		return 2 * seat, true
	case Drawn:
		return 1, true
	}
	return 0, false
}

// hashedFields is what the results' hash covers. It leaves out the causes of forfeits and failures,
// whose words may differ from machine to machine.
func (r Result) hashedFields() []byte {
	text, _ := json.Marshal([]any{r.Index, r.Seed, r.Bots, r.Outcome, r.Scores, r.StateHash, r.forfeited()}) // scores are finite
	return append(text, '\n')
}
