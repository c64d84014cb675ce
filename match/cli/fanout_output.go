package cli

import (
	"fmt"
	"io"
	"math"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

func (a *app) printFanout(results []fanoutbench.Result, asJSON bool) error {
	fit := fanoutbench.FitCost(results)
	if asJSON {
		for _, r := range results {
			r.Fit = fit
			if err := a.printJSON(r); err != nil {
				return err
			}
		}
		return nil
	}
	first := results[0]
	fmt.Fprintf(a.stdout, "Fan-out over %s: %s, %s calls for %s", first.Net.Title(), first.Pattern, first.Delivery, text.Count(first.Ticks, "tick", "ticks"))
	if first.Link != nil {
		fmt.Fprintf(a.stdout, " (%v)", first.Link)
	}
	if first.Runs > 1 {
		fmt.Fprintf(a.stdout, ", medians of %d runs", first.Runs)
	}
	fmt.Fprint(a.stdout, "\n\n")
	fanoutTable(results).print(a.stdout)
	fmt.Fprint(a.stdout, "\nTimes are CPU per tick.")
	if first.HasBaseline() {
		fmt.Fprintf(a.stdout, " The baseline is %s, sending the same traffic. Ratio is server / %s, run by run.", first.Baseline.Description(), first.Baseline)
	}
	fmt.Fprintln(a.stdout)
	for _, r := range results {
		if r.Runs < first.Runs {
			fmt.Fprintf(a.stdout, "At %d players only %d of the runs had finished.\n", r.Players, r.Runs)
		}
		printFanoutWarnings(a.stdout, r)
	}
	if fit != nil {
		printFanoutFit(a.stdout, *fit)
	}
	return nil
}

func fanoutTable(results []fanoutbench.Result) *table {
	columns := []string{"players", "calls/tick", "executed", "Hz", "bytes/call", "server µs"}
	if results[0].HasBaseline() {
		columns = append(columns, string(results[0].Baseline)+" µs", "ratio")
	}
	t := newTable(append(columns, "clients µs")...)
	micros := func(us float64) string { return text.Grouped(int(math.Round(us))) }
	for _, r := range results {
		cells := []string{
			text.Grouped(r.Players), text.Grouped(r.Players * r.Calls()), flooredPercent(float64(r.Executed) / float64(r.Expected)),
			fmt.Sprintf("%.1f", r.Hz), fmt.Sprintf("%.2f", r.BytesPerDelivery), micros(r.ServerCPU),
		}
		if r.HasBaseline() {
			cells = append(cells, micros(r.PlainCPU), fanoutRatio(r))
		}
		t.add(append(cells, micros(r.ClientCPU))...)
	}
	return t
}

func fanoutRatio(r fanoutbench.Result) string {
	switch {
	case r.Ratio == 0:
		return "-"
	case r.Runs == 1:
		return fmt.Sprintf("%.2f", r.Ratio)
	default:
		return fmt.Sprintf("%.2f (%.2f-%.2f)", r.Ratio, r.RatioRange[0], r.RatioRange[1])
	}
}

// flooredPercent shows 100% only for the whole.
func flooredPercent(share float64) string {
	return fmt.Sprintf("%.2f%%", math.Floor(share*1e4)/100)
}

func printFanoutWarnings(w io.Writer, r fanoutbench.Result) {
	switch r.Bottleneck {
	case "clients":
		fmt.Fprintf(w, "At %d players the clients were the bottleneck: the server waited for them and ran at %.1f Hz.\n", r.Players, r.Hz)
	case "server":
		fmt.Fprintf(w, "At %d players the server was the bottleneck: it ran at %.1f Hz.\n", r.Players, r.Hz)
	}
	if r.Fallbacks > 0 {
		fmt.Fprintf(w, "At %d players some datagrams went over TCP. Fallbacks from UDP: %d.\n", r.Players, r.Fallbacks)
	}
	if r.HasBaseline() && r.PlainReceived < 1 {
		fmt.Fprintf(w, "At %d players the baseline's clients got %s of their bytes.\n", r.Players, flooredPercent(r.PlainReceived))
	}
}

func printFanoutFit(w io.Writer, fit fanoutbench.Fit) {
	if fit.Withheld != "" {
		fmt.Fprintf(w, "\nNo fit is shown: %s.\n", fit.Withheld)
		return
	}
	fmt.Fprintf(w, "\nA tick costs the server about %v.\n", fit)
	fmt.Fprintf(w, "One core of this machine fits about %s mutually visible players at %d Hz", text.Grouped(fit.Capacity), fanoutbench.TickRate)
	if fit.Extrapolated {
		fmt.Fprint(w, " (an extrapolation)")
	}
	fmt.Fprintln(w, ".")
}
