package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/replay"
)

// costs adds up what each method, and the state, made the server receive and send.
type costs struct {
	methods map[string]*cost
	state   cost
	// sent is all the bytes that the server sent.
	sent uint64
}

type cost struct {
	Name string
	// Other marks a row that is no method.
	Other bool
	// Received and Sent count calls. Deliveries and Bytes count only the calls that were sent.
	Received, Sent, Deliveries, Bytes uint64
	// Share is the percentage of all that the server sent.
	Share float64

	// player is the first player on whose account the method was broadcast. A second such player sets
	// many.
	player components.PeerID
	many   bool
}

func (c *costs) of(method string) *cost {
	if c.methods[method] == nil {
		c.methods[method] = &cost{Name: clip(method)}
	}
	return c.methods[method]
}

func (c *costs) add(r *replay.Reader) {
	t := r.Tick()
	c.sent += t.Traffic.BytesSent
	c.state.Deliveries += t.Traffic.Updates
	c.state.Bytes += t.Traffic.UpdateBytes
	for sent := range t.Costs() {
		m := c.of(sent.Method)
		m.Deliveries += sent.Deliveries
		m.Bytes += sent.Bytes
	}
	for call := range t.Calls() {
		if m := c.of(call.Method); call.Received {
			m.Received++
		} else {
			m.noteSent(call, r.Entity(call.Entity))
		}
	}
}

func (c *cost) noteSent(call replay.Call, on *replay.Entity) {
	c.Sent++
	player := call.From
	if player == 0 && on != nil {
		player, _ = on.Owner.Peer()
	}
	if player != 0 && len(call.To) == 0 {
		c.player = cmp.Or(c.player, player)
		c.many = c.many || player != c.player
	}
}

// FanOut is the receivers of the average call.
func (c cost) FanOut() float64 { return float64(c.Deliveries) / float64(max(1, c.Sent)) }

// Quadratic reports whether several players each caused calls that went to several players.
func (c cost) Quadratic() bool { return c.many && c.FanOut() > 1 }

// rows returns the rows with the most bytes first, and last a row for the bytes that those leave out.
func (c *costs) rows() []cost {
	rows := []cost{{Name: "replicated state", Other: true, Deliveries: c.state.Deliveries, Bytes: c.state.Bytes}}
	for _, name := range slices.Sorted(maps.Keys(c.methods)) {
		rows = append(rows, *c.methods[name])
	}
	slices.SortStableFunc(rows, func(a, b cost) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Received, a.Received)) })
	rows = rows[:min(len(rows), maxRows)]
	var listed uint64
	for _, row := range rows {
		listed += row.Bytes
	}
	// A host's own client is sent calls and state, but no packets.
	total := max(c.sent, listed)
	rows = append(rows, cost{Name: "everything else", Other: true, Bytes: total - listed})
	for i := range rows {
		rows[i].Share = 100 * float64(rows[i].Bytes) / float64(max(1, total))
	}
	return rows
}
