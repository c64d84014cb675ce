package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match"
)

type forfeit struct {
	Bot    string          `json:"bot"`
	Kind   string          `json:"kind"`
	Tick   components.Tick `json:"tick"`
	Cause  string          `json:"cause"`
	Stderr string          `json:"stderr"`
}

type forfeitList []forfeit

func newForfeitList(players []match.Player) forfeitList {
	list := forfeitList{}
	for _, p := range players {
		if f := p.Forfeit(); f != nil {
			list = append(list, forfeit{Bot: p.Name, Kind: p.Kind, Tick: f.Tick, Cause: f.Cause, Stderr: f.Stderr})
		}
	}
	return list
}

// print tells each kind's first forfeit in full, and names the players that repeat it.
func (list forfeitList) print(w io.Writer) {
	firstBot := map[forfeit]string{}
	for _, f := range list {
		key := forfeit{Kind: f.Kind, Cause: f.Cause, Stderr: f.Stderr}
		if first, ok := firstBot[key]; ok {
			fmt.Fprintf(w, "%s forfeited at tick %d, as %s did\n", printable(f.Bot), f.Tick, printable(first))
			continue
		}
		firstBot[key] = f.Bot
		fmt.Fprintf(w, "\n%s forfeited at tick %d: %s\n", printable(f.Bot), f.Tick, printable(f.Cause))
		for line := range strings.Lines(f.Stderr) {
			fmt.Fprintf(w, "  | %s\n", printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
		}
	}
}
