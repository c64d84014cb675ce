package tournament

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/watchdog"
	"github.com/tickwire/tickwire/netsys"
)

// Referee plays matches with the game and the bots of this process. Many goroutines may share one.
type Referee struct {
	Game tickwire.Game
	// BuiltIn and External are all the bots that it will run. A spec can only choose among them.
	BuiltIn, External []match.Bot
	// Policies has the [Entry.Policy] of the external bots that have one, by name.
	Policies map[string]string
	// TimeLimit is as in [match.Config].
	TimeLimit time.Duration
	Logger    *slog.Logger
}

// MaxHung is how many goroutines may hang in one process. Each holds a world and may spin on a core
// until the process ends, so past this many it stops playing.
const MaxHung = 256

// CheckHung returns an error once this process should play no more matches.
func CheckHung() error {
	if watchdog.Hung() < MaxHung {
		return nil
	}
	return fmt.Errorf("%d bots or servers hang in this process, and Go cannot stop them: mend the one that hangs, or run the command again to go on", MaxHung)
}

// SchemaOf returns a game's value for [Spec.Schema].
func SchemaOf(game tickwire.Game) string { return manifest.Hash(game.Schema.Manifest()) }

// Check says why the referee cannot play a spec's matches, if it cannot.
func (r Referee) Check(s Spec) error {
	switch game, schema := r.Game.Schema.Game(), SchemaOf(r.Game); {
	case s.Game != game:
		return fmt.Errorf("it is of the game %q, not %q", s.Game, game)
	case s.Schema != schema:
		return fmt.Errorf("its schema is %s and this build's is %s: run the same build on both sides", s.Schema, schema)
	case len(s.Bots) < 2 || len(s.Bots) > MaxBots || s.Ticks < 1 || s.TickRate < 1 || s.TickRate > defaults.MaxTickRate:
		return fmt.Errorf("%d bots, %d ticks and %d ticks a second make no tournament", len(s.Bots), s.Ticks, s.TickRate)
	}
	for _, e := range s.Bots {
		switch _, ok := r.bot(e); {
		case e.Policy != "" && e.Policy != r.Policies[e.Name]:
			return fmt.Errorf("it needs the bot %q: give --bot %s=policy:FILE the file whose SHA-256 is %s", e.Name, e.Name, e.Policy)
		case e.External && (!ok || e.Policy != r.Policies[e.Name]):
			return fmt.Errorf("it needs the bot %q: add --bot %s=COMMAND", e.Name, e.Name)
		case !ok:
			return fmt.Errorf("it needs the built-in bot %q, which this build lacks", e.Name)
		}
	}
	if err := netsys.Conditions(s.Link).Validate(); err != nil {
		return err
	}
	_, err := registry.Of(r.Game.Schema).EncodeSettings(s.Settings)
	return err
}

func (r Referee) bot(e Entry) (match.Bot, bool) {
	bots := r.BuiltIn
	if e.External {
		bots = r.External
	}
	if at := slices.IndexFunc(bots, func(b match.Bot) bool { return b.Name == e.Name }); at >= 0 {
		return bots[at], true
	}
	return match.Bot{}, false
}

// Play plays one match of a spec that passed [Referee.Check]. It reports false if ctx ended, since
// the match was then cut short.
func (r Referee) Play(ctx context.Context, s Spec, index int) (Result, bool) {
	m := s.Match(index)
	config := match.Config{
		Net: match.Sim, Seed: m.Seed, Ticks: s.Ticks, TickRate: s.TickRate, Settings: s.Settings,
		Links: []match.Link{{Conditions: netsys.Conditions(s.Link)}}, TimeLimit: r.TimeLimit, Logger: r.Logger.With("match", index),
	}
	for _, place := range s.Seats(index) {
		bot, _ := r.bot(s.Bots[place])
		config.Bots = append(config.Bots, bot)
	}
	played, err := r.run(ctx, config)
	if err != nil {
		return Failure(m, err), ctx.Err() == nil
	}
	return newResult(m, played), ctx.Err() == nil
}

// run turns a panic into an error. Otherwise one bad seed would end the tournament, or each worker in
// turn.
func (r Referee) run(ctx context.Context, config match.Config) (played match.Result, err error) {
	defer panics.Catch[matchPanic](&err)
	return match.Run(ctx, r.Game, config)
}

// matchPanic keeps the line breaks of a panic's value in the results, which ecs.PanicError would not.
type matchPanic ecs.PanicError

func (p *matchPanic) Error() string { return fmt.Sprintf("panic: %v", p.Value) }

func newResult(m Match, played match.Result) Result {
	r := Result{Match: m, StateHash: played.StateHash, Faults: played.Faults}
	var problems []error
	for seat, p := range played.Players {
		if p.Err != nil {
			r.Forfeits[seat] = brief(fmt.Errorf("%s: %w", p.Name, p.Err))
		} else if !p.Converged {
			problems = append(problems, fmt.Errorf("%s did not converge", p.Name))
		}
		at := slices.IndexFunc(played.Standings, func(s tickwire.Standing) bool { return s.Peer == p.Peer })
		if at < 0 {
			continue
		}
		if score := played.Standings[at].Score; math.IsNaN(score) || math.IsInf(score, 0) {
			problems = append(problems, fmt.Errorf("the score of %s is %v", p.Name, score))
		} else {
			r.Scores[seat] = &score
		}
	}
	if len(problems) == 0 && r.judge() == Failed {
		problems = append(problems, errors.New("the game ranked neither bot: give Server.Standings a function that does"))
	}
	if len(problems) > 0 {
		r.Error = brief(errors.Join(problems...))
	}
	r.Outcome = r.judge()
	return r
}
