package cli

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

var plainWord = regexp.MustCompile(`^[\w./:-][\w./:=,+-]*$`)

// shellLine joins words for a POSIX shell.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func (a *app) showMatch(c *tournamentOptions) error {
	command := c.rerunCommand(c.showMatch)
	if c.asJSON {
		return a.printJSON(struct {
			tournament.Match
			Rerun string `json:"rerun"`
		}{c.spec.Match(c.showMatch), command})
	}
	_, err := fmt.Fprintln(a.stdout, command)
	return err
}

// rerunCommand returns the command line that plays a match again, with a recording.
func (c *tournamentOptions) rerunCommand(index int) string {
	words := []string{programName(), "match", "--net", "sim", "--bots", "2"}
	for _, place := range c.spec.Seats(index) {
		words = append(words, "--bot", c.spec.Bots[place].String())
	}
	words = append(words, "--seed", fmt.Sprint(c.spec.Match(index).Seed), "--ticks", fmt.Sprint(c.spec.Ticks))
	if c.spec.TickRate != defaults.TickRate {
		words = append(words, "--tick-rate", fmt.Sprint(c.spec.TickRate))
	}
	words = append(words, c.spec.Link.Flags()...)
	if c.timeLimit != match.DefaultTimeLimit {
		words = append(words, "--bot-timeout", c.timeLimit.String())
	}
	for _, field := range c.settings.fields {
		if field.given {
			words = append(words, "--"+field.flag+"="+field.argument())
		}
	}
	return shellLine(append(words, "--record", fmt.Sprintf("match-%d.twr", index)))
}

// argument is the text that sets the value again.
func (s *setting) argument() string {
	switch s.Type() {
	case "TEXT":
		return s.value.String()
	case "TIME":
		return s.String()
	}
	text, _ := json.Marshal(s.value.Interface()) // it was read from JSON
	return string(text)
}

// workerCommand returns the command line of a worker for this tournament, without the NATS login.
func (c *tournamentOptions) workerCommand() string {
	words := []string{programName(), "worker", "--nats", c.nats.Address()}
	if c.timeLimit != match.DefaultTimeLimit {
		words = append(words, "--bot-timeout", c.timeLimit.String())
	}
	for _, e := range c.spec.Bots {
		if e.External {
			words = append(words, "--bot", e.String())
		}
	}
	return shellLine(words)
}
