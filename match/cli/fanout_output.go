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
	fmt.Fprintf(a.stdout, "Fan-out over QUIC: %s, %s calls for %s ticks", first.Pattern, first.Delivery, text.Grouped(first.Ticks))
	if first.Runs > 1 {
		fmt.Fprintf(a.stdout, ", medians of %d runs", first.Runs)
	}
	fmt.Fprint(a.stdout, "\n\n")
	fanoutTable(results).print(a.stdout)
	fmt.Fprint(a.stdout, "\nTimes are CPU per tick. Plain is quic-go alone, sending the same traffic. Ratio is server / plain, run by run.\n")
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
	t := newTable("players", "calls/tick", "executed", "Hz", "bytes/call", "server µs", "plain µs", "ratio", "clients µs")
	micros := func(us float64) string { return text.Grouped(int(math.Round(us))) }
	for _, r := range results {
		ratio := "-"
		if r.Ratio > 0 {
			ratio = fmt.Sprintf("%.2f", r.Ratio)
		}
		if r.Ratio > 0 && r.Runs > 1 {
			ratio += fmt.Sprintf(" (%.2f-%.2f)", r.RatioRange[0], r.RatioRange[1])
		}
		t.add(text.Grouped(r.Players), text.Grouped(r.Players*r.Calls()), flooredPercent(float64(r.Executed)/float64(r.Expected)),
			fmt.Sprintf("%.1f", r.Hz), fmt.Sprintf("%.2f", r.BytesPerDelivery), micros(r.ServerCPU), micros(r.PlainCPU), ratio, micros(r.ClientCPU))
	}
	return t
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
	if r.PlainReceived < 1 {
		fmt.Fprintf(w, "At %d players the plain clients got %s of their bytes.\n", r.Players, flooredPercent(r.PlainReceived))
	}
}

func printFanoutFit(w io.Writer, fit fanoutbench.Fit) {
	fmt.Fprintf(w, "\nA tick costs the server about %.3g·N + %.3g·N² µs.\n", fit.A, fit.B)
	fmt.Fprintf(w, "One core of this machine fits about %s mutually visible players at %d Hz", text.Grouped(fit.Capacity), fanoutbench.TickRate)
	if fit.Extrapolated {
		fmt.Fprint(w, " (an extrapolation)")
	}
	fmt.Fprintln(w, ".")
}
