package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/exchange"
	"github.com/tickwire/tickwire/match/internal/tournament"
	"github.com/tickwire/tickwire/match/train"
)

const (
	// learnerToken is the variable that holds the learner's token. Bots' programs do not inherit it.
	learnerToken = "TICKWIRE_TOKEN_TRAIN"
	// maxLearnerDial is how long the learner, which is listening already, may take to answer.
	maxLearnerDial = 10 * time.Second
)

// Environment lets Python train bots for the game, through the train command. It also lets --bot
// take a trained policy, as NAME=policy:FILE or NAME=agent:COMMAND.
func Environment(env train.Env) Option {
	return func(a *app) { a.env = &env }
}

type trainOptions struct {
	config   train.Config
	learner  string
	bots     []string
	link     match.Link
	settings *settingFlags
}

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "train", Short: "Step a batch of matches for a learner; the Python package runs this"}
	if a.env == nil {
		// With no flags, the command cannot clash with the settings of a game that does not use it.
		cmd.Hidden, cmd.DisableFlagParsing, cmd.Args = true, true, cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error {
			return errors.New("this game has no environment: pass a train.Env to cli.Main with cli.Environment")
		}
		return cmd
	}
	c := &trainOptions{config: train.Config{Matches: 1, Agents: 1, Repeat: 1, Ticks: 900, TickRate: defaults.TickRate}}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.runTrain(cmd.Context(), c) }
	f := cmd.Flags()
	addressFlag(f, &c.learner, "connect", "the TCP address at which the learner listens")
	countFlag(f, &c.config.Matches, "matches", 1, math.MaxInt32, "how many matches step together")
	countFlag(f, &c.config.Agents, "agents", 1, maxBots, "how many seats of each match the learner plays")
	a.botFlag(f, &c.bots, "each takes one more seat (default none)")
	countFlag(f, &c.config.Repeat, "repeat", 1, math.MaxInt32, "hold each action for so many ticks")
	countFlag(f, &c.config.Ticks, "ticks", 1, math.MaxInt32, "how many ticks a match lasts")
	tickRateFlag(f, &c.config.TickRate)
	jobsFlag(f, &c.config.Jobs)
	simLinkFlags(f, &c.link)
	c.settings = a.settingFlags(cmd)
	sendRateFlag(f, &c.config.SendRate)
	return cmd
}

func (a *app) runTrain(ctx context.Context, c *trainOptions) (err error) {
	config, env := c.config, *a.env
	if c.learner == "" {
		return usagef("--connect is required: the Python package tickwire starts this command, and gives it its address")
	}
	if err := checkSendRate(config.SendRate, config.TickRate); err != nil {
		return err
	}
	if len(c.bots) > 0 {
		config.Bots, err = a.chooseBots(c.bots)
		if err != nil {
			return err
		}
	}
	config.Links, config.Settings, config.Logger = simLinks(c.link, config.Ticks), c.settings.overrides(), a.log
	// The least batch fails only for a fault of the game's Env. Any other refusal is of the flags.
	if _, err := train.NewBatch(a.game, env, train.Config{}); err != nil {
		return err
	}
	batch, err := train.NewBatch(a.game, env, config)
	if err != nil {
		return usageError{err}
	}
	conn, err := (&net.Dialer{Timeout: maxLearnerDial}).DialContext(ctx, "tcp", c.learner)
	if err != nil {
		return fmt.Errorf("connecting to the learner: %w", err)
	}
	defer conn.Close()
	defer tournament.HoldBallast()()
	return exchange.Serve(ctx, conn, batch, exchange.Hello{
		Token: os.Getenv(learnerToken), Game: a.game.Schema.Game(), Env: env.Name, Observations: env.Observations,
		Choices: append([]int{}, env.Choices...), Axes: env.Axes, TickRate: config.TickRate, Matches: config.Matches, Agents: config.Agents,
	})
}
