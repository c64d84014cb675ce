package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match"
)

type matchOptions struct {
	config   match.Config
	kinds    []string
	link     match.Link
	settings *settingFlags
	files    matchFiles
	asJSON   bool
}

func (a *app) matchCommand() *cobra.Command {
	c := &matchOptions{config: match.Config{Players: 16, Ticks: 300, Jobs: 1, Net: match.QUIC, TickRate: defaults.TickRate}}
	cmd := &cobra.Command{
		Use:   "match",
		Short: "Play a match between bots, and check that every replica converges",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runMatch(cmd.Context(), c) },
	}
	f := cmd.Flags()
	a.botFlags(f, &c.config.Players, &c.kinds)
	countFlag(f, &c.config.Ticks, "ticks", 1, math.MaxInt32, "how many ticks to play")
	tickRateFlag(f, &c.config.TickRate)
	seedFlag(f, &c.config.Seed)
	choiceFlag(f, &c.config.Net, "net", "a real network on loopback in real time, or a simulation at full speed",
		match.QUIC, match.WebSocket, match.WebSocketUDP, match.Sim)
	simLinkFlags(f, &c.link)
	countFlag(f, &c.config.Jobs, "jobs", 1, maxBotJobs, "step the bots on so many cores, with the same result (sim only)")
	c.files.flags(f)
	jsonFlag(f, &c.asJSON)
	c.settings = a.settingFlags(cmd)
	sendRateFlag(f, &c.config.SendRate)
	recordInputsFlag(f, &c.config.RecordInputs)
	return cmd
}

// With manyBots nearly all the heap is their replicas, which last, so Go's usual room of as much again
// for garbage is wasted. A quarter costs a twentieth more CPU.
const manyBots, manyBotsGCPercent = 200, 25

// maxBotJobs is above any machine's cores. Each job is a goroutine in every tick.
const maxBotJobs = 1024

func (a *app) runMatch(ctx context.Context, c *matchOptions) (err error) {
	config := c.config
	if err := checkSendRate(config.SendRate, config.TickRate); err != nil {
		return err
	}
	if err := checkRecordInputs(config.RecordInputs, "--record FILE", c.files.record); err != nil {
		return err
	}
	config.TimeLimit = a.command.TimeLimit
	config.Bots, err = a.chooseBots(c.kinds)
	if err != nil {
		return err
	}
	config.Links, err = c.links()
	if err != nil {
		return err
	}
	config.Record, err = c.files.open(a.game.Schema)
	if err != nil {
		return err
	}
	defer c.files.discard()
	bar := a.newProgress("match", config.Ticks, c.asJSON)
	config.Settings, config.Logger = c.settings.overrides(), a.log
	config.Progress = func(ticks int) {
		c.files.start()
		bar.set(ticks)
	}
	if config.Net == match.Sim && config.Players >= manyBots && os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(manyBotsGCPercent))
	}
	result, err := match.Run(ctx, a.game, config)
	bar.finish()
	if err != nil {
		return errors.Join(err, c.files.salvage())
	}
	filesErr := c.files.finish(result.RecordErr)
	report := newMatchReport(a.game.Schema.Game(), config, result)
	if c.asJSON {
		err = a.printJSON(report)
	} else {
		report.print(a.stdout)
	}
	return errors.Join(err, divergence(result), filesErr)
}

func (c *matchOptions) links() ([]match.Link, error) {
	switch {
	case c.config.Net == match.Sim:
	case c.link.Outage != 0:
		return nil, usagef("--outage works only with --net sim")
	case c.link.Drift != 0:
		return nil, usagef("--drift works only with --net sim")
	case c.config.Jobs > 1:
		return nil, usagef("--jobs works only with --net sim")
	}
	if c.config.Net == match.WebSocket {
		if err := refuseLinkFlags(c.link.Conditions, "--net ws", "use --net ws+udp"); err != nil {
			return nil, err
		}
	}
	return simLinks(c.link, c.config.Ticks), nil
}

// divergence returns an error if a match did not converge. A match that was stopped before it began
// has nothing to compare.
func divergence(r match.Result) error {
	diverged := slices.DeleteFunc(slices.Clone(r.Players), func(p match.Player) bool { return p.Converged || p.Forfeit() != nil })
	if len(newForfeitList(r.Players)) == len(r.Players) {
		return fmt.Errorf("every bot forfeited; %s: %s", r.Players[0].Name, r.Players[0].Forfeit().Cause)
	}
	if len(diverged) == 0 || r.Interrupted && r.Ticks == 0 {
		return nil
	}
	// A bot that panicked is the one to name, so that its stack is shown.
	first := diverged[max(0, slices.IndexFunc(diverged, func(p match.Player) bool { return isPanic(p.Err) }))]
	return notConverged(len(diverged), len(r.Players), first.Name, first.Err)
}

func notConverged(diverged, of int, first string, cause error) error {
	if cause == nil {
		return fmt.Errorf("%d of %d bots did not converge: the replica of %s differs from the server's view for it", diverged, of, first)
	}
	return fmt.Errorf("%d of %d bots did not converge: %s dropped out: %w", diverged, of, first, cause)
}
