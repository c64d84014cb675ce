package fanoutbench

import (
	"context"
	"fmt"
	"math"
	"runtime"
)

// Config says what to measure.
type Config struct {
	Workload
	// Ticks is how many are measured in a run, after the warm-up.
	Ticks int
	// Runs is how often the engine and the baseline take turns.
	Runs int
	// Clients is a command, with its arguments, that calls [RunClients] on its standard input and output.
	Clients []string
	// Profile, if set, starts the names of CPU profiles of the last run's measured ticks.
	Profile string
	// OnTick, if set, is called after every tick: [Config.Steps] times in all.
	OnTick func()
}

// Steps returns the number of ticks that Measure plays, warm-up and baseline included.
func (c Config) Steps() int { return 2 * c.Runs * (warmUpTicks + c.Ticks) }

// Measure runs the engine and the baseline in turn. With an error, such as that of ctx, it returns
// the result of the runs that were complete, if there were any.
func Measure(ctx context.Context, c Config) (Result, error) {
	var ours, plain []sample
	for range c.Runs {
		a, b, err := measurePair(ctx, c)
		if err != nil {
			return summarise(c, ours, plain), err
		}
		ours, plain = append(ours, a), append(plain, b)
	}
	return summarise(c, ours, plain), nil
}

// Sweep calls [Measure] for each player count in turn. With an error it returns the results so far.
func Sweep(ctx context.Context, c Config, playerCounts []int) ([]Result, error) {
	var results []Result
	for _, players := range playerCounts {
		c.Players = players
		result, err := Measure(ctx, c)
		if result.Runs > 0 {
			results = append(results, result)
		}
		if err != nil {
			return results, fmt.Errorf("at %d players: %w", players, err)
		}
	}
	return results, nil
}

func measurePair(ctx context.Context, c Config) (ours, plain sample, _ error) {
	ours, script, err := measureEngine(ctx, c)
	if err != nil {
		return ours, plain, err
	}
	s, o, err := listenPlain(c.Workload, script, replies{
		PerTick: float64(ours.replies) / float64(c.Players*c.Ticks),
		Size:    int(math.Round(float64(ours.replyBytes) / float64(max(1, ours.replies)))),
	})
	if err == nil {
		plain, err = measureSender(ctx, c, "plain", s, o)
	}
	return ours, plain, err
}

func measureEngine(ctx context.Context, c Config) (sample, []output, error) {
	s, o, err := listenEngine(c.Workload, c.Ticks)
	if err != nil {
		return sample{}, nil, err
	}
	ours, err := measureSender(ctx, c, "tickwire", s, o)
	if err != nil {
		return sample{}, nil, err
	}
	if ours.received > ours.expected || c.Delivery == Reliable && ours.received < ours.expected {
		return sample{}, nil, fmt.Errorf("%d %s calls ran where %d were sent", ours.received, c.Delivery, ours.expected)
	}
	return ours, s.tap.script[warmUpTicks:][:c.Ticks], nil
}

func measureSender(ctx context.Context, c Config, name string, s localSender, o childConfig) (sample, error) {
	r, err := startRun(ctx, c, s, o)
	if err != nil {
		return sample{}, err
	}
	defer r.close()
	profile := c.Profile
	if profile != "" {
		profile = fmt.Sprintf("%s-%d-%s", profile, c.Players, name)
	}
	return r.measure(ctx, c.Ticks, profile)
}

// IdleMemory returns the live heap and stacks, in bytes, that a server holds for each of so many
// QUIC connections in an empty world. The command is as in [Config.Clients].
func IdleMemory(ctx context.Context, command []string, players int) (float64, error) {
	s, o, err := listenEngine(Workload{Players: players, Pattern: idle}, 0)
	if err != nil {
		return 0, err
	}
	before := LiveMemory()
	r, err := startRun(ctx, Config{Clients: command}, s, o)
	if err != nil {
		return 0, err
	}
	defer r.close()
	for range warmUpTicks {
		if _, err := s.admit(); err != nil {
			return 0, err
		}
		if _, err := r.feed.await(ctx, period, func(status) bool { return false }); err != nil {
			return 0, err
		}
	}
	return float64(LiveMemory()-before) / float64(players), nil
}

// LiveMemory returns the bytes of this process's reachable heap and its stacks.
func LiveMemory() int64 {
	runtime.GC()
	runtime.GC() // a sync.Pool takes two collections to empty
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc + m.StackInuse)
}
