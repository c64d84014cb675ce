package cli

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/match"
)

const (
	// maxBots is as many as a server admits by default. More is a usage error.
	maxBots = 4096
	// maxBotName leaves room for a player's number in 64 bytes. A longer one is a usage error.
	maxBotName = 59
)

func (a *app) botFlags(f *pflag.FlagSet, count *int, specs *[]string) {
	countFlag(f, count, "bots", 1, maxBots, "how many bots play")
	a.botFlag(f, specs, "repeat it to cycle through several (default all)")
}

// botFlag adds --bot, whose values are for [app.chooseBots], and the time limit of bots.
func (a *app) botFlag(f *pflag.FlagSet, specs *[]string, usage string) {
	forms := ", or NAME=COMMAND for a program"
	if a.env != nil {
		forms += ", or NAME=policy:FILE or NAME=agent:COMMAND for a trained policy"
	}
	f.StringArrayVar(specs, "bot", nil, "the `NAME` of a kind of bot, "+oneOf(a.botNames())+forms+"; "+usage)
	a.command.TimeLimit = match.DefaultTimeLimit
	spanFlag(f, &a.command.TimeLimit, "bot-timeout", time.Millisecond, 24*time.Hour, "a bot forfeits if one answer, or one tick of its Go code, takes longer")
}

func (a *app) botNames() []string {
	names := make([]string, len(a.bots))
	for i, kind := range a.bots {
		names[i] = kind.Name
	}
	return names
}

// chooseBots returns the kinds that the values of --bot stand for, or else all of the game's.
func (a *app) chooseBots(specs []string) ([]match.Bot, error) {
	if len(specs) == 0 && len(a.bots) > 0 {
		return a.bots, nil
	}
	if len(a.bots) == 0 && !slices.ContainsFunc(specs, isCommand) {
		return nil, errors.New("this game has no bots: pass some to cli.Main with cli.Bots, or give --bot NAME=COMMAND")
	}
	var kinds []match.Bot
	specOf := map[string]string{}
	for _, spec := range splitLists(specs) {
		kind, err := a.parseBot(spec)
		if err != nil {
			return nil, err
		}
		if other, taken := specOf[kind.Name]; taken && other != spec {
			return nil, usagef("--bot gives the name %q to two commands: give each its own", kind.Name)
		}
		kinds, specOf[kind.Name] = append(kinds, kind), spec
	}
	return kinds, nil
}

// splitLists takes apart lists of names. A comma in a command is the command's.
func splitLists(specs []string) (single []string) {
	for _, spec := range specs {
		if isCommand(spec) {
			single = append(single, spec)
		} else {
			single = append(single, strings.Split(spec, ",")...)
		}
	}
	return single
}

// isCommand reports whether a value of --bot is NAME=COMMAND. The first character always belongs to
// the name.
func isCommand(spec string) bool { return strings.LastIndexByte(spec, '=') > 0 }

// parseBot turns NAME or NAME=COMMAND into a bot.
func (a *app) parseBot(spec string) (match.Bot, error) {
	if at := slices.Index(a.botNames(), spec); at >= 0 {
		return a.bots[at], nil
	}
	if !isCommand(spec) {
		return match.Bot{}, usagef("--bot takes %s, not %q; for a program, give NAME=COMMAND", oneOf(a.botNames()), spec)
	}
	name, command, err := a.cutCommand(spec)
	if err != nil {
		return match.Bot{}, err
	}
	return a.externalBot(name, command)
}

// cutCommand takes NAME=COMMAND apart, and checks the name.
func (a *app) cutCommand(spec string) (name, command string, _ error) {
	name, command, _ = strings.Cut(spec[1:], "=")
	name = spec[:1] + name
	if len(name) > maxBotName || printable(name) != name {
		return "", "", usagef("--bot takes a NAME of at most %d bytes of printable text, not %q", maxBotName, name)
	}
	if first, _, _ := strings.Cut(name, ","); slices.Contains(a.botNames(), first) {
		return "", "", usagef("--bot %s: %s is one of the game's bots, so give the command a name and a --bot of its own", name, first)
	}
	return name, command, nil
}

func splitCommand(command string) ([]string, error) {
	var parser shellwords.Parser
	argv, err := parser.Parse(command)
	switch {
	case err != nil:
		return nil, errors.New("the command has an unclosed quote, a last backslash, or brackets that need quotes")
	case parser.Position >= 0:
		return nil, errors.New("no shell runs the command, so put ; & | < > in quotes, or use sh -c '…'")
	case len(argv) == 0:
		return nil, errors.New("the command is empty: give one such as 'python3 bot.py'")
	}
	_, err = exec.LookPath(argv[0])
	return argv, err
}
