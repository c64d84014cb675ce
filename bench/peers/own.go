//go:build linux

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// ownRun is a run of Tickwire, and the baselines that then repeat its traffic.
type ownRun struct {
	net       fanoutbench.Net
	pattern   fanoutbench.Pattern
	baselines []fanoutbench.Baseline
}

// ownRuns starts with the run that the others are compared with.
func ownRuns() []ownRun {
	none := []fanoutbench.Baseline{fanoutbench.NoBaseline}
	return []ownRun{
		{fanoutbench.UDPLane, fanoutbench.Distinct, []fanoutbench.Baseline{fanoutbench.Limit}},
		{fanoutbench.UDPLane, fanoutbench.Mixed, none},
		{fanoutbench.WebSocket, fanoutbench.Distinct, none},
		{fanoutbench.QUIC, fanoutbench.Distinct, []fanoutbench.Baseline{fanoutbench.Batched, fanoutbench.Plain}},
	}
}

func (r ownRun) name() string {
	if r.pattern == fanoutbench.Mixed {
		return fmt.Sprintf("Tickwire, %s, mixed methods", r.net)
	}
	return fmt.Sprintf("Tickwire, %s", r.net)
}

// measure adds a run to Tickwire's row, and to each baseline's.
func (r ownRun) measure(ctx context.Context, t *table) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	results, err := fanoutbench.MeasureBeside(ctx, fanoutbench.Config{
		Workload: t.workload(r.pattern), Net: r.net, Ticks: t.ticks, Clients: []string{self, clientsArgument},
	}, r.baselines...)
	if err != nil {
		return err
	}
	t.add(r.name(), figuresOf(results[0]))
	for _, result := range results {
		if result.HasBaseline() {
			t.add(result.Baseline.Title(), baselineFigures(result))
		}
	}
	return nil
}
