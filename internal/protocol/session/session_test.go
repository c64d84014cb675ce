package session_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// pair is a sender and a receiver on a simulated link.
type pair struct {
	link             *simnet.Link
	sender, receiver *session.Session
	stamp            components.Tick
}

func newPair(c netsys.Conditions) *pair {
	network := simnet.New(1)
	link := network.Dial(c)
	conn, _ := network.Accept()
	config := session.Config{TickRate: 30, MaxMessage: 1 << 20, Timeout: 30, StallTimeout: 90}
	p := &pair{link: link, sender: session.New(conn, config), receiver: session.New(link.Conn(), config)}
	p.sender.Config.FromClient = true
	return p
}

func (p *pair) send(commit bool, datagrams int) {
	p.stamp++
	p.sender.Begin(p.stamp, new(session.Buffers))
	if commit {
		p.sender.Commit(&wire.Sections{wire.Calls: {1}})
	}
	for range datagrams {
		p.sender.Datagram(&wire.Sections{wire.State: {1}})
	}
	p.sender.Flush()
}

func frames(s *session.Session) (due []string) {
	s.Poll()
	for f, ok := s.Next(); ok; f, ok = s.Next() {
		switch {
		case f.Commit:
			due = append(due, fmt.Sprint("commit ", f.Stamp))
		case f.Early:
			due = append(due, fmt.Sprint("early ", f.Seq))
		default:
			due = append(due, fmt.Sprint("datagram ", f.Seq))
		}
	}
	return due
}

// acknowledge returns what the sender hears of its datagrams.
func (p *pair) acknowledge() (newest uint32, missing uint64) {
	p.sender.OnAck = func(n uint32, m uint64) { newest, missing = n, m }
	p.receiver.Begin(p.stamp, new(session.Buffers))
	p.receiver.Datagram(&wire.Sections{})
	p.receiver.Flush()
	frames(p.sender)
	return newest, missing
}

func TestADatagramWaitsAtItsGateAndIsAcknowledgedOnlyThen(t *testing.T) {
	p := newPair(netsys.Conditions{})
	p.link.Down.HoldStream()
	p.send(true, 1)
	p.send(true, 1)
	assert.Equal(t, []string{"early 1", "early 2"}, frames(p.receiver))
	assert.Empty(t, frames(p.receiver))
	newest, _ := p.acknowledge()
	assert.Zero(t, newest)
	p.link.Down.ReleaseStream()
	assert.Equal(t, []string{"commit 1", "datagram 1", "commit 2", "datagram 2"}, frames(p.receiver))
	newest, _ = p.acknowledge()
	assert.EqualValues(t, 2, newest)
	assert.EqualValues(t, 2, p.sender.Seen())
}

func TestOnlyTheNewestHeldDatagramsAreKept(t *testing.T) {
	p := newPair(netsys.Conditions{})
	p.link.Down.HoldStream()
	for range 20 {
		p.send(p.stamp == 0, 30)
		frames(p.receiver)
	}
	p.link.Down.ReleaseStream()
	due := frames(p.receiver)
	assert.Len(t, due, 1+256)
	assert.Equal(t, "datagram 345", due[1])
}

func TestADatagramComesOnceAndGapsAreReported(t *testing.T) {
	p := newPair(netsys.Conditions{})
	arrive := func(seqs ...uint32) []string {
		for _, seq := range seqs {
			require.NoError(t, p.link.Conn().Send(nil, [][]byte{wire.AppendDatagram(nil, wire.Header{Seq: seq}, &wire.Sections{})}))
		}
		return frames(p.sender)
	}
	assert.Equal(t, []string{"datagram 3", "datagram 1"}, arrive(3, 1, 3, 0, 1))
	assert.Equal(t, []string{"datagram 1500", "datagram 1025"}, arrive(1500, 1025, 2, 3), "too old to know")

	p = newPair(netsys.Conditions{})
	p.send(false, 1)
	p.link.Down.DropDatagrams(2)
	p.send(false, 4)
	frames(p.receiver)
	newest, missing := p.acknowledge()
	assert.Equal(t, []uint64{5, 0b0110}, []uint64{uint64(newest), missing})
}

func TestASessionEndsWithAReasonAtWhatIsNotTheProtocol(t *testing.T) {
	commit := func(h wire.Header) []byte { return wire.AppendCommit(nil, h, &wire.Sections{}) }
	for want, stream := range map[string][]byte{
		"malformed: a message has no valid length":                 {0},
		"malformed: commit 2 came after commit 2":                  bytes.Repeat(commit(wire.Header{Stamp: 2}), 2),
		"malformed: it acknowledged something that was never sent": commit(wire.Header{Stamp: 1, Seen: 1}),
		"malformed: expected a message of type 3 and got type 1":   wire.AppendHello(nil, wire.Hello{}),
		"over_limit: message too long":                             {0xff, 0xff, 0xff, 0x01},
		"left: made_up: one line":                                  wire.AppendGoodbye(nil, wire.Goodbye{Reason: "made_up", Detail: "one\nline"}),
	} {
		p := newPair(netsys.Conditions{})
		require.NoError(t, p.link.Conn().Send(stream, nil))
		frames(p.sender)
		require.NotNil(t, p.sender.Ended(), want)
		assert.ErrorContains(t, p.sender.Ended(), want)
	}
}

func TestAnEndingNeverOvertakesACommit(t *testing.T) {
	p := newPair(netsys.Conditions{})
	p.send(true, 0)
	p.sender.Abandon(&netsys.Disconnect{Reason: netsys.Left})
	assert.Equal(t, []string{"commit 1"}, frames(p.receiver))
	assert.EqualError(t, p.receiver.Ended(), "link_failed: the connection closed without a goodbye")
}

func TestDatagramsLeaveABackloggedStreamHalfOfTheLink(t *testing.T) {
	p := newPair(netsys.Conditions{Latency: 50 * time.Millisecond, Bandwidth: 30_000})
	buffers := new(session.Buffers)
	p.sender.Begin(1, buffers)
	p.sender.Commit(&wire.Sections{wire.State: make([]byte, 200_000)})
	p.sender.Flush()
	for range 90 {
		p.sender.Begin(2, buffers)
	}
	assert.Positive(t, p.sender.Backlog())
	assert.InDelta(t, 500, p.sender.Allowance(), 1)
}

func TestTheBudgetSavesLittleAndPaysOffALargeCommitInASecond(t *testing.T) {
	p := newPair(netsys.Conditions{Latency: 50 * time.Millisecond, Bandwidth: 30_000})
	for range 50 {
		p.sender.Begin(1, new(session.Buffers))
	}
	assert.InDelta(t, 1000+2*netsys.MaxDatagram, p.sender.Allowance(), 1)
	p.sender.Commit(&wire.Sections{wire.State: make([]byte, 500_000)})
	ticks := 0
	for ; p.sender.Spare() <= 0; ticks++ {
		assert.GreaterOrEqual(t, p.sender.Allowance(), 499, "datagrams keep half of the link meanwhile")
		p.sender.Begin(2, new(session.Buffers))
	}
	assert.InDelta(t, 30, ticks, 1)
}

func TestASessionEndsAsALostLinkBeforeItsDatagramNumbersWrap(t *testing.T) {
	p := newPair(netsys.Conditions{})
	p.sender.SkipDatagrams(math.MaxUint32 - 40)
	for stamp := components.Tick(1); stamp < 50 && p.sender.Ended() == nil; stamp++ {
		p.sender.Begin(stamp, new(session.Buffers))
		p.sender.Datagram(&wire.Sections{})
		p.sender.Flush()
	}
	frames(p.receiver)
	assert.EqualError(t, p.receiver.Ended(), "link_failed: the connection has used up its datagram numbers: resume on a new one")
}
