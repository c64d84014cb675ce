package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/netsys"
)

// figure is a number from the game. JSON has no NaN or infinity, so those are null there.
type figure float64

func (f figure) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(f)) || math.IsInf(float64(f), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(f), 'f', -1, 64), nil
}

func (f figure) String() string { return strconv.FormatFloat(rounded(float64(f), 2), 'f', -1, 64) }

func rounded(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places)) / math.Pow10(places)
}

type score struct {
	Bot     string            `json:"bot"`
	Kind    string            `json:"kind"`
	Score   figure            `json:"score"`
	Details map[string]figure `json:"details,omitempty"`
}

// maxDetailColumns is more than a terminal has room for. Further details are only in the JSON.
const maxDetailColumns = 32

// scores is best first.
type scores []score

// newScores makes the table of scores. A peer that is in known gets its name and kind from there.
func newScores(standings []tickwire.Standing, known map[components.PeerID]score) scores {
	list := make(scores, len(standings))
	for i, standing := range standings {
		s := known[standing.Peer]
		s.Bot = cmp.Or(standing.Name, s.Bot, fmt.Sprint("peer ", uint64(standing.Peer)))
		s.Score, s.Details = figure(standing.Score), map[string]figure{}
		for name, value := range standing.Details {
			s.Details[name] = figure(value)
		}
		list[i] = s
	}
	return list
}

func (list scores) print(w io.Writer) {
	if len(list) == 0 {
		return
	}
	all := map[string]figure{}
	for _, s := range list {
		maps.Copy(all, s.Details)
	}
	details := slices.Sorted(maps.Keys(all))[:min(len(all), maxDetailColumns)]
	t, rank := newTable(append([]string{"#", "player", "score"}, details...)...), 0
	for i, s := range list {
		if i == 0 || s.Score != list[i-1].Score {
			rank = i + 1
		}
		row := []string{strconv.Itoa(rank), s.Bot, s.Score.String()}
		for _, name := range details {
			cell := ""
			if value, has := s.Details[name]; has {
				cell = value.String()
			}
			row = append(row, cell)
		}
		t.add(row...)
	}
	fmt.Fprintln(w)
	t.print(w)
	if more := len(all) - len(details); more > 0 {
		fmt.Fprintf(w, "--json has %s more details.\n", text.Grouped(more))
	}
}

type methodCalls struct {
	Calls     uint64                 `json:"calls"`
	Expected  uint64                 `json:"expected"`
	Executed  uint64                 `json:"executed"`
	Dropped   uint64                 `json:"dropped"`
	DroppedBy map[netsys.Drop]uint64 `json:"dropped_by,omitempty"`
	Refused   uint64                 `json:"refused"`
	Failed    uint64                 `json:"failed"`
	Bytes     uint64                 `json:"bytes"`
}

// rpcs is by the method's name.
type rpcs map[string]methodCalls

func newRPCs(calls map[string]netsys.CallStats) rpcs {
	all := rpcs{}
	for name, c := range calls {
		m := methodCalls{Calls: c.Calls, Expected: c.Expected, Executed: c.Executed, DroppedBy: c.Dropped, Refused: c.Refused, Failed: c.Failed, Bytes: c.Bytes}
		for _, n := range c.Dropped {
			m.Dropped += n
		}
		all[name] = m
	}
	return all
}

func (all rpcs) print(w io.Writer) {
	if len(all) == 0 {
		return
	}
	t := newTable("method", "calls", "expected", "executed", "dropped", "bytes", "")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		m := all[name]
		t.add(name, text.Grouped(m.Calls), text.Grouped(m.Expected), text.Grouped(m.Executed), text.Grouped(m.Dropped), byteSize(float64(m.Bytes)), m.remarks())
	}
	fmt.Fprintln(w)
	t.print(w)
}

// remarks says why calls were dropped, and how many of those that ran were refused or failed.
func (m methodCalls) remarks() string {
	var parts []string
	if m.Dropped > 0 {
		parts = append(parts, byReason(m.DroppedBy))
	}
	if m.Refused+m.Failed > 0 {
		parts = append(parts, byReason(map[string]uint64{"refused": m.Refused, "failed": m.Failed}))
	}
	if len(parts) == 0 {
		return ""
	}
	return "(" + strings.Join(parts, "; ") + ")"
}

// byReason lists counts as "3 left, 1 timed_out".
func byReason[R ~string](counts map[R]uint64) string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		if n := counts[reason]; n > 0 {
			parts = append(parts, text.Grouped(n)+" "+string(reason))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// tickTimes is in microseconds.
type tickTimes struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

func newTickTimes(p tickwire.Percentiles) tickTimes {
	us := func(d time.Duration) float64 { return rounded(d.Seconds()*1e6, 1) }
	return tickTimes{us(p.P50), us(p.P99), us(p.Max)}
}

func (t tickTimes) String() string {
	return fmt.Sprintf("p50 %s µs, p99 %s µs, max %s µs", text.Grouped(int(t.P50)), text.Grouped(int(t.P99)), text.Grouped(int(t.Max)))
}

// printFact writes one line of a result's summary.
func printFact(w io.Writer, label, format string, args ...any) {
	fmt.Fprintf(w, "%-12s %s\n", label, printable(fmt.Sprintf(format, args...)))
}

func printPrediction(w io.Writer, ticks, corrections uint64) {
	if ticks > 0 {
		printFact(w, "prediction", "%s, %s", text.Count(ticks, "tick", "ticks"), text.Count(corrections, "correction", "corrections"))
	}
}

func printFaults(w io.Writer, faults uint64) {
	if faults > 0 {
		printFact(w, "faults", "%s in the game's handlers and callbacks: see the log", text.Grouped(faults))
	}
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "NO"
}
