package journal

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// maxDatagram is more than any transport hands on. A larger one is damage.
const maxDatagram = 64 << 10

// playedConn answers as a tap's connection did. What is sent on it goes nowhere.
type playedConn struct {
	player *Player
	id     uint32
	// listed is set while it is among the player's answering connections.
	listed bool

	// answers is, by kind, those of this tick, of which taken have been given.
	answers [rttChanged][]answer
	taken   [rttChanged]int
	// last is, by kind, the figures as they were last read.
	last [connKinds]figures
}

type answer struct {
	// skip is how many calls come first, and get nothing.
	skip       int
	bytes      []byte
	why        *netsys.Disconnect
	pageClosed bool
}

func (c *playedConn) load(k kind, skip int, r *varint.Reader) {
	a := answer{skip: skip}
	switch k {
	case pathChanged, rttChanged, countersChanged:
		c.last[k].add(r) // a session asks for its path once in a tick
		return
	case linkEnded:
		a.why, a.pageClosed = new(readWhy(r)), readFlag(r)
	case goodbyeHeard, sendRefused:
		a.why = new(readWhy(r))
	default:
		a.bytes = r.Rest
	}
	if k == datagramRead && len(a.bytes) > maxDatagram {
		r.Fail(fmt.Errorf("a datagram has %d bytes", len(a.bytes)))
	}
	c.answers[k] = append(c.answers[k], a)
}

func (f *figures) add(r *varint.Reader) {
	for i := 0; i < len(f) && r.More(); i++ {
		change, size := binary.Varint(r.Rest)
		if size <= 0 {
			r.Fail(varint.ErrNumber)
			return
		}
		r.Take(uint64(size))
		f[i] += change
	}
}

func (c *playedConn) forget() {
	for k := range c.answers {
		clear(c.answers[k])
		c.answers[k], c.taken[k] = c.answers[k][:0], 0
	}
	c.listed = false
}

// next returns the answer to this call, or nil if it had none.
func (c *playedConn) next(k kind) *answer {
	if c.taken[k] == len(c.answers[k]) {
		return nil
	}
	a := &c.answers[k][c.taken[k]]
	if a.skip > 0 {
		a.skip--
		return nil
	}
	c.taken[k]++
	return a
}

func (c *playedConn) ReadStream(buf []byte) []byte {
	if a := c.next(streamRead); a != nil {
		return append(buf, a.bytes...)
	}
	return buf
}

func (c *playedConn) ReadDatagram() ([]byte, bool) {
	if a := c.next(datagramRead); a != nil {
		return a.bytes, true
	}
	return nil, false
}

func (c *playedConn) Stats() netsys.Stats {
	f := c.last[pathChanged]
	size := func(n int64) int { return int(min(max(n, 0), math.MaxInt32)) }
	return netsys.Stats{RTT: time.Duration(max(f[0], 0)), Window: size(f[1]), Backlog: size(f[2]), PacketsLost: uint64(f[3])}
}

func (c *playedConn) RTT() time.Duration { return time.Duration(max(c.last[rttChanged][0], 0)) }

func (c *playedConn) Counters() netsys.Stats { return c.last[countersChanged].asCounters() }

func (*playedConn) Traffic() netsys.Stats { return netsys.Stats{} }

func (c *playedConn) Err() error {
	switch a := c.next(linkEnded); {
	case a == nil:
		return nil
	case a.pageClosed:
		return contract.ErrPageClosed
	default:
		return a.why
	}
}

func (c *playedConn) Send(stream []byte, datagrams [][]byte) error {
	size := len(stream)
	for _, d := range datagrams {
		size += len(d)
	}
	_ = c.player.Spend(size / sentPerCost) // the next record is refused
	if a := c.next(sendRefused); a != nil {
		return a.why
	}
	return nil
}

func (c *playedConn) Overclaimed() bool { return c.next(overclaimed) != nil }

func (c *playedConn) PeerGoodbye() (netsys.Disconnect, bool) {
	if a := c.next(goodbyeHeard); a != nil {
		return *a.why, true
	}
	return netsys.Disconnect{}, false
}

func (*playedConn) CloseWithGoodbye([]byte, netsys.Disconnect) {}

func (c *playedConn) Close() { delete(c.player.open, c.id) }
