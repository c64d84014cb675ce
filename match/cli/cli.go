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
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/live"
)

// app is what every command has at hand.
type app struct {
	game tickwire.Game
	bots []match.Bot
	// command configures the bots that --bot gives as NAME=COMMAND.
	command match.CommandConfig
	// controls are those of the live page.
	controls []live.Control
	// setupErr is a mistake in the game's own set-up. It fails every command, so that the game's author
	// meets it first.
	setupErr error
	// onTokenSecret, if set, is shown the token secret when it is read. Its file may be a pipe, so it is read only once.
	onTokenSecret func(secret []byte)

	stdout, stderr io.Writer
	logLevel       slog.LevelVar
	log            *slog.Logger
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.matchCommand(),
		a.serveCommand(),
		a.botsCommand(),
		a.replayCommand(),
		a.tournamentCommand(),
		a.workerCommand(),
		a.tokenCommand(),
		a.schemaCommand(),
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
// command in good order, with its results so far; a second one ends the process at once.
func Main(game tickwire.Game, options ...Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, game, os.Args[1:], os.Stdout, os.Stderr, options...))
}

// Run is [Main] for tests and for programs with a main of their own. It takes the arguments after
// the program's name and returns the exit status. The end of ctx stands for Ctrl-C.
func Run(ctx context.Context, game tickwire.Game, args []string, stdout, stderr io.Writer, options ...Option) int {
	if _, isFile := stderr.(*os.File); !isFile {
		stderr = &sharedWriter{w: stderr}
	}
	a := &app{game: game, stdout: stdout, stderr: stderr}
	a.logLevel.Set(slog.LevelWarn)
	a.log = slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: &a.logLevel}))
	for _, option := range options {
		option(a)
	}
	if game.Schema == nil {
		return a.exitStatus(programName(), errors.New("the game has no Schema: make one with schema.New"))
	}
	root := a.rootCommand()
	if a.setupErr != nil {
		return a.exitStatus(programName(), a.setupErr)
	}
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	return a.exitStatus(programName(), root.ExecuteContext(ctx))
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
