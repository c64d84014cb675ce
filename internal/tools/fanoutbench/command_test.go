package fanoutbench_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/netsys/schema"
)

func anyGame() tickwire.Game { return tickwire.Game{Schema: schema.New("any")} }

// TestMain lets the command start this program as its child.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "fanout" {
		cli.Main(anyGame())
	}
	os.Exit(m.Run())
}

func fanout(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, log bytes.Buffer
	status = cli.Run(ctx, anyGame(), append([]string{"fanout"}, args...), &out, &log)
	return status, out.String(), log.String()
}

func TestEveryCallExecutesAndTheBaselineSendsTheSame(t *testing.T) {
	for _, c := range []struct {
		pattern, delivery string
		expected          uint64
	}{{"distinct", "unreliable", 9 * 9 * 10}, {"same", "reliable", 9 * 9 * 10}, {"scene", "unreliable", 9 * 10}, {"mixed", "unreliable", 9 * 9 * 10}} {
		t.Run(c.pattern, func(t *testing.T) {
			t.Parallel()
			status, out, log := fanout(t.Context(), "--players=9", "--ticks=10", "--pattern", c.pattern, "--delivery", c.delivery, "--json")
			require.Zero(t, status, log)
			var r fanoutbench.Result
			require.NoError(t, json.Unmarshal([]byte(out), &r))
			assert.Equal(t, c.expected, r.Expected)
			assert.Equal(t, c.expected, r.Executed)
			assert.InDelta(t, 1, r.PlainReceived, 0)
			assert.InDelta(t, r.Traffic.DatagramsOut, r.PlainTraffic.DatagramsOut, 0)
			assert.Greater(t, r.Traffic.BytesOut, 16.0*9, "each client is sent at least one set of arguments")
		})
	}
}

func measured(t *testing.T, args ...string) (r fanoutbench.Result) {
	t.Helper()
	status, out, log := fanout(t.Context(), append(args, "--json")...)
	require.Zero(t, status, log)
	require.NoError(t, json.Unmarshal([]byte(out), &r))
	return r
}

func TestEveryCallExecutesOverWebSocket(t *testing.T) {
	for _, net := range []fanoutbench.Net{fanoutbench.WebSocket, fanoutbench.UDPLane} {
		t.Run(string(net), func(t *testing.T) {
			t.Parallel()
			r := measured(t, "--players=9", "--ticks=10", "--net", string(net))
			assert.Equal(t, net, r.Net)
			assert.EqualValues(t, 9*9*10, r.Executed)
			assert.Zero(t, r.Fallbacks)
			assert.InDelta(t, r.Traffic.DatagramsOut, r.PlainTraffic.DatagramsOut, 0)
		})
	}
}

func TestEveryBaselineDeliversAsManyBytesAsTheEngine(t *testing.T) {
	for _, baseline := range []fanoutbench.Baseline{fanoutbench.Batched, fanoutbench.Limit} {
		t.Run(string(baseline), func(t *testing.T) {
			if baseline == fanoutbench.Limit && runtime.GOOS != "linux" {
				t.Skip("it needs segmentation offload")
			}
			t.Parallel()
			// So many calls take two datagrams.
			r := measured(t, "--players=80", "--ticks=10", "--baseline", string(baseline))
			assert.Equal(t, baseline, r.Baseline)
			assert.InDelta(t, 1, r.PlainReceived, 0)
			assert.InDelta(t, 2*80, r.PlainTraffic.DatagramsOut, 0)
			assert.Greater(t, r.PlainTraffic.BytesOut, 16.0*80*80)
			assert.Positive(t, r.PlainTraffic.BytesIn, "the clients acknowledge")
		})
	}
}

func TestWithoutABaselineNothingSpeaksOfOne(t *testing.T) {
	t.Parallel()
	report := filepath.Join(t.TempDir(), "cost.html")
	status, out, log := fanout(t.Context(), "--players=2", "--ticks=3", "--baseline=none", "--report", report)
	require.Zero(t, status, log)
	page, err := os.ReadFile(report)
	require.NoError(t, err)
	assert.Contains(t, out, "100.00%")
	assert.NotRegexp(t, `baseline is|\bratio\b|quic-go|NaN`, out+string(page))
}

func TestALossyLinkLosesItsShareOfTheMeasuredCalls(t *testing.T) {
	for _, net := range []string{"quic", "ws+udp"} {
		t.Run(net, func(t *testing.T) {
			t.Parallel()
			r := measured(t, "--players=8", "--ticks=60", "--net", net, "--latency=20ms", "--loss=10%")
			assert.Equal(t, &fanoutbench.Link{LatencyMs: 20, Loss: 0.1}, r.Link)
			assert.Equal(t, fanoutbench.NoBaseline, r.Baseline)
			assert.EqualValues(t, 8*8*60, r.Expected)
			// Of 480 datagrams, a loss that differs by so much is six standard deviations away.
			assert.InDelta(t, 0.9, float64(r.Executed)/float64(r.Expected), 0.085)
		})
	}
}

func TestALossyLinkDeliversEveryReliableCallAndCountsNoOther(t *testing.T) {
	t.Parallel()
	r := measured(t, "--players=4", "--ticks=20", "--pattern=mixed", "--delivery=reliable", "--latency=150ms", "--loss=5%")
	assert.EqualValues(t, 4*4*20, r.Executed)
}

func TestLinkFlagsThatWouldDoNothingAreRefused(t *testing.T) {
	for _, call := range [][2]string{{"--baseline", "limit"}, {"--net", "ws"}} {
		status, _, log := fanout(t.Context(), call[0], call[1], "--loss=5%")
		assert.Equal(t, 2, status, call)
		assert.Regexp(t, call[0]+" takes .* link flags", log)
	}
}

func TestASmallSweepIsDrawnAndSaysWhyItHasNoFit(t *testing.T) {
	t.Parallel()
	plot := filepath.Join(t.TempDir(), "cost.svg")
	status, out, log := fanout(t.Context(), "--players=2,12", "--ticks=10", "--plot", plot)
	require.Zero(t, status, log)
	assert.Equal(t, 2, strings.Count(out, "100.00%"), out)
	assert.Contains(t, out, "No fit is shown: it takes 3 player counts.")
	assert.NotContains(t, out, "mutually visible players")
	assert.FileExists(t, plot)
}

func TestAWrongCallNamesItsFlag(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing", "cost.svg")
	for _, call := range [][2]string{
		{"--players", "0"}, {"--players", "16,,64"}, {"--players", "99999"}, {"--pattern", "idle"},
		{"--delivery", "sometimes"}, {"--ticks", "0"}, {"--runs", "-1"}, {"--plot", missing}, {"--baseline", "enet"}, {"--loss", "2"}, {"--net", "sim"},
	} {
		status, out, log := fanout(t.Context(), call[:]...)
		assert.Equal(t, 2, status, call)
		assert.Empty(t, out)
		assert.Contains(t, log, call[0]+" takes")
		assert.Equal(t, 1, strings.Count(log, "\n"), log)
	}
}

func TestAnInterruptKeepsTheFinishedRuns(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	c := fanoutbench.Config{
		Workload: fanoutbench.Workload{Players: 2, Pattern: fanoutbench.Distinct, Delivery: fanoutbench.Reliable},
		Ticks:    5, Runs: 2, Clients: []string{os.Args[0], "fanout", "clients"},
	}
	ticks := 0
	c.OnTick = func() {
		ticks++
		if ticks > c.Steps()/2 {
			interrupt()
		}
	}
	r, err := fanoutbench.Measure(ctx, c)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, r.Runs)
	assert.EqualValues(t, 2*2*5, r.Executed)
	assert.Equal(t, [2]float64{r.Ratio, r.Ratio}, r.RatioRange, "one pair of runs")
	if r.PlainCPU > 0 { // a coarse clock may show none
		assert.InDelta(t, r.ServerCPU/r.PlainCPU, r.Ratio, 0.01)
	}
}

func TestAChildThatEndsEarlyFailsTheRun(t *testing.T) {
	_, err := fanoutbench.Measure(t.Context(), fanoutbench.Config{
		Workload: fanoutbench.Workload{Players: 2, Pattern: fanoutbench.Scene}, Ticks: 1, Runs: 1,
		Clients: []string{os.Args[0], "-test.list=^$"},
	})
	assert.ErrorContains(t, err, "the clients' process")
}
