//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// figures is one run: microseconds a tick, ticks a second, and the share of calls that ran.
type figures struct {
	cpu, hz, executed float64
	// fallbacks counts the times that a connection left the UDP lane.
	fallbacks uint64
}

func figuresOf(r fanoutbench.Result) figures {
	return figures{cpu: r.ServerCPU, hz: r.Hz, executed: float64(r.Executed) / float64(r.Expected), fallbacks: r.Fallbacks}
}

func baselineFigures(r fanoutbench.Result) figures {
	return figures{cpu: r.PlainCPU, hz: r.PlainHz, executed: r.PlainReceived}
}

func millis(f figures) float64   { return f.cpu / 1000 }
func rate(f figures) float64     { return f.hz }
func executed(f figures) float64 { return f.executed }

// cost gives a server no credit for the calls that it drops.
func cost(f figures) float64 { return f.cpu / f.executed }

type row struct {
	name string
	runs []figures
}

func (r row) values(of func(figures) float64) []float64 {
	values := make([]float64, len(r.runs))
	for i, f := range r.runs {
		values[i] = of(f)
	}
	return values
}

func (r row) median(of func(figures) float64) float64 { return fanoutbench.Median(r.values(of)) }

// ratioTo pairs the runs of each round, since a machine's speed drifts less within a round than between
// rounds. The other row must have at least as many runs.
func (r row) ratioTo(other row) float64 {
	ratios := r.values(cost)
	for i := range ratios {
		ratios[i] /= cost(other.runs[i])
	}
	return fanoutbench.Median(ratios)
}

// table compares each row with the first that was added.
type table struct {
	options
	rows []row
}

func (t *table) add(name string, f figures) {
	i := slices.IndexFunc(t.rows, func(r row) bool { return r.name == name })
	if i < 0 {
		i, t.rows = len(t.rows), append(t.rows, row{name: name})
	}
	t.rows[i].runs = append(t.rows[i].runs, f)
}

// isFarTooSlow reports whether a server has never reached half the tick rate. It will not be ranked,
// and each further run would take minutes.
func (t *table) isFarTooSlow(name string) bool {
	return slices.ContainsFunc(t.rows, func(r row) bool { return r.name == name && slices.Max(r.values(rate)) < fanoutbench.TickRate/2 })
}

// print writes Markdown that also reads well as it is.
func (t *table) print(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	var held, slow []row
	for _, r := range t.rows {
		if fanoutbench.HoldsRate(r.median(rate)) {
			held = append(held, r)
		} else {
			slow = append(slow, r)
		}
	}
	fmt.Fprintf(w, "Server CPU for %d players, each of whom gets every player's call, over %d ticks. Medians.\n\n", t.players, t.ticks)
	printRanking(w, held, t.rows[0])
	if len(slow) > 0 {
		fmt.Fprintf(w, "\nThese did not hold %d Hz, and are not ranked:\n\n", fanoutbench.TickRate)
	}
	for _, r := range slow {
		if r.median(rate) == 0 {
			fmt.Fprintf(w, "- %s: it stalled\n", r.name)
			continue
		}
		fmt.Fprintf(w, "- %s: %.1f Hz, %s executed\n", r.name, r.median(rate), percent(r.median(executed)))
	}
	for _, r := range t.rows {
		if slices.ContainsFunc(r.runs, func(f figures) bool { return f.fallbacks > 0 }) {
			fmt.Fprintf(w, "\n%s: some connections fell back to TCP.\n", r.name)
		}
	}
}

func printRanking(w io.Writer, rows []row, reference row) {
	const format = "| %-44s | %4s | %9s | %13s | %8s | %9s | %6s |\n"
	fmt.Fprintf(w, format, "Server", "runs", "ms a tick", "range", "executed", "worst run", "ratio")
	fmt.Fprintf(w, format, ":--", "--:", "--:", "--:", "--:", "--:", "--:")
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.ratioTo(reference), b.ratioTo(reference)) })
	for _, r := range rows {
		ms := r.values(millis)
		fmt.Fprintf(w, format, r.name, fmt.Sprint(len(r.runs)), fmt.Sprintf("%.2f", r.median(millis)),
			fmt.Sprintf("%.2f–%.2f", slices.Min(ms), slices.Max(ms)), percent(r.median(executed)),
			percent(slices.Min(r.values(executed))), fmt.Sprintf("%.2f", r.ratioTo(reference)))
	}
	fmt.Fprintf(w, "\nThe ratio is CPU per call executed, over that of %q in the same round. ENet, Colyseus and Godot do not encrypt.\n", reference.name)
}

// percent shows 100% only for the whole.
func percent(share float64) string { return fmt.Sprintf("%.2f%%", math.Floor(1e4*share)/100) }
