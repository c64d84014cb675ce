package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// plainProgressLines is how many lines a run's progress takes where there is no terminal.
const plainProgressLines = 4

// progress shows how far a run has come: a bar on a terminal, a few lines elsewhere, and nothing
// with --json. One goroutine uses it at a time.
type progress struct {
	out   io.Writer // nil when there are no lines to write
	bar   *progressbar.ProgressBar
	label string
	unit  string
	total int
	lines int
}

// newProgress starts showing a run of total ticks. Call finish before printing the result.
func (a *app) newProgress(label string, total int, asJSON bool) *progress {
	p := &progress{label: label, unit: "tick", total: total}
	file, isFile := a.stderr.out.(*os.File)
	switch {
	case asJSON || total <= 0:
	case isFile && term.IsTerminal(int(file.Fd())):
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(a.stderr),
			progressbar.OptionSetDescription(label),
			progressbar.OptionSetWidth(24),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
		)
	default:
		p.out = a.stderr
	}
	return p
}

func (p *progress) set(done int) {
	if p.bar != nil {
		_ = p.bar.Set(done) // a broken terminal must not end the run
	} else if p.out != nil && done*plainProgressLines/p.total > p.lines {
		p.lines = done * plainProgressLines / p.total
		fmt.Fprintf(p.out, "%s: %s %d of %d\n", p.label, p.unit, done, p.total)
	}
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
