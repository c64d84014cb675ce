// Package collections has the scenes that measure what a change to a large component costs, for
// the tests that pin the figures and the benchmarks that print them.
package collections

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Item is an element of six bytes.
type Item struct {
	Kind  uint32
	Count uint16
}

// Belongings is a large component.
type Belongings struct {
	Slots [200]uint16
	Stock map[string]int32
	Log   []string
	Items []Item
}

// Line returns a line of 60 bytes.
func Line(n int) string { return fmt.Sprintf("line %055d", n) }

// Full returns 200 slots, 100 keys, 100 lines and 400 items.
func Full() Belongings {
	b := Belongings{Stock: map[string]int32{}}
	for i := range 100 {
		b.Stock[fmt.Sprintf("item-%03d", i)], b.Log = int32(i), append(b.Log, Line(i))
	}
	for i := range uint32(400) {
		b.Items = append(b.Items, Item{i, 1})
	}
	return b
}

// Edit is a change to a full component. N counts the edits so far.
type Edit func(b *Belongings, n int)

// ChangeSlot changes one slot.
func ChangeSlot(b *Belongings, n int) { b.Slots[(150+n)%200]++ }

// ChangeKey changes the value of one key.
func ChangeKey(b *Belongings, n int) { b.Stock[fmt.Sprintf("item-%03d", (80+n)%100)]++ }

// DeleteKey deletes one key.
func DeleteKey(b *Belongings, n int) { delete(b.Stock, fmt.Sprintf("item-%03d", (80+n)%100)) }

// Scroll drops the log's first line and adds one at its end.
func Scroll(b *Belongings, n int) { b.Log = append(b.Log[1:], Line(100+n)) }

// Trade changes an item, takes another out of the middle and adds one at the end.
func Trade(b *Belongings, n int) {
	b.Items[n*37%400].Count++
	at := n * 91 % 400
	b.Items = append(append(b.Items[:at], b.Items[at+1:]...), Item{uint32(400 + n), 1})
}

// Rewrite changes every item.
func Rewrite(b *Belongings, n int) {
	for i := range b.Items {
		b.Items[i] = Item{uint32(400*(n+1) + i), uint16(n)}
	}
}

// Scene is one entity with full belongings, and one client that watches it.
type Scene struct {
	Revision  int
	RoundTrip time.Duration
	// Still keeps the entity from moving, so that an edit pays for its own datagrams.
	Still   bool
	Options []replica.ComponentOption
}

// play makes an edit in each of the first ticks, and returns the bytes to and from the client, and how many positions it got.
func (s Scene) play(tb testing.TB, edit Edit, edits, ticks int) (down, up, moves int) {
	proto := schema.New("collections")
	replica.Declare[Belongings](proto, "Belongings", s.Options...)
	hero := replica.DeclareKind(proto, "Hero")
	game := tickwire.Game{Schema: proto, Client: func(c *tickwire.Client) error {
		hero.OnMove(c.World, func(ecs.Entity, components.Transform, components.Transform) { moves++ })
		return nil
	}}
	m := matchtest.NewWith(tb, game, matchtest.Config{Link: netsys.Conditions{Latency: s.RoundTrip / 2}})
	w, c := m.Server.World, m.Connect(game, tickwire.ClientConfig{Revision: s.Revision})
	e := hero.Spawn(w, components.Nobody(), ecs.With(Full()))
	m.Await(c)
	m.Step(w.TickRate())
	at, _ := ecs.Get[components.Transform](w, e)
	b, _ := ecs.Get[Belongings](w, e)
	for n := range ticks {
		if n < edits {
			edit(b, n)
		}
		if !s.Still {
			at.Position.X += 0.1
		}
		m.Step(1)
	}
	m.Step(w.TickRate())
	traffic := c.Stats().Traffic
	got, _ := ecs.Get[Belongings](c.World, c.Replica(e))
	require.Equal(tb, b, got)
	require.True(tb, m.Finish())
	return int(traffic.BytesReceived), int(traffic.BytesSent), moves
}

// Cost returns the UDP payload, to the client and from it, that one edit adds to a run without it.
func (s Scene) Cost(tb testing.TB, edit Edit) (down, up int) {
	down, up, _ = s.play(tb, edit, 1, 30)
	downWithout, upWithout, _ := s.play(tb, edit, 0, 30)
	return down - downWithout, up - upWithout
}

// Moves returns the share of the entity's positions that the client gets while it is edited in every tick.
func (s Scene) Moves(tb testing.TB, edit Edit) float64 {
	const ticks = 300
	_, _, moves := s.play(tb, edit, ticks, ticks)
	return float64(moves) / ticks
}
