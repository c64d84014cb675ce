// Package tournament plays many one-on-one matches and ranks the bots.
//
// A [Spec] fixes every match by its index. A [Pool] plays them in any order, a [Folder] keeps the
// results, and a [Ledger] counts them in the order of their indexes, so that nothing it reports
// depends on who played them or when.
package tournament

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Format is the newest version of a folder's files, of the queue's messages and of the schedule.
const Format = 2

// MaxBots keeps the fit of the ratings, which is cubic in the bots, short. More are refused.
const MaxBots = 256

// Spec is a tournament's identity: all that decides how each of its matches goes. The number of
// matches is no part of it, so a tournament can be extended.
type Spec struct {
	Game string `json:"game"`
	// Schema is the hash of the game's manifest.
	Schema string  `json:"schema"`
	Bots   []Entry `json:"bots"`
	// Gauntlet pairs the first bot with each other one. Otherwise all meet all.
	Gauntlet bool            `json:"gauntlet"`
	Seed     uint64          `json:"seed"`
	Ticks    int             `json:"ticks"`
	TickRate int             `json:"tick_rate"`
	Settings json.RawMessage `json:"settings,omitempty"`
	// Link is every bot's.
	Link Link `json:"link,omitzero"`
}

// Format returns the oldest version that holds the spec. Builds of version 1 would pass over a link
// or a policy's hash, so they must refuse such a spec, and may go on with any other.
func (s Spec) Format() int {
	if s.Link != (Link{}) || slices.ContainsFunc(s.Bots, func(e Entry) bool { return e.Policy != "" }) {
		return 2
	}
	return 1
}

// Link is netsys.Conditions as it is stored.
type Link struct {
	Latency   time.Duration `json:"latency_ns,omitempty"`
	Jitter    time.Duration `json:"jitter_ns,omitempty"`
	Loss      float64       `json:"loss,omitempty"`
	Burst     float64       `json:"burst,omitempty"`
	Duplicate float64       `json:"duplicate,omitempty"`
	Bandwidth int           `json:"bandwidth,omitempty"`
}

// Flags returns the words of a command line that make the link.
func (l Link) Flags() (words []string) {
	for _, flag := range [][2]string{
		{"--latency", l.Latency.String()}, {"--jitter", l.Jitter.String()}, {"--loss", fmt.Sprint(l.Loss)},
		{"--burst", fmt.Sprint(l.Burst)}, {"--duplicate", fmt.Sprint(l.Duplicate)}, {"--bandwidth", fmt.Sprint(l.Bandwidth)},
	} {
		if flag[1] != "0" && flag[1] != "0s" {
			words = append(words, flag[:]...)
		}
	}
	return words
}

// Entry is a bot in a tournament.
type Entry struct {
	Name string `json:"name"`
	// External is set for a bot that is a process of its own, or a policy's file.
	External bool `json:"external,omitempty"`
	// Command tells one external bot from another. Nothing runs it from here.
	Command string `json:"command,omitempty"`
	// Policy is the SHA-256 of a policy's file.
	Policy string `json:"policy_sha256,omitempty"`
}

// String is the entry as --bot takes it.
func (e Entry) String() string {
	if e.External {
		return e.Name + "=" + e.Command
	}
	return e.Name
}

// WithoutCommands is the spec as others may see it.
func (s Spec) WithoutCommands() Spec {
	s.Bots = slices.Clone(s.Bots)
	for i := range s.Bots {
		s.Bots[i].Command = ""
	}
	return s
}

// Match is one match of the schedule.
type Match struct {
	Index int    `json:"index"`
	Seed  uint64 `json:"seed"`
	// Bots is the names in the order of their seats.
	Bots [2]string `json:"bots"`
}

// Round is how many matches it takes for every pairing to play a seed from both seats.
func (s Spec) Round() int {
	if s.Gauntlet {
		return 2 * (len(s.Bots) - 1)
	}
	return len(s.Bots) * (len(s.Bots) - 1)
}

// Seats returns the indexes in Bots of the two who play a match. A match with an odd index swaps the
// seats of the match before it.
func (s Spec) Seats(index int) [2]int {
	a, rest := 0, index%s.Round()/2
	for rest >= len(s.Bots)-1-a {
		rest -= len(s.Bots) - 1 - a
		a++
	}
	if index%2 == 1 {
		return [2]int{a + 1 + rest, a}
	}
	return [2]int{a, a + 1 + rest}
}

// Match returns the match at an index, from 0.
func (s Spec) Match(index int) Match {
	// Hashing keeps tournaments with neighbouring seeds from sharing matches. A seed of 48 bits
	// survives spreadsheets and JavaScript.
	sum, seats := sha256.Sum256(fmt.Append(nil, s.Seed, index/2)), s.Seats(index)
	return Match{Index: index, Seed: binary.BigEndian.Uint64(sum[:]) >> 16, Bots: [2]string{s.Bots[seats[0]].Name, s.Bots[seats[1]].Name}}
}

// differences says how there, the spec found in a folder, differs from this one.
func (s Spec) differences(there Spec) (list []string) {
	ours, theirs := s.facts(), there.facts()
	all := maps.Clone(ours)
	maps.Copy(all, theirs)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if ours[name] != theirs[name] && ours[name] != "" && theirs[name] != "" {
			list = append(list, fmt.Sprintf("%s is %s there and %s here", name, theirs[name], ours[name]))
		} else if ours[name] != theirs[name] && s.Schema == there.Schema {
			list = append(list, name+" is missing from one of the two")
		}
	}
	return list
}

func (s Spec) facts() map[string]string {
	facts := map[string]string{
		"the game": s.Game, "the schema": s.Schema, "--bot": fmt.Sprintf("%q", s.Bots), "--gauntlet": fmt.Sprint(s.Gauntlet),
		"--seed": fmt.Sprint(s.Seed), "--ticks": fmt.Sprint(s.Ticks), "--tick-rate": fmt.Sprint(s.TickRate),
		"the link": cmp.Or(strings.Join(s.Link.Flags(), " "), "perfect"),
	}
	for _, e := range s.Bots {
		if e.Policy != "" {
			facts["the SHA-256 of the policy of "+e.Name] = e.Policy
		}
	}
	var settings map[string]any
	decoder := json.NewDecoder(strings.NewReader(string(s.Settings)))
	decoder.UseNumber()
	_ = decoder.Decode(&settings) // what is not an object has no settings
	for name, value := range settings {
		text, _ := json.Marshal(value) // it came from JSON
		facts["the setting "+name] = string(text)
	}
	return facts
}
