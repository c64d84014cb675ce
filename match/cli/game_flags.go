package cli

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/netsys"
)

// maxLinkDelay is longer than any peer would wait. More is a usage error.
const maxLinkDelay = time.Minute

func tickRateFlag(f *pflag.FlagSet, p *int) {
	countFlag(f, p, "tick-rate", 1, defaults.MaxTickRate, "ticks a second")
}

// sendRateFlag gives way to a game's setting of the same name, so it must be added after those.
func sendRateFlag(f *pflag.FlagSet, p *int) {
	own := &pflag.FlagSet{}
	countFlag(own, p, "send-rate", 1, defaults.MaxTickRate, "send to each client so many times a second (default the tick rate)")
	f.AddFlagSet(own)
}

func checkSendRate(sendRate, tickRate int) error {
	if sendRate != 0 && !pace.Divides(sendRate, tickRate) {
		return usagef("--send-rate takes a number that divides the tick rate of %d (%s), not %d", tickRate, pace.Divisors(tickRate), sendRate)
	}
	return nil
}

func seedFlag(f *pflag.FlagSet, p *uint64) {
	f.Uint64Var(p, "seed", 1, "fix every random choice by this `N`")
}

func linkFlags(f *pflag.FlagSet, c *netsys.Conditions) {
	spanFlag(f, &c.Latency, "latency", 0, maxLinkDelay, "delay each packet by this, each way")
	spanFlag(f, &c.Jitter, "jitter", 0, maxLinkDelay, "delay each packet by up to this much more, which reorders them")
	rateFlag(f, &c.Loss, "loss", "lose this share of packets, as 0.05 or 5%")
	f.Var(checked[float64]{&c.Burst, "N", "a number of packets from 0 to 1000", func(s string) (float64, bool) {
		n, err := strconv.ParseFloat(s, 64)
		return n, err == nil && n >= 0 && n <= 1000
	}}, "burst", "lose so many packets in a row, on average")
	rateFlag(f, &c.Duplicate, "duplicate", "deliver this share of packets twice")
	sizeFlag(f, &c.Bandwidth, "bandwidth", 0, "cap each link at so many bytes a second, as 20000 or 20kB")
}

// simLinkFlags is linkFlags with the faults that only the simulated network has.
func simLinkFlags(f *pflag.FlagSet, link *match.Link) {
	linkFlags(f, &link.Conditions)
	timeFlag(f, &link.Outage, "outage", "cut every link for this long, a third into the match (sim only)")
	driftFlag(f, &link.Drift)
}

// simLinks places the outage in a match of so many ticks, and gives every other player the opposite drift.
func simLinks(link match.Link, ticks int) []match.Link {
	link.OutageAt = ticks / 3
	opposite := link
	opposite.Drift = -opposite.Drift
	return []match.Link{link, opposite}
}

func driftFlag(f *pflag.FlagSet, p *float64) {
	wants := fmt.Sprintf("a rate from %v to %v, such as 0.01 or 1%%", -match.MaxDrift, match.MaxDrift)
	f.Var(checked[float64]{p, "RATE", wants, func(s string) (float64, bool) {
		r, ok := parseRate(s)
		return r, ok && math.Abs(r) <= match.MaxDrift
	}}, "drift", "make the bots' clocks fast and slow in turn, by this share (sim only)")
}
