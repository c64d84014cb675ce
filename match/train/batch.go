package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match"
)

const (
	defaultTicks = 900
	// maxPlayers and maxNumbers keep a slip of the finger from taking all the memory. They count a
	// whole batch's players and observed numbers. More is an error.
	maxPlayers = 1 << 16
	maxNumbers = 1 << 26
)

// Config sets up a [Batch]. The zero value is one agent, alone in one match.
type Config struct {
	// Matches is how many matches step together, by default 1.
	Matches int
	// Agents is how many of each match's first seats the learner plays, by default 1.
	Agents int
	// Bots has one entry for each further seat. A frozen policy is a bot too: see [Policy].
	Bots []match.Bot
	// Repeat is for how many ticks an action is held, by default 1.
	Repeat int
	// Ticks is the length of a match, by default 900.
	Ticks int
	// TickRate, SendRate, Settings, Links and Logger are as in match.Config.
	TickRate int
	SendRate int
	Settings json.RawMessage
	Links    []match.Link
	Logger   *slog.Logger
	// Jobs is how many matches step at the same time, by default one for each core. It changes no result.
	Jobs int
}

// Result is what a step brought one agent.
type Result struct {
	Reward float32
	// Terminated is set once the game has ended the match, or the agent has been disconnected.
	// Truncated is set once the ticks have run out. Each stays set until the match is reset.
	Terminated, Truncated bool
	// Scored is set once the match is over, if the game's standings list the agent. Lead is its
	// Score less the best of the other players', or 0 if no other is listed.
	Scored      bool
	Score, Lead float64
}

// Batch is many matches that step together. Each is the match that match.Run plays on the simulated
// network. Agents are numbered match by match. One goroutine may use a Batch at a time.
type Batch struct {
	// Observations has Env.Observations numbers for each agent, and Results one entry. Reset and
	// Step overwrite them. An agent that has finished keeps its last observation.
	Observations []float32
	Results      []Result

	game    tickwire.Game
	env     Env
	config  Config
	actions []float32
	// episodes has nil for a match that has not been reset.
	episodes []*episode
	// order has the index of each match, as the last step took them.
	order []int
}

// NewBatch returns a batch whose matches have yet to be reset. Close it to end them.
func NewBatch(game tickwire.Game, env Env, c Config) (*Batch, error) {
	c.Matches, c.Agents, c.Repeat = cmp.Or(c.Matches, 1), cmp.Or(c.Agents, 1), cmp.Or(c.Repeat, 1)
	c.Ticks, c.Jobs = cmp.Or(c.Ticks, defaultTicks), cmp.Or(c.Jobs, runtime.GOMAXPROCS(0))
	if err := env.check(); err != nil {
		return nil, err
	}
	if err := c.check(env); err != nil {
		return nil, fmt.Errorf("train: %w", err)
	}
	agents, order := c.Matches*c.Agents, make([]int, c.Matches)
	for i := range order {
		order[i] = i
	}
	return &Batch{
		Observations: make([]float32, agents*env.Observations), Results: make([]Result, agents),
		game: game, env: env, config: c, order: order,
		actions: make([]float32, agents*env.actionSize()), episodes: make([]*episode, c.Matches),
	}, nil
}

func (c Config) check(env Env) error {
	switch {
	case min(c.Matches, c.Agents, c.Ticks, c.Jobs) < 0:
		return errors.New("none of Matches, Agents, Ticks and Jobs may be negative")
	case c.Agents > maxPlayers/c.Matches-len(c.Bots):
		return fmt.Errorf("%d matches of %d agents and %d bots are more than %d players", c.Matches, c.Agents, len(c.Bots), maxPlayers)
	case c.Matches*c.Agents > maxNumbers/env.Observations:
		return fmt.Errorf("%d agents would observe more than %d numbers in all", c.Matches*c.Agents, maxNumbers)
	}
	return checkRepeat(c.Repeat)
}

// Reset starts matches afresh, and plays each until its agents have had their first tick. The map
// gives a match's index its seed, which fixes all but the agents' actions. Other matches stay as they are.
func (b *Batch) Reset(seeds map[int]uint64) error {
	matches := slices.Sorted(maps.Keys(seeds))
	for _, i := range matches {
		if i < 0 || i >= len(b.episodes) {
			return fmt.Errorf("train: there is no match %d in a batch of %d", i, len(b.episodes))
		}
	}
	return b.inParallel(matches, func(i int) error {
		b.episodes[i].close()
		b.episodes[i] = b.newEpisode(i, seeds[i])
		return b.episodes[i].advance()
	})
}

// Step gives each agent its action, and plays Config.Repeat ticks of every match that is not over.
// The actions follow each other in the order of the agents. If one is invalid, nothing is played.
//
// An error or a panic of the server, an agent or a bot ends its match, and is returned.
func (b *Batch) Step(actions []float32) error {
	if i := slices.Index(b.episodes, nil); i >= 0 {
		return fmt.Errorf("train: match %d has not been reset", i)
	}
	size := b.env.actionSize()
	if len(actions) != len(b.actions) {
		return fmt.Errorf("train: the actions have %d numbers, not %d for each of %d agents", len(actions), size, len(b.Results))
	}
	for i := range b.Results {
		if err := b.env.checkAction(actions[i*size:][:size]); err != nil {
			return fmt.Errorf("train: agent %d: %w", i, err)
		}
	}
	copy(b.actions, actions)
	// The matches that stepped last go first, while they are still in the processor's cache.
	slices.Reverse(b.order)
	return b.inParallel(b.order, func(i int) error { return b.episodes[i].advance() })
}

// Close ends the matches.
func (b *Batch) Close() {
	for _, e := range b.episodes {
		e.close()
	}
	clear(b.episodes)
}

// inParallel calls f for each of the matches, and returns the error of the lowest that has one.
func (b *Batch) inParallel(matches []int, f func(int) error) error {
	errs, n := make([]error, len(b.episodes)), len(matches)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			errs[matches[i]] = f(matches[i])
		}
	}
	var helpers sync.WaitGroup
	for range min(b.config.Jobs, n) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return cmp.Or(errs...)
}
