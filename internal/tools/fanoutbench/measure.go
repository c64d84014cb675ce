package fanoutbench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/tickwire/tickwire/netsys"
)

// Config says what to measure.
type Config struct {
	Workload
	// Net is QUIC if it is empty.
	Net Net
	// Link impairs each client's link, beneath QUIC or on the UDP lane, and Seed seeds its choices.
	Link netsys.Conditions
	Seed uint64
	// Baseline is Plain if it is empty. On an impaired link there is none, since the baselines would
	// slow down or flood it, and so not do the same work.
	Baseline Baseline
	// Ticks is how many are measured in a run, after the warm-up.
	Ticks int
	// Runs is how often the engine and the baseline take turns.
	Runs int
	// Clients is a command, with its arguments, that calls [RunClients] on its standard input and output.
	Clients []string
	// Profile, if set, starts the names of CPU profiles of the last run's measured ticks.
	Profile string
	// OnTick, if set, is called after every tick: about [Config.Steps] times in all.
	OnTick func()
}

func (c Config) withDefaults() Config {
	c.Net, c.Baseline = cmp.Or(c.Net, QUIC), cmp.Or(c.Baseline, Plain)
	if c.Impaired() {
		c.Baseline = NoBaseline
	}
	return c
}

// Steps returns the number of ticks that Measure plays, warm-up and baseline included.
func (c Config) Steps() int {
	switch {
	case c.Impaired():
		return c.Runs * (impairedWarmUpTicks + c.Ticks + int(coolDown/period))
	case c.Baseline == NoBaseline:
		return c.Runs * (warmUpTicks + c.Ticks)
	default:
		return 2 * c.Runs * (warmUpTicks + c.Ticks)
	}
}

func (c Config) profileOf(sender string) string {
	if c.Profile == "" {
		return ""
	}
	return fmt.Sprintf("%s-%d-%s", c.Profile, c.Players, sender)
}

// Measure runs the engine and the baseline in turn. With an error, such as that of ctx, it returns
// the result of the runs that were complete, if there were any.
func Measure(ctx context.Context, c Config) (Result, error) {
	c = c.withDefaults()
	var ours, baseline []sample
	for range c.Runs {
		a, b, err := measurePair(ctx, c)
		if err != nil {
			return summarise(c, ours, baseline), err
		}
		ours, baseline = append(ours, a), append(baseline, b)
	}
	return summarise(c, ours, baseline), nil
}

// MeasureBeside runs the engine once, and then each of some baselines once. It returns a result for each baseline.
func MeasureBeside(ctx context.Context, c Config, baselines ...Baseline) ([]Result, error) {
	c = c.withDefaults()
	ours, script, err := measureEngine(ctx, c)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, baseline := range baselines {
		s, err := baseline.measure(ctx, c, ours, script)
		if err != nil {
			return nil, err
		}
		c.Baseline = baseline
		results = append(results, summarise(c, []sample{ours}, []sample{s}))
	}
	return results, nil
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

func measurePair(ctx context.Context, c Config) (ours, baseline sample, _ error) {
	ours, script, err := measureEngine(ctx, c)
	if err == nil {
		baseline, err = c.Baseline.measure(ctx, c, ours, script)
	}
	return ours, baseline, err
}

func measureEngine(ctx context.Context, c Config) (ours sample, script []output, _ error) {
	s, o, err := listenEngine(c)
	if err != nil {
		return ours, nil, err
	}
	r, err := startRun(ctx, c, s, o)
	if err != nil {
		return ours, nil, err
	}
	defer r.close()
	if c.Impaired() {
		ours, err = r.measureImpaired(ctx, c, s)
	} else {
		ours, err = r.measure(ctx, c.Ticks, c.profileOf("tickwire"))
	}
	if err != nil {
		return ours, nil, err
	}
	if ours.received > ours.expected || c.Delivery == Reliable && ours.received < ours.expected {
		return ours, nil, fmt.Errorf("%d %s calls ran where %d were sent", ours.received, c.Delivery, ours.expected)
	}
	return ours, s.tap.script[len(s.tap.script)-c.Ticks:], nil
}

// IdleMemory returns the live heap and stacks, in bytes, that a server holds for each of so many
// QUIC connections in an empty world. The command is as in [Config.Clients].
func IdleMemory(ctx context.Context, command []string, players int) (float64, error) {
	s, o, err := listenEngine(Config{Workload: Workload{Players: players, Pattern: idle}, Net: QUIC})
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
