package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"strings"

	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/train"
)

// What follows NAME= in --bot starts with one of these for a trained policy.
const policyPrefix, agentPrefix = "policy:", "agent:"

// policyBot is a bot that was read from a file, with the file's SHA-256.
type policyBot struct {
	match.Bot
	hash string
}

// externalBot makes the bot of NAME=COMMAND, NAME=policy:FILE or NAME=agent:COMMAND.
func (a *app) externalBot(name, command string) (match.Bot, error) {
	if strings.HasPrefix(command, policyPrefix) {
		policy, err := a.loadPolicy(name, command)
		return policy.Bot, err
	}
	command, isAgent := strings.CutPrefix(command, agentPrefix)
	if isAgent && a.env == nil {
		return match.Bot{}, noEnvironment(name)
	}
	argv, err := splitCommand(command)
	switch {
	case err != nil && a.env != nil && len(argv) == 1 && strings.HasSuffix(argv[0], ".json"):
		return match.Bot{}, usagef("--bot %s: %s is not a program: a policy is given as %s=policy:FILE", name, argv[0], name)
	case err != nil:
		return match.Bot{}, usagef("--bot %s: %w", name, err)
	case isAgent:
		return train.Command(name, a.game, *a.env, argv, a.command), nil
	}
	return match.Command(name, argv, a.command), nil
}

// loadPolicy reads a bot's file once, so that its hash is that of what plays, even while a learner
// saves over the file. It returns the zero value for a command that is not a policy.
func (a *app) loadPolicy(name, command string) (policyBot, error) {
	path, isPolicy := strings.CutPrefix(command, policyPrefix)
	spec := name + "=" + command
	if policy, loaded := a.policies[spec]; loaded || !isPolicy {
		return policy, nil
	}
	if a.env == nil {
		return policyBot{}, noEnvironment(name)
	}
	file, err := os.Open(path)
	if err != nil {
		return policyBot{}, usagef("--bot %s: %w", name, err)
	}
	defer file.Close()
	hash := sha256.New()
	bot, err := train.Policy(name, a.game, *a.env, io.TeeReader(file, hash))
	if err != nil {
		return policyBot{}, usagef("--bot %s: %s: %w", name, path, err)
	}
	a.policies[spec] = policyBot{bot, hex.EncodeToString(hash.Sum(nil))}
	return a.policies[spec], nil
}

func noEnvironment(bot string) error {
	return usagef("--bot %s: this game has no environment for a policy to play in: pass one to cli.Main with cli.Environment", bot)
}
