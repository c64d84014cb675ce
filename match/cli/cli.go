// Package cli gives any game a command line: matches between bots, a dedicated server, and more.
//
//	func main() { cli.Main(game, cli.Bots(hunter, camper)) }
//
// Results go to standard output, progress and logs to standard error. The exit status is 0 for
// success, 1 for a failed run and 2 for a usage error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/web"
)

// app is what every command has at hand.
type app struct {
	game tickwire.Game
	bots []match.Bot
	// command configures the bots that --bot gives as NAME=COMMAND.
	command match.CommandConfig
	// env is nil for a game that cannot be trained for.
	env *train.Env
	// policies has the files that --bot has named so far, by the flag's value.
	policies map[string]policyBot
	// controls are those of the live page.
	controls []web.Control
	// configureRooms is the game's say in the host command.
	configureRooms []func(*rooms.Config)
	// ownsSignals is set if the command line is the whole program.
	ownsSignals bool
	// setupErr is a mistake in the game's own set-up. It fails every command, so that the game's author
	// meets it first.
	setupErr error
	// onTokenSecret, if set, is shown the token secret when it is read. Its file may be a pipe, so it is read only once.
	onTokenSecret func(secret []byte)

	stdout   *resultWriter
	stderr   *logQueue
	logLevel slog.LevelVar
	log      *slog.Logger
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.matchCommand(),
		a.serveCommand(),
		a.hostCommand(),
		a.botsCommand(),
		a.replayCommand(),
		a.tournamentCommand(),
		a.workerCommand(),
		a.trainCommand(),
		a.tokenCommand(),
		a.schemaCommand(),
		a.levelCommand(),
		a.fanoutCommand(),
		a.completionCommand(),
	}
}

// Option adds to a game's command line.
type Option func(*app)

// Bots names the kinds of bot that can play the game.
func Bots(kinds ...match.Bot) Option {
	return func(a *app) { a.bots = append(a.bots, kinds...) }
}

// Main runs the command that the process's arguments name, and exits. Ctrl-C or SIGTERM ends the
// command in good order, with its results so far; a second one ends the process at once. The host
// command drains at the first, and so takes one more.
func Main(game tickwire.Game, options ...Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	// A write to an output whose reader has gone then fails, instead of killing the process in
	// mid-match. signal.Ignore would be inherited by the bots' programs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(Run(ctx, game, os.Args[1:], os.Stdout, os.Stderr, append(options, func(a *app) { a.ownsSignals = true })...))
}

// Run is [Main] for tests and for programs with a main of their own. It takes the arguments after
// the program's name and returns the exit status. The end of ctx stands for Ctrl-C.
//
// Another goroutine writes to stderr. If such a write is stuck for three seconds, Run returns without it.
func Run(ctx context.Context, game tickwire.Game, args []string, stdout, stderr io.Writer, options ...Option) int {
	logs := newLogQueue(stderr)
	a := &app{game: game, stdout: &resultWriter{out: stdout, logs: logs}, stderr: logs, policies: map[string]policyBot{}}
	a.logLevel.Set(slog.LevelWarn)
	a.log = slog.New(slog.NewTextHandler(logs, &slog.HandlerOptions{Level: &a.logLevel}))
	for _, option := range options {
		option(a)
	}
	var failure string
	defer func() { logs.close(failure) }() // also after a panic, which the last lines may explain

	err := a.execute(ctx, args)
	if lost := a.stdout.err; lost != nil && !errors.Is(err, lost) {
		err = errors.Join(err, fmt.Errorf("writing the result: %w", lost))
	}
	failure = describeFailure(err)
	return exitStatus(err)
}

func (a *app) execute(ctx context.Context, args []string) error {
	if a.game.Schema == nil {
		return errors.New("the game has no Schema: make one with schema.New")
	}
	root := a.rootCommand()
	if a.setupErr != nil {
		return a.setupErr
	}
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	return root.ExecuteContext(ctx)
}

func (a *app) rootCommand() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use:           programName(),
		Short:         "Play, serve and measure a Tickwire game",
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          knownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if version {
				return a.printVersion()
			}
			return cmd.Help()
		},
	}
	root.Flags().BoolVar(&version, "version", false, "print the versions of the program, the game and the protocol")
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	levelFlag(root.PersistentFlags(), &a.logLevel)
	for _, cmd := range a.commands() {
		if cmd.Args == nil {
			cmd.Args, cmd.ValidArgsFunction = noArguments, cobra.NoFileCompletions
		}
		cmd.Flags().SortFlags = false
		a.completeFlags(cmd)
		root.AddCommand(cmd)
	}
	a.completeFlags(root)
	a.addExamples(root)
	return root
}

func programName() string { return filepath.Base(os.Args[0]) }
