package replay

import (
	"errors"
	"iter"
	"math"
	"time"

	"github.com/tickwire/tickwire/components"
)

// maxPlayers is far more than any server holds at once. A roster with more is damage.
const maxPlayers = 1 << 20

// Tick is what happened in one step of the server. [Reader.Entities] has the state at its end.
type Tick struct {
	Number components.Tick
	// Played is false while the match waits for its players, and while it ends.
	Played bool
	// Took is the server's time for the tick, to the microsecond.
	Took    time.Duration
	Traffic Traffic
	Scene   string
	// Players is the peers that are in the match. Ticks share it until it changes.
	Players []Player
	// Destroyed is the entities that went in this tick, in their final state.
	Destroyed []*Entity

	game         *game
	calls, costs []byte
}

// Player is a peer.
type Player struct {
	Peer      components.PeerID
	Name      string
	Spectator bool
}

// Traffic is what the server sent and received in a tick, over all its connections.
type Traffic struct {
	// BytesSent and BytesReceived count UDP payload.
	BytesSent, BytesReceived uint64
	// Updates counts the state records that were sent, and UpdateBytes their size.
	Updates, UpdateBytes uint64
}

// Cost is what the server sent for one method: a delivery for each receiver of each call.
type Cost struct {
	Method            string
	Deliveries, Bytes uint64
}

// Calls yields the calls that the server received, and then those that it sent, each in their order.
func (t Tick) Calls() iter.Seq[Call] { return items(t.calls, t.game.readCall) }

// Costs yields a cost for each method that the server sent.
func (t Tick) Costs() iter.Seq[Cost] { return items(t.costs, t.game.readCost) }

// items decodes a section as it is asked for, since a few bytes make an item many times their size.
func items[T any](section []byte, read func(*cursor) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for c := newCursor(section); c.More(); {
			if !yield(read(&c)) {
				return
			}
		}
	}
}

func checked[T any](c *cursor, read func(*cursor) T) []byte {
	ahead := *c
	c.each(func(item *cursor) { read(item) })
	return ahead.Sized()
}

func (g *game) readCost(c *cursor) Cost {
	return Cost{Method: g.readMethod(c).name, Deliveries: c.Uint64(), Bytes: c.Uint64()}
}

// readTick applies the tick after last to the world.
func (w *world) readTick(c *cursor, last Tick) Tick {
	t := Tick{Number: last.Number + 1, Scene: last.Scene, Players: last.Players, game: w.game}
	if t.Number == math.MaxUint32 {
		c.Fail(errors.New("it has too many ticks"))
	}
	t.Played, t.Took = c.UpTo(1) == 1, time.Duration(c.UpTo(math.MaxInt64/1000))*time.Microsecond
	t.Traffic = Traffic{c.Uint64(), c.Uint64(), c.Uint64(), c.Uint64()}
	t.readRoster(c)
	c.each(w.readWhole)
	c.each(w.readChange)
	c.each(func(item *cursor) { t.Destroyed = append(t.Destroyed, w.readDestroyed(item)) })
	t.calls, t.costs = checked(c, w.readCall), checked(c, w.readCost)
	return t
}

func (t *Tick) readRoster(c *cursor) {
	roster := newCursor(c.Sized())
	if !roster.More() {
		return
	}
	t.Scene, t.Players = string(roster.Sized()), nil
	for roster.More() {
		t.Players = append(t.Players, Player{Peer: roster.peer(), Spectator: roster.UpTo(1) == 1, Name: string(roster.Sized())})
		if len(t.Players) > maxPlayers {
			roster.Fail(errors.New("it has too many players"))
		}
	}
	c.Fail(roster.Err())
}
