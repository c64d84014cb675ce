package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/match/internal/report"
	"github.com/tickwire/tickwire/match/replay"
)

func (a *app) replayCommand() *cobra.Command {
	var page string
	var resimulate, asJSON bool
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Check a recording by playing it through, and make its report",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("replay takes one FILE, which --record wrote, and got %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.replay(cmd.Context(), args[0], page, resimulate, asJSON)
		},
	}
	reportFlag(cmd.Flags(), &page)
	cmd.Flags().BoolVar(&resimulate, "resimulate", false, "run the game's code on the inputs that --record-inputs added, and compare every tick")
	jsonFlag(cmd.Flags(), &asJSON)
	return cmd
}

func (a *app) replay(ctx context.Context, path, page string, resimulate, asJSON bool) error {
	file, err := os.Open(path)
	if err != nil {
		return usagef("replay takes a readable file: %w", err)
	}
	defer file.Close()
	if err := checkReport(page, path); err != nil {
		return err
	}
	// Ctrl-C fails the next read.
	defer context.AfterFunc(ctx, func() { file.Close() })()
	header, found, err := readSurvey(file)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%s: stopped before the end of the recording", path)
	} else if err != nil {
		return err
	}
	pageErr := writeMatchReport(page, found, floorplan.Of(a.game.Schema))
	if !found.Complete {
		fmt.Fprintf(a.stderr, "%s: %v; it plays up to the cut, after %s\n", printable(path), replay.ErrCut, text.Count(found.Ticks, "tick", "ticks"))
	}
	result := newReplayResult(header, found)
	var verdict error
	if resimulate {
		result.resimResult, verdict = a.resimulate(ctx, file)
		if result.resimResult == nil {
			return errors.Join(verdict, pageErr)
		}
	}
	if asJSON {
		err = a.printJSON(result)
	} else {
		result.print(a.stdout)
	}
	return errors.Join(err, verdict, pageErr)
}

func readSurvey(file *os.File) (replay.Header, *report.Survey, error) {
	r, err := replay.NewReader(file)
	var found *report.Survey
	if err == nil {
		found, err = report.Read(r)
	}
	if err != nil {
		return replay.Header{}, nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return r.Header, found, nil
}

type replayResult struct {
	Game      string    `json:"game"`
	Started   time.Time `json:"started"`
	Ticks     int       `json:"ticks"`
	TickRate  int       `json:"tick_rate"`
	Complete  bool      `json:"complete"`
	Reason    string    `json:"reason"`
	StateHash string    `json:"state_hash"`
	Scores    scores    `json:"scores"`
	// resimResult is nil without --resimulate.
	*resimResult
}

func newReplayResult(h replay.Header, s *report.Survey) replayResult {
	r := replayResult{
		Game: h.Game, Started: h.Started, Ticks: s.Ticks, TickRate: h.TickRate,
		Complete: s.Complete, Reason: s.Reason, StateHash: s.StateHash, Scores: newScores(s.Standings, nil),
	}
	r.Scores.guessKinds(h.Bots)
	return r
}

// guessKinds goes by the names that bots are given, such as "hunter-3".
func (list scores) guessKinds(kinds []string) {
	kinds = slices.Sorted(slices.Values(kinds)) // a recording may name very many
	for i, s := range list {
		kind := s.Bot[:max(0, strings.LastIndex(s.Bot, "-"))]
		if _, known := slices.BinarySearch(kinds, kind); known {
			list[i].Kind = kind
		}
	}
}

func (r replayResult) print(w io.Writer) {
	ending := r.Reason
	if !r.Complete {
		ending = "cut short before the scores"
	}
	fmt.Fprintf(w, "%s: %s, %.1f s of play (%s)\n", printable(r.Game), text.Count(r.Ticks, "tick", "ticks"), float64(r.Ticks)/float64(r.TickRate), printable(ending))
	r.Scores.print(w)
	fmt.Fprintln(w)
	printFact(w, "recorded", "%s", r.Started.Format(time.RFC3339))
	printFact(w, "state hash", "%s", r.StateHash)
	printFact(w, "complete", "%s", yesOrNo(r.Complete))
	if r.resimResult != nil {
		r.resimResult.print(w)
	}
}
