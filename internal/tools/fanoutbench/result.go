package fanoutbench

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// heldRate is the share of the tick rate below which a run counts as slowed down.
const heldRate = 0.98

// Result is the medians of some runs. Its JSON is a line of the fanout command.
type Result struct {
	Workload
	Net Net `json:"net"`
	// Link is nil for a perfect one.
	Link  *Link `json:"link,omitempty"`
	Ticks int   `json:"ticks"`
	Runs  int   `json:"runs"`
	// Expected is one run's deliveries, and Executed how many reached a handler in the worst run.
	Expected uint64 `json:"expected"`
	Executed uint64 `json:"executed"`
	// Fallbacks counts the times, over all runs, that a connection left the UDP lane for TCP.
	Fallbacks uint64  `json:"fallbacks"`
	Hz        float64 `json:"hz"`
	// Bottleneck is "clients" or "server" if the run could not hold the tick rate, and else "none".
	Bottleneck string `json:"bottleneck"`

	ServerCPU float64 `json:"server_cpu_us_per_tick"`
	ClientCPU float64 `json:"client_cpu_us_per_tick"`
	// BytesPerDelivery is all the UDP or TCP payload that the server sent, over the calls executed.
	BytesPerDelivery float64 `json:"bytes_per_delivery"`
	Traffic          Traffic `json:"traffic_per_tick"`

	// Baseline is what the figures from here to PlainTraffic are about. With NoBaseline they are zero.
	Baseline Baseline `json:"baseline"`
	PlainCPU float64  `json:"plain_cpu_us_per_tick"`
	// Ratio divides the server's CPU in each run by that of the baseline run that followed, and takes
	// the median. A machine's speed drifts less within such a pair than between two medians. Ratio is 0
	// if the baseline cost nothing that the clock could show.
	Ratio float64 `json:"ratio_to_plain"`
	// RatioRange is the least and the greatest of the runs' ratios.
	RatioRange [2]float64 `json:"ratio_range"`
	PlainHz    float64    `json:"plain_hz"`
	// PlainReceived is the share of the baseline's bytes that its clients read, in the worst run.
	PlainReceived float64 `json:"plain_received"`
	PlainTraffic  Traffic `json:"plain_traffic_per_tick"`

	// Fit is the fit of the whole sweep, if the caller sets it.
	Fit *Fit `json:"fit,omitempty"`
}

// Link is a bad link's conditions, as in [netsys.Conditions].
type Link struct {
	LatencyMs float64 `json:"latency_ms"`
	JitterMs  float64 `json:"jitter_ms"`
	Loss      float64 `json:"loss"`
	Burst     float64 `json:"burst"`
	Duplicate float64 `json:"duplicate"`
	Bandwidth int     `json:"bandwidth"`
}

// String lists the conditions that are set.
func (l Link) String() string {
	var parts []string
	add := func(format string, value float64) {
		if value > 0 {
			parts = append(parts, fmt.Sprintf(format, strconv.FormatFloat(rounded(value), 'f', -1, 64)))
		}
	}
	add("%s ms each way", l.LatencyMs)
	add("%s ms of jitter", l.JitterMs)
	add("%s%% loss", 100*l.Loss)
	add("bursts of %s", l.Burst)
	add("%s%% duplicates", 100*l.Duplicate)
	add("%s bytes a second", float64(l.Bandwidth))
	return strings.Join(parts, ", ")
}

// HasBaseline reports whether a baseline ran beside the engine.
func (r Result) HasBaseline() bool { return r.Baseline != NoBaseline }

// HoldsRate reports whether a server that ran at so many ticks a second kept up with [TickRate].
func HoldsRate(hz float64) bool { return hz >= heldRate*TickRate }

// Traffic is a server's, per tick. It shows whether the engine and the baseline did the same work.
type Traffic struct {
	DatagramsOut float64 `json:"datagrams_out"`
	PacketsOut   float64 `json:"packets_out"`
	BytesOut     float64 `json:"bytes_out"`
	DatagramsIn  float64 `json:"datagrams_in"`
	BytesIn      float64 `json:"bytes_in"`
}

func summarise(c Config, ours, plain []sample) Result {
	r := Result{Workload: c.Workload, Net: c.Net, Baseline: c.Baseline, Ticks: c.Ticks, Runs: len(ours)}
	if c.Impaired() {
		l := c.Link
		r.Link = &Link{rounded(1000 * l.Latency.Seconds()), rounded(1000 * l.Jitter.Seconds()), l.Loss, l.Burst, l.Duplicate, l.Bandwidth}
	}
	if r.Runs == 0 {
		return r
	}
	ticks := float64(c.Ticks)
	perTick := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) / ticks }
	serverCPU := func(s sample) float64 { return perTick(s.serverCPU) }
	hz := func(s sample) float64 { return ticks / s.wall.Seconds() }

	r.Expected, r.Executed, r.PlainReceived = ours[0].expected, math.MaxUint64, 1
	var ratios []float64
	for i := range ours {
		if plain[i].serverCPU > 0 {
			ratios = append(ratios, float64(ours[i].serverCPU)/float64(plain[i].serverCPU))
		}
		r.Executed, r.Fallbacks = min(r.Executed, ours[i].received), r.Fallbacks+ours[i].fallbacks
		r.PlainReceived = min(r.PlainReceived, float64(plain[i].received)/float64(max(1, plain[i].expected)))
	}
	if len(ratios) > 0 {
		r.Ratio, r.RatioRange = rounded(Median(ratios)), [2]float64{rounded(slices.Min(ratios)), rounded(slices.Max(ratios))}
	}
	r.Hz, r.ServerCPU, r.Traffic = medianOf(ours, hz), medianOf(ours, serverCPU), traffic(ours, ticks)
	if r.HasBaseline() {
		r.PlainHz, r.PlainCPU, r.PlainTraffic = medianOf(plain, hz), medianOf(plain, serverCPU), traffic(plain, ticks)
	}
	r.ClientCPU = medianOf(ours, func(s sample) float64 { return perTick(s.clientCPU) })
	r.BytesPerDelivery = medianOf(ours, func(s sample) float64 { return float64(s.bytesOut) / float64(max(1, s.received)) })
	r.Bottleneck = r.bottleneck(medianOf(ours, func(s sample) float64 { return perTick(s.waited) }))
	return r
}

// bottleneck blames the clients if most of the lost time was spent waiting for them. The server's
// packets leave after its tick, so an overloaded server waits too: its CPU gives it away.
func (r Result) bottleneck(waitedMicros float64) string {
	lost := 1e6/r.Hz - tickMicros
	switch {
	case HoldsRate(r.Hz):
		return "none"
	case waitedMicros < lost/2 || r.ServerCPU > max(tickMicros, r.ClientCPU):
		return "server"
	default:
		return "clients"
	}
}

func traffic(samples []sample, ticks float64) Traffic {
	perTick := func(count func(sample) uint64) float64 {
		return medianOf(samples, func(s sample) float64 { return float64(count(s)) / ticks })
	}
	return Traffic{
		DatagramsOut: perTick(func(s sample) uint64 { return s.datagrams }),
		PacketsOut:   perTick(func(s sample) uint64 { return s.packets }),
		BytesOut:     perTick(func(s sample) uint64 { return s.bytesOut }),
		DatagramsIn:  perTick(func(s sample) uint64 { return s.replies }),
		BytesIn:      perTick(func(s sample) uint64 { return s.bytesIn }),
	}
}

// rounded keeps three decimals, which is finer than any run repeats.
func rounded(x float64) float64 { return math.Round(1000*x) / 1000 }

func medianOf(samples []sample, figure func(sample) float64) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = figure(s)
	}
	return rounded(Median(values))
}

// Median returns the median of at least one value.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
