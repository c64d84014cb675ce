package standings

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/pages/topdown"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

//go:embed report.html
var reportTemplate string

// Report is what the page shows.
type Report struct {
	tournament.Summary
	Game string
	// Headline says what was played, and Verdict what the sequential test found, if there was one.
	Headline, Verdict string
	// Rerun is the command that plays match 0 again.
	Rerun string
}

// WriteHTML writes one page that needs no script and no other file.
func (r Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(topdown.Style) },
		"elo":   Elo, "at": r.axis(), "share": share,
		"rank": r.rank, "count": text.Count[uint64],
	}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}

// Elo writes a rating as +120, 0 or -35.
func Elo(rating float64) string {
	if n := int(math.Round(rating)); n != 0 {
		return fmt.Sprintf("%+d", n)
	}
	return "0"
}

// rank is the place of a row of the standings. Bots whose ratings read the same share the best of their places.
func (r Report) rank(row int) int {
	for row > 0 && Elo(r.Standings[row-1].Rating) == Elo(r.Standings[row].Rating) {
		row--
	}
	return row + 1
}

// axis places a rating across a chart that holds every interval.
func (r Report) axis() func(float64) string {
	low, high := -1.0, 1.0
	for _, s := range r.Standings {
		low, high = min(low, s.Low), max(high, s.High)
	}
	return func(elo float64) string { return fmt.Sprintf("%.2f%%", 2+96*(elo-low)/(high-low)) }
}

// share is the part of a pairing's points that went to its first bot.
func share(p tournament.Pairing) string {
	rated := p.Wins + p.Draws + p.Losses
	if rated == 0 {
		return "–"
	}
	return fmt.Sprintf("%.0f%%", 100*(float64(p.Wins)+float64(p.Draws)/2)/float64(rated))
}
