package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match/internal/rating"
	"github.com/tickwire/tickwire/match/internal/standings"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

type tournamentReport struct {
	Game string `json:"game"`
	Seed uint64 `json:"seed"`
	tournament.Summary
	Rerun string `json:"rerun"`
}

// checkOutputs finds a mistyped path before the matches are played.
func (c *tournamentOptions) checkOutputs() error {
	for _, output := range [][2]string{{"csv", c.csv}, {"report", c.report}} {
		flag, path := output[0], output[1]
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return usagef("--%s takes a file in a folder that exists, not %s", flag, path)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return usagef("--%s takes a file, and %s is a folder", flag, path)
		}
	}
	return nil
}

func (a *app) reportTournament(c *tournamentOptions, ledger *tournament.Ledger) error {
	s, err := ledger.Summary()
	if err != nil {
		return err
	}
	report := tournamentReport{Game: c.spec.Game, Seed: c.spec.Seed, Summary: s, Rerun: c.rerunCommand(0)}
	page := standings.Report{Summary: s, Game: c.spec.Game, Headline: c.headline(s), Verdict: verdict(s.SPRT), Rerun: report.Rerun}
	saved := c.save(report, page)
	if c.asJSON {
		err = a.printJSON(report)
	} else {
		printStandings(a.stdout, page)
	}
	if s.Failed > 0 {
		first := s.FirstFailures[0]
		err = errors.Join(err, fmt.Errorf("%d of %d matches failed, and count for neither bot; the first is match %d, on seed %d: %s",
			s.Failed, s.Matches, first.Index, first.Seed, first.Error))
	}
	return errors.Join(err, saved)
}

func (c *tournamentOptions) save(report tournamentReport, page standings.Report) (err error) {
	write := func(path string, render func(io.Writer) error) {
		var content bytes.Buffer
		failure := render(&content)
		if failure == nil {
			failure = writeWhole(path, content.Bytes())
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("writing %s: %w", path, failure))
		}
	}
	csv := func(w io.Writer) error { return standings.WriteCSV(w, report.Summary) }
	if c.out != "" {
		write(filepath.Join(c.out, "standings.json"), func(w io.Writer) error { return json.NewEncoder(w).Encode(report) })
		write(filepath.Join(c.out, "standings.csv"), csv)
		write(filepath.Join(c.out, "report.html"), page.WriteHTML)
	}
	if c.csv != "" {
		write(c.csv, csv)
	}
	if c.report != "" {
		write(c.report, page.WriteHTML)
	}
	return err
}

func (c *tournamentOptions) headline(s tournament.Summary) string {
	format := "round robin"
	if c.spec.Gauntlet {
		format = "gauntlet"
	}
	line := fmt.Sprintf("%s, seed %d: %s of %s", format, c.spec.Seed, text.Count(s.Matches, "match", "matches"), text.Count(c.spec.Ticks, "tick", "ticks"))
	if !s.Complete {
		line += fmt.Sprintf(" (stopped short of %s)", text.Grouped(c.matches))
	}
	if s.Matches < c.spec.Round() {
		line += fmt.Sprintf("; it takes %s for every pairing to play from both seats", text.Grouped(c.spec.Round()))
	}
	return line
}

func verdict(t *tournament.SPRT) string {
	if t == nil {
		return ""
	}
	finding := map[rating.Verdict]string{
		rating.Better:    fmt.Sprintf("%s is better: its lead is over %v Elo", t.Bot, t.Elo0),
		rating.NotBetter: fmt.Sprintf("%s is not better: its lead is under %v Elo", t.Bot, t.Elo1),
		rating.Undecided: fmt.Sprintf("undecided between leads of %v and %v Elo for %s: play more --matches", t.Elo0, t.Elo1, t.Bot),
	}[t.Verdict]
	return fmt.Sprintf("%s (LLR %.2f, bounds ±%.2f)", finding, t.LLR, t.Bound)
}

func printStandings(w io.Writer, r standings.Report) {
	fmt.Fprintf(w, "%s %s\n\n", printable(r.Game), r.Headline)
	t := newTable("bot", "elo", "95% low", "high", "wins", "draws", "losses", "forfeits")
	for _, s := range r.Standings {
		t.add(s.Bot, standings.Elo(s.Rating), standings.Elo(s.Low), standings.Elo(s.High), text.Grouped(s.Wins), text.Grouped(s.Draws), text.Grouped(s.Losses), text.Grouped(s.Forfeits))
	}
	t.print(w)
	fmt.Fprintln(w)
	if len(r.FirstForfeits) > 0 {
		printForfeit(w, r.FirstForfeits[0])
	}
	if r.SPRT != nil {
		printFact(w, "sprt", "%s", r.Verdict)
	}
	if r.Failed > 0 {
		printFact(w, "failed", "%s", text.Count(r.Failed, "match", "matches"))
	}
	printFaults(w, r.Faults)
	printFact(w, "results hash", "%s", r.ResultsHash)
	printFact(w, "to record", "match 0: %s", r.Rerun)
	printFact(w, "", "match N: add --show-match N to this tournament's command")
}

func printForfeit(w io.Writer, r tournament.Result) {
	fmt.Fprintf(w, "The first forfeit is in match %d:\n", r.Index)
	for line := range strings.Lines(strings.TrimSpace(r.Forfeits[0] + "\n" + r.Forfeits[1])) {
		fmt.Fprintf(w, "  %s\n", printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	fmt.Fprintln(w)
}
