package fanoutbench

import (
	"context"
	"math"
)

// Baseline is a server with no engine, which sends what the engine sent.
type Baseline string

// The baselines.
const (
	// Plain is unmodified quic-go on an ordinary socket.
	Plain Baseline = "plain"
	// Batched is the same quic-go on the batching socket that package quicnet uses.
	Batched Baseline = "batched"
	// Limit is the least that encrypted UDP can cost. It needs Linux.
	Limit Baseline = "limit"
	// NoBaseline measures the engine only.
	NoBaseline Baseline = "none"
)

// Title returns the baseline's name for a legend.
func (b Baseline) Title() string {
	switch b {
	case Batched:
		return "batched quic-go"
	case Limit:
		return "no-engine limit"
	default:
		return "plain quic-go"
	}
}

// Description says what the baseline is, to a reader of its figures.
func (b Baseline) Description() string {
	switch b {
	case Batched:
		return "quic-go alone, on Tickwire's batching socket"
	case Limit:
		return "AES-GCM and UDP alone, with no protocol"
	default:
		return "quic-go alone"
	}
}

// measure repeats the traffic of one of the engine's runs.
func (b Baseline) measure(ctx context.Context, c Config, engine sample, script []output) (sample, error) {
	var s localSender
	var o childConfig
	var err error
	switch b {
	case NoBaseline:
		return sample{}, nil
	case Limit:
		s, o, err = listenLimit(c.Workload, script)
	default:
		s, o, err = listenPlain(c.Workload, b, script)
	}
	if err != nil {
		return sample{}, err
	}
	o.Replies = replies{
		PerTick: float64(engine.replies) / float64(c.Players*c.Ticks),
		Size:    int(math.Round(float64(engine.replyBytes) / float64(max(1, engine.replies)))),
	}
	r, err := startRun(ctx, c, s, o)
	if err != nil {
		return sample{}, err
	}
	defer r.close()
	return r.measure(ctx, c.Ticks, c.profileOf(string(b)))
}
