package cli

import (
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/match/internal/queue"
	"github.com/tickwire/tickwire/match/internal/tournament"
	"github.com/tickwire/tickwire/netsys"
)

// maxLead is a lead, in Elo, that wins all but one match in 300. A test of more is a usage error.
const maxLead = 1000

func (a *app) tournamentFlags(f *pflag.FlagSet, c *tournamentOptions) {
	c.matches, c.spec.Ticks, c.spec.TickRate, c.test.Risk, c.lease = 100, 900, defaults.TickRate, 0.05, 10*time.Second
	a.botFlag(f, &c.bots, "give two or more (default all)")
	countFlag(f, &c.matches, "matches", 1, math.MaxInt32, "how many matches to play in all")
	f.BoolVar(&c.spec.Gauntlet, "gauntlet", false, "pair only the first bot with each of the others")
	f.Var(checked[string]{new(string), "ELO0,ELO1", "two leads from -1000 to 1000 Elo, the lower first, such as 0,20", func(s string) (string, bool) {
		return s, c.parseLeads(s)
	}}, "sprt", "play a gauntlet, and stop once the first bot's lead is known to be ELO1 rather than ELO0, or the reverse")
	f.Var(checked[float64]{&c.test.Risk, "RATE", "a rate above 0 and below 0.5, such as 0.05 or 5%", func(s string) (float64, bool) {
		r, ok := parseRate(s)
		return r, ok && r > 1e-300 && r < 0.5
	}}, "sprt-risk", "the chance of each wrong verdict")
	countFlag(f, &c.spec.Ticks, "ticks", 1, math.MaxInt32, "how many ticks a match lasts")
	tickRateFlag(f, &c.spec.TickRate)
	seedFlag(f, &c.spec.Seed)
	linkFlags(f, (*netsys.Conditions)(&c.spec.Link))
	jobsFlag(f, &c.jobs)
	f.Var(checked[string]{&c.out, "DIR", "the path of a folder", func(s string) (string, bool) { return s, s != "" }},
		"out", "keep the results and the standings in this folder, and resume from it")
	pathFlag(f, &c.csv, "csv", "write the standings to this file as CSV")
	pathFlag(f, &c.report, "report", "write the standings to this file as a web page")
	countFlag(f, &c.showMatch, "show-match", 0, math.MaxInt32, "play nothing, and print the command that records the match at this index")
	natsFlags(f, &c.nats, "have workers play the matches, through this NATS server")
	spanFlag(f, &c.lease, "nats-lease", queue.MinLease, time.Hour, "give a match to another worker if its own is silent for this long")
	jsonFlag(f, &c.asJSON)
}

func jobsFlag(f *pflag.FlagSet, p *int) {
	*p = min(runtime.GOMAXPROCS(0), tournament.Window)
	countFlag(f, p, "jobs", 1, tournament.Window, "how many matches to play at once")
}

func (c *tournamentOptions) parseLeads(text string) bool {
	first, second, _ := strings.Cut(text, ",")
	low, errLow := strconv.ParseFloat(strings.TrimSpace(first), 64)
	high, errHigh := strconv.ParseFloat(strings.TrimSpace(second), 64)
	c.test.Elo0, c.test.Elo1 = low, high
	return errLow == nil && errHigh == nil && -maxLead <= low && low < high && high <= maxLead
}

func (c *tournamentOptions) sequential() bool { return c.test.Elo1 > c.test.Elo0 }

// prepareTournament completes the spec. The referee is for a tournament that is played here.
func (a *app) prepareTournament(c *tournamentOptions, f *pflag.FlagSet) (referee tournament.Referee, err error) {
	for _, rule := range [][2]string{{"nats-creds", "nats"}, {"nats-ca", "nats"}, {"nats-lease", "nats"}, {"sprt-risk", "sprt"}} {
		if f.Changed(rule[0]) && !f.Changed(rule[1]) {
			return referee, usagef("--%s works only with --%s", rule[0], rule[1])
		}
	}
	c.spec.Bots, err = a.entries(c.bots)
	if err != nil {
		return referee, err
	}
	c.timeLimit = a.command.TimeLimit
	c.spec.Game, c.spec.Schema = a.game.Schema.Game(), tournament.SchemaOf(a.game)
	c.spec.Gauntlet = c.spec.Gauntlet || c.sequential()
	if len(c.settings.fields) > 0 {
		// With the defaults too, since another build's may differ.
		c.spec.Settings = asObject(c.settings.fields...)
	}
	if c.nats.URL != "" || f.Changed("show-match") {
		return referee, nil // the programs need not be on this machine
	}
	referee, err = a.newReferee(c.bots)
	if err != nil {
		return referee, err
	}
	return referee, referee.Check(c.spec)
}

// entries returns who takes part, by the values of --bot.
func (a *app) entries(specs []string) (list []tournament.Entry, _ error) {
	specs = splitLists(specs)
	if len(specs) == 0 {
		specs = a.botNames()
	}
	for _, spec := range specs {
		e := tournament.Entry{Name: spec, External: isCommand(spec) && !slices.Contains(a.botNames(), spec)}
		var err error
		if e.External {
			e.Name, e.Command, err = a.cutCommand(spec)
		} else {
			_, err = a.parseBot(spec)
		}
		if err != nil {
			return nil, err
		}
		policy, err := a.loadPolicy(e.Name, e.Command)
		if err != nil {
			return nil, err
		}
		e.Policy = policy.hash
		if slices.ContainsFunc(list, func(other tournament.Entry) bool { return other.Name == e.Name }) {
			return nil, usagef("--bot names %q twice: give each bot once", e.Name)
		}
		list = append(list, e)
	}
	if len(list) < 2 || len(list) > tournament.MaxBots {
		return nil, usagef("--bot must name from 2 to %d bots, not %d: repeat it with NAME or NAME=COMMAND", tournament.MaxBots, len(list))
	}
	return list, nil
}

// newReferee makes a referee with the game's own bots, and the programs among the values of --bot.
func (a *app) newReferee(specs []string) (tournament.Referee, error) {
	r := tournament.Referee{Game: a.game, BuiltIn: a.bots, TimeLimit: a.command.TimeLimit, Logger: a.log, Policies: map[string]string{}}
	bots, err := a.chooseBots(specs)
	for _, policy := range a.policies {
		r.Policies[policy.Name] = policy.hash
	}
	for _, bot := range bots {
		if !slices.Contains(a.botNames(), bot.Name) {
			r.External = append(r.External, bot)
		}
	}
	return r, err
}
