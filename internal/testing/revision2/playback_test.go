package revision2_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

func parse(t *testing.T, datagram []byte) (f wire.Frame) {
	require.NoError(t, new(wire.Packing).ParseDatagram(&f, datagram))
	return f
}

// playback is the recorded side of a connection. What it recorded acknowledges the frames of another
// run. So it blanks the acknowledgements of datagrams, and has seen no later commit than the live side
// has sent. When and how much a side sends can then change within the revision.
type playback struct {
	conn          netsys.Conn
	heard, unsent []byte
	lastCommit    components.Tick
}

// split returns the whole messages of a stream, with f applied to each commit, and the rest.
func split(t *testing.T, stream []byte, f func(*wire.Frame)) (whole, rest []byte) {
	for {
		kind, body, size, err := wire.SplitMessage(stream, 1<<20)
		require.NoError(t, err)
		switch {
		case size == 0:
			return whole, stream
		case kind == wire.TypeCommit:
			var commit wire.Frame
			require.NoError(t, commit.ParseCommit(body))
			f(&commit)
			whole = wire.AppendCommit(whole, commit.Header, &commit.Sections)
		default:
			whole = append(whole, stream[:size]...)
		}
		stream = stream[size:]
	}
}

func (p *playback) send(t *testing.T, s step) {
	_, p.heard = split(t, p.conn.ReadStream(p.heard), func(f *wire.Frame) { p.lastCommit = f.Stamp })
	adapt := func(f *wire.Frame) { f.Ack, f.Missing, f.Seen = 0, 0, min(f.Seen, p.lastCommit) }
	var stream []byte
	stream, p.unsent = split(t, append(p.unsent, s.Stream...), adapt)
	var datagrams [][]byte
	for _, d := range s.Datagrams {
		f := parse(t, d)
		adapt(&f)
		datagrams = append(datagrams, new(wire.Packing).AppendDatagram(nil, f.Header, &f.Sections))
	}
	require.NoError(t, p.conn.Send(stream, datagrams))
}

func TestTheClientFollowsARecordedServer(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, _ int) {
		network := simnet.New(0)
		f, client := newClient(t, network.Dial(netsys.Conditions{}).Conn())
		conn, _ := network.Accept()
		server := playback{conn: conn}
		want, last := map[string]string{}, len(s.Client.Steps)-1
		for i, step := range s.Client.Steps[:last] {
			server.send(t, step)
			network.Advance(time.Second / 30)
			require.NoError(t, client.Step(), "step %d", i)
			maps.Copy(want, step.State)
			require.Equal(t, want, f.state(client), "step %d", i)
		}
		server.send(t, s.Client.Steps[last])
		assert.ErrorContains(t, client.Step(), string(netsys.MatchEnded))
		assert.True(t, client.Converged())
		assert.Zero(t, client.Stats().Faults)
		assert.ElementsMatch(t, s.Client.Events, f.events, "each predicted rocket is the server's, and each call knows its tick")
		assert.Equal(t, s.Server.Stepped, f.stepped, "the prediction has the server's unrounded state")
	})
}

func TestTheServerFollowsARecordedClient(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, sendRate int) {
		network := simnet.New(0)
		f, server := newServer(t, network, sendRate)
		link := network.Dial(netsys.Conditions{})
		client := playback{conn: link.Conn()}
		var answers []step
		link.Down.Tap(func(_ []byte, datagrams [][]byte) {
			for _, d := range datagrams {
				answers = append(answers, step{Datagrams: [][]byte{slices.Clone(d)}})
			}
		})
		for i, step := range s.Server.Steps[:playTicks] {
			client.send(t, step)
			require.NoError(t, server.Step(), "step %d", i)
			network.Advance(time.Second / 30)
		}
		assert.Empty(t, server.Stats().Disconnects)
		assert.Zero(t, server.Stats().Faults)
		assert.Equal(t, s.Server.Steered, f.steered)
		assert.Equal(t, s.Server.Events, f.events)
		assert.Equal(t, s.Server.Stepped, f.stepped)
		// A server that had another checksum than the client's would answer every Clock with exact state.
		sections := count(t, answers)
		assert.Positive(t, sections[wire.Exact])
		assert.Less(t, sections[wire.Exact], sections[wire.Timing]*2/3)
	})
}

// The intervals only move what a client interpolates, which playback does not compare.
func TestARecordedWelcomeStillGivesItsIntervals(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, sendRate int) {
		var stream []byte
		for _, step := range s.Client.Steps {
			stream = append(stream, step.Stream...)
		}
		_, body, _, err := wire.SplitMessage(stream, 1<<20)
		require.NoError(t, err)
		var welcome wire.Welcome
		require.NoError(t, json.Unmarshal(body, &welcome))

		send := map[int]int{0: 1, 15: 2}[sendRate]
		assert.Equal(t, 2, welcome.Revision)
		assert.Equal(t, send, max(welcome.SendInterval, 1))
		assert.Equal(t, []int{6, send, send, send, send, send, send}, welcome.UpdateIntervals, "the kinds are sorted, with Booth first")
	})
}

// count returns how many datagrams have each section.
func count(t *testing.T, steps []step) map[wire.Section]int {
	counts := map[wire.Section]int{}
	for _, s := range steps {
		for _, d := range s.Datagrams {
			for tag, section := range parse(t, d).Sections {
				counts[wire.Section(tag)] += min(len(section), 1)
			}
		}
	}
	return counts
}

func TestEachSampleHasTheSectionsAndTheFormsOfRevision2(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, _ int) {
		down := count(t, s.Client.Steps)
		assert.Positive(t, down[wire.Exact])
		assert.Positive(t, down[wire.Corners])
		assert.Positive(t, count(t, s.Server.Steps)[wire.Checks])

		var steady, steering, numbers int
		progress := map[string]bool{}
		for _, step := range s.Client.Steps {
			if view, ok := step.State["view"]; ok {
				progress[view] = true
			}
			for _, d := range step.Datagrams {
				var item motion.Item
				for r := motion.Read(parse(t, d).Sections[wire.Motion]); r.Next(&item); {
					numbers += len(item.Numbers)
					if item.Form != 0 {
						steering++
					} else if item.Newer != 0 {
						steady++
					}
				}
			}
		}
		assert.Positive(t, min(steady, steering, numbers))
		assert.Greater(t, len(progress), 2, "the view comes in parts")
	})
}
