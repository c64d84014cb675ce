package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match/internal/queue"
	"github.com/tickwire/tickwire/match/internal/rating"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

type tournamentOptions struct {
	spec     tournament.Spec
	bots     []string
	settings *settingFlags
	matches  int
	jobs     int
	// timeLimit is --bot-timeout.
	timeLimit time.Duration
	// test has an Elo1 above its Elo0 if it was asked for.
	test      rating.Test
	showMatch int

	out, csv, report string
	asJSON           bool

	nats  queue.Server
	lease time.Duration
}

func (a *app) tournamentCommand() *cobra.Command {
	c := &tournamentOptions{}
	cmd := &cobra.Command{
		Use:   "tournament",
		Short: "Play many one-on-one matches, and rate the bots",
		RunE: func(cmd *cobra.Command, _ []string) error {
			referee, err := a.prepareTournament(c, cmd.Flags())
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("show-match") {
				return a.showMatch(c)
			}
			return a.runTournament(cmd.Context(), c, referee)
		},
	}
	a.tournamentFlags(cmd.Flags(), c)
	c.settings = a.settingFlags(cmd)
	return cmd
}

func (a *app) runTournament(ctx context.Context, c *tournamentOptions, referee tournament.Referee) (err error) {
	var test *rating.Test
	if c.sequential() {
		test = &c.test
	}
	ledger := tournament.NewLedger(c.spec, c.matches, test)
	id, store := tournament.NewID(), func(tournament.Result) error { return nil }
	if c.out != "" {
		var folder *tournament.Folder
		folder, err = a.openFolder(c, ledger)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, folder.Close()) }()
		id, store = folder.ID, folder.Append
	}
	if err := c.checkOutputs(); err != nil {
		return err
	}
	if ledger.Done() {
		return a.reportTournament(c, ledger)
	}
	pool, closePool, err := a.startPool(ctx, c, referee, id)
	if err != nil {
		return err
	}
	bar := a.newProgress("tournament", c.matches, c.asJSON)
	bar.unit = "match"
	err = tournament.Run(ctx, ledger, pool, func(r tournament.Result) error {
		bar.set(ledger.Known() + 1)
		return store(r)
	})
	closePool()
	bar.finish()
	return errors.Join(err, a.reportTournament(c, ledger))
}

func (a *app) openFolder(c *tournamentOptions, ledger *tournament.Ledger) (*tournament.Folder, error) {
	folder, err := tournament.Open(c.out, c.spec, ledger.AddStored)
	if errors.Is(err, tournament.ErrOtherTournament) {
		return nil, usagef("--out %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	if folder.Torn {
		a.note("tournament: dropped the unfinished last line of %s", tournament.ResultsFile)
	}
	if ledger.Known() > 0 && !c.asJSON {
		a.note("tournament: resuming with %s of %s from %s", text.Grouped(ledger.Known()), text.Count(c.matches, "match", "matches"), c.out)
	}
	return folder, nil
}

func (a *app) startPool(ctx context.Context, c *tournamentOptions, referee tournament.Referee, id string) (_ tournament.Pool, stop func(), _ error) {
	if c.nats.URL == "" {
		pool := tournament.NewLocal(ctx, referee, c.spec, c.jobs)
		return pool, pool.Close, nil
	}
	conn, err := a.connectNATS(ctx, c.nats)
	if err != nil {
		return nil, nil, err
	}
	pool, err := conn.NewPool(ctx, queue.PoolConfig{ID: id, Spec: c.spec, Lease: c.lease, Waiting: func(queued, taken int) {
		a.note("tournament: waiting for workers, with %s queued and %s taken; start one with: %s", text.Count(queued, "match", "matches"), text.Grouped(taken), c.workerCommand())
	}})
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	return pool, func() { pool.Close(); conn.Close() }, nil
}

// note tells the user how a long run is going.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, printable(fmt.Sprintf(format, args...)))
}
