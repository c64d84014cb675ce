//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// figures is one run: microseconds a tick, ticks a second, and the share of calls that ran.
type figures struct{ cpu, hz, executed float64 }

func figuresOf(r fanoutbench.Result) figures {
	return figures{cpu: r.ServerCPU, hz: r.Hz, executed: float64(r.Executed) / float64(r.Expected)}
}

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

// table has Tickwire in its first row.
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

// print writes Markdown that also reads well as it is.
func (t *table) print(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	const format = "| %-44s | %4s | %9s | %17s | %8s | %5s | %8s | %10s |\n"
	fmt.Fprintf(w, "Server CPU for %d players, each of whom gets every player's call, over %d ticks. Medians.\n\n", t.players, t.ticks)
	fmt.Fprintf(w, format, "Server", "runs", "ms a tick", "range", "executed", "Hz", "ns/call", "× Tickwire")
	fmt.Fprintf(w, format, ":--", "--:", "--:", "--:", "--:", "--:", "--:", "--:")
	perCall := func(f figures) float64 { return 1000 * f.cpu / f.executed / float64(t.players*t.players) }
	ours := fanoutbench.Median(t.rows[0].values(perCall))
	for _, r := range t.rows {
		ms := r.values(func(f figures) float64 { return f.cpu / 1000 })
		executed := fanoutbench.Median(r.values(func(f figures) float64 { return f.executed }))
		hz := fanoutbench.Median(r.values(func(f figures) float64 { return f.hz }))
		ns := fanoutbench.Median(r.values(perCall))
		fmt.Fprintf(w, format, r.name, fmt.Sprint(len(r.runs)), fmt.Sprintf("%.2f", fanoutbench.Median(ms)),
			fmt.Sprintf("%.2f–%.2f", slices.Min(ms), slices.Max(ms)), fmt.Sprintf("%.2f%%", math.Floor(1e4*executed)/100),
			fmt.Sprintf("%.1f", hz), fmt.Sprintf("%.0f", ns), fmt.Sprintf("%.2f", ns/ours))
	}
	fmt.Fprint(w, "\nThe last two columns are per call executed. Only Tickwire and quic-go encrypt.\n")
}
