package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// maxFanoutRuns is far more than a median needs. More is a usage error.
const maxFanoutRuns = 100

type fanoutOptions struct {
	fanoutbench.Config
	sweep        playerCounts
	plot, report string
	json         bool
}

func (a *app) fanoutCommand() *cobra.Command {
	o := fanoutOptions{sweep: playerCounts{16, 64, 256}}
	o.Pattern, o.Delivery, o.Ticks, o.Runs = fanoutbench.Distinct, fanoutbench.Unreliable, 150, 1
	o.Net, o.Baseline = fanoutbench.QUIC, fanoutbench.Plain
	cmd := &cobra.Command{
		Use:   "fanout",
		Short: "Measure what it costs when every player sees every other's calls",
		Long: `Measure what it costs the server when every player sees every other's calls, over real sockets
at 30 Hz. The clients are in a child process, and check each call's 16 bytes of arguments.
After each run a baseline sends the same traffic with no engine. The link flags show what share
of the calls arrive over a bad link, and leave the baseline out.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.checkLink(cmd.Flags().Changed("baseline")); err != nil {
				return err
			}
			return a.runFanout(cmd.Context(), o)
		},
	}
	f := cmd.Flags()
	wants := fmt.Sprintf("whole numbers from 1 to %d with commas between them", fanoutbench.MaxPlayers)
	f.Var(checked[playerCounts]{&o.sweep, "N,N,...", wants, parsePlayerCounts}, "players", "the player counts to measure")
	choiceFlag(f, &o.Pattern, "pattern", "a call on each player with its own arguments, or equal ones, or one call in all, or mixed methods",
		fanoutbench.Distinct, fanoutbench.Same, fanoutbench.Scene, fanoutbench.Mixed)
	choiceFlag(f, &o.Delivery, "delivery", "how the calls travel", fanoutbench.Unreliable, fanoutbench.Reliable)
	choiceFlag(f, &o.Net, "net", "QUIC, WebSocket alone, or WebSocket with its UDP lane", fanoutbench.QUIC, fanoutbench.WebSocket, fanoutbench.UDPLane)
	choiceFlag(f, &o.Baseline, "baseline", "quic-go alone, or on the batching socket, or only AES-GCM and UDP",
		fanoutbench.Plain, fanoutbench.Batched, fanoutbench.Limit, fanoutbench.NoBaseline)
	countFlag(f, &o.Ticks, "ticks", 1, fanoutbench.MaxTicks, "ticks to measure in each run, 30 to a second, after a warm-up")
	countFlag(f, &o.Runs, "runs", 1, maxFanoutRuns, "runs of the engine and the baseline, in turn, to take medians of")
	linkFlags(f, &o.Link)
	f.Uint64Var(&o.Seed, "seed", 1, "seed the link's random choices with this `N`")
	f.StringVar(&o.plot, "plot", "", "draw cost against players in an SVG `FILE`")
	reportFlag(f, &o.report)
	f.StringVar(&o.Profile, "cpuprofile", "", "write CPU profiles of both processes to files that start with `PREFIX`")
	jsonFlag(f, &o.json)

	cmd.AddCommand(&cobra.Command{
		Use: "clients", Hidden: true, Args: noArguments,
		RunE: func(*cobra.Command, []string) error { return fanoutbench.RunClients(os.Stdin, a.stdout) },
	})
	return cmd
}

// checkLink refuses the flags that a bad link would leave without effect.
func (o fanoutOptions) checkLink(baselineGiven bool) error {
	switch {
	case o.Impaired() && o.Net == fanoutbench.WebSocket:
		return usagef("--net takes quic or ws+udp with the link flags, which act on UDP only")
	case o.Impaired() && baselineGiven && o.Baseline != fanoutbench.NoBaseline:
		return usagef("--baseline takes only none with the link flags: the baselines need a perfect link")
	}
	return nil
}

type playerCounts []int

func (p playerCounts) String() string {
	return strings.Join(strings.Fields(strings.Trim(fmt.Sprint([]int(p)), "[]")), ",")
}

func parsePlayerCounts(text string) (playerCounts, bool) {
	var counts playerCounts
	for field := range strings.SplitSeq(text, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 1 || n > fanoutbench.MaxPlayers {
			return nil, false
		}
		if !slices.Contains(counts, n) {
			counts = append(counts, n)
		}
	}
	return counts, true
}

func (a *app) runFanout(ctx context.Context, o fanoutOptions) error {
	if err := probeFile(o.plot); err != nil {
		return usagef("--plot takes a file that can be written: %w", err)
	}
	if err := checkReport(o.report, ""); err != nil {
		return err
	}
	if o.plot != "" && samePath(o.plot, o.report) {
		return usagef("--plot and --report take two files, not %s for both", o.plot)
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find this program, to start the clients: %w", err)
	}
	o.Clients = []string{self, "fanout", "clients"}

	results, err := a.sweepFanout(ctx, o)
	if ctx.Err() != nil {
		fmt.Fprintf(a.stderr, "fanout: stopped with results for %d of %d player counts\n", len(results), len(o.sweep))
		err = nil
	}
	if len(results) == 0 {
		return err
	}
	err = errors.Join(err, writeFanoutReport(o.report, results))
	if o.plot != "" {
		err = errors.Join(err, writeWhole(o.plot, fanoutbench.Plot(results)))
	}
	return errors.Join(err, a.printFanout(results, o.json))
}

// sweepFanout runs the sweep with a progress bar.
func (a *app) sweepFanout(ctx context.Context, o fanoutOptions) ([]fanoutbench.Result, error) {
	bar, done := a.newProgress("fanout", len(o.sweep)*o.Steps(), o.json), 0
	defer bar.finish()
	o.OnTick = func() {
		// Drawing is charged to the server, so it happens once a second.
		done++
		if done%fanoutbench.TickRate == 0 {
			bar.set(done)
		}
	}
	return fanoutbench.Sweep(ctx, o.Config, o.sweep)
}
