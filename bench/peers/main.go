//go:build linux

// Command peers measures the server's CPU for N² calls in Tickwire, its baselines, ENet, Colyseus
// and Godot, in turn, and prints the medians. It installs what it needs.
// See README.md in this directory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// clientsArgument starts this program again as Tickwire's clients.
const clientsArgument = "tickwire-clients"

type options struct {
	players, ticks, runs int
	drivers              []driver
}

func (o options) workload(p fanoutbench.Pattern) fanoutbench.Workload {
	return fanoutbench.Workload{Players: o.players, Pattern: p, Delivery: fanoutbench.Unreliable}
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == clientsArgument {
		exitIf(fanoutbench.RunClients(os.Stdin, os.Stdout), 1)
		return
	}
	o, err := parseFlags()
	exitIf(err, 2)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)

	t := &table{options: o}
	err = compare(ctx, o, t)
	t.print(os.Stdout)
	if ctx.Err() == nil {
		exitIf(err, 1)
	}
}

func exitIf(err error, status int) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(status)
	}
}

func parseFlags() (o options, _ error) {
	const names = "enet, colyseus and godot"
	flag.IntVar(&o.players, "players", 256, "players who all see each other")
	flag.IntVar(&o.ticks, "ticks", 5*fanoutbench.TickRate, "ticks to measure in each run, 30 to a second, after a warm-up")
	flag.IntVar(&o.runs, "runs", 5, "runs of each, in turn, to take medians of")
	only := flag.String("only", "enet,colyseus,godot", "the peers to run beside Tickwire, with commas between them, or none")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("only flags are accepted, not %q", flag.Arg(0))
	case o.players < 1 || o.players > fanoutbench.MaxPlayers:
		return o, fmt.Errorf("--players takes a number from 1 to %d", fanoutbench.MaxPlayers)
	case o.ticks < 1 || o.ticks > fanoutbench.MaxTicks:
		return o, fmt.Errorf("--ticks takes a number from 1 to %d", fanoutbench.MaxTicks)
	case o.runs < 1:
		return o, errors.New("--runs takes a number from 1")
	}
	if *only == "none" {
		return o, nil
	}
	all := drivers()
	for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(*only, ","))) {
		i := slices.IndexFunc(all, func(d driver) bool { return strings.EqualFold(d.name, name) })
		if i < 0 {
			return o, fmt.Errorf("--only takes any of %s, or none, not %q", names, name)
		}
		o.drivers = append(o.drivers, all[i])
	}
	return o, nil
}

// compare fills the table as it goes, so that an interrupt keeps what was measured.
func compare(ctx context.Context, o options, t *table) error {
	programs, err := installAll(ctx, o.drivers)
	if err != nil {
		return err
	}
	for run := 1; run <= o.runs; run++ {
		for _, own := range ownRuns() {
			fmt.Fprintf(os.Stderr, "run %d of %d: %s\n", run, o.runs, own.name())
			if err := own.measure(ctx, t); err != nil {
				return fmt.Errorf("measuring %s: %w", own.name(), err)
			}
		}
		for i, d := range o.drivers {
			for _, m := range d.modes {
				name := fmt.Sprintf("%s %s, %s", d.name, programs[i].version, m)
				if t.isFarTooSlow(name) {
					continue
				}
				fmt.Fprintf(os.Stderr, "run %d of %d: %s\n", run, o.runs, name)
				r, err := programs[i].measure(ctx, o.workload(fanoutbench.Distinct), o.ticks, m)
				switch {
				case errors.Is(err, fanoutbench.ErrStalled):
					t.add(name, figures{})
				case err != nil:
					return fmt.Errorf("measuring %s: %w", name, err)
				default:
					t.add(name, figuresOf(r))
				}
			}
		}
	}
	return nil
}
