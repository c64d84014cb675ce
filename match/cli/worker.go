package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match/internal/queue"
)

type workerOptions struct {
	nats   queue.Server
	bots   []string
	jobs   int
	asJSON bool
}

func (a *app) workerCommand() *cobra.Command {
	c := &workerOptions{}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Play matches for this game's tournaments on a NATS server, until stopped",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runWorker(cmd.Context(), c) },
	}
	f := cmd.Flags()
	natsFlags(f, &c.nats, "take matches from this NATS server")
	a.botFlag(f, &c.bots, "the worker runs the game's own bots, and no program but these")
	jobsFlag(f, &c.jobs)
	jsonFlag(f, &c.asJSON)
	return cmd
}

func (a *app) runWorker(ctx context.Context, c *workerOptions) error {
	if c.nats.URL == "" {
		return usagef("--nats is required: give %s", natsURL)
	}
	referee, err := a.newReferee(c.bots)
	if err != nil {
		return err
	}
	conn, err := a.connectNATS(ctx, c.nats)
	if err != nil {
		return err
	}
	defer conn.Close()
	a.note("worker: ready for tournaments of %s on %s", a.game.Schema.Game(), c.nats.Address())
	worker := queue.Worker{Referee: referee, Jobs: c.jobs, Found: func(id string, declined error) {
		if declined != nil {
			a.note("worker: declining tournament %s: %v", id, declined)
		} else {
			a.note("worker: playing for tournament %s", id)
		}
	}}
	played, err := worker.Run(ctx, conn)
	if c.asJSON {
		return errors.Join(err, a.printJSON(map[string]int{"matches": played}))
	}
	fmt.Fprintf(a.stdout, "played %s\n", text.Count(played, "match", "matches"))
	return err
}

const natsURL = "a URL such as nats://127.0.0.1:4222"

func natsFlags(f *pflag.FlagSet, s *queue.Server, usage string) {
	// The URL is checked later, since the error of a flag quotes its value.
	f.Var(checked[string]{&s.URL, "URL", natsURL, func(s string) (string, bool) { return s, s != "" }}, "nats", usage)
	pathFlag(f, &s.CredsFile, "nats-creds", "log in to NATS with this creds file (or set $NATS_USER and $NATS_PASSWORD, or $NATS_TOKEN)")
	pathFlag(f, &s.CAFile, "nats-ca", "trust a NATS server signed by the authorities in this PEM file")
}

func (a *app) connectNATS(ctx context.Context, s queue.Server) (*queue.Conn, error) {
	if !queue.ValidURL(s.URL) {
		return nil, usagef("--nats takes %s, with any login percent-encoded, or several with commas", natsURL)
	}
	for _, file := range [][2]string{{"nats-creds", s.CredsFile}, {"nats-ca", s.CAFile}} {
		if file[1] == "" {
			continue
		}
		if _, err := readText(file[0], file[1]); err != nil {
			return nil, err
		}
	}
	s.User, s.Password, s.Token = os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD"), os.Getenv("NATS_TOKEN")
	return queue.Connect(ctx, s, a.log)
}
