package behaviour_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
)

// forger is a client of the yard that writes its own bytes, and so skips a client's checks.
type forger struct {
	t           *testing.T
	match       *matchtest.Match
	conn        netsys.Conn
	id          components.PeerID
	stamp, seen components.Tick
	unread      []byte
	welcome     wire.Welcome
	goodbye     wire.Goodbye
}

func yardHello() wire.Hello { return wire.Hello{Protocol: wire.Version, Game: "yard"} }

// knock sends the first bytes of a connection, and steps once.
func knock(t *testing.T, m *matchtest.Match, first []byte) *forger {
	t.Helper()
	f := &forger{t: t, match: m, conn: m.Network.Dial(netsys.Conditions{}).Conn()}
	f.send(first)
	return f
}

func joinForger(t *testing.T, m *matchtest.Match) *forger {
	t.Helper()
	f := knock(t, m, wire.AppendHello(nil, yardHello()))
	f.id = f.welcome.Peer
	f.commit(wire.Sections{wire.Calls: f.call("Ready", wire.Call{})})
	return f
}

func (f *forger) send(stream []byte) {
	require.NoError(f.t, f.conn.Send(stream, nil))
	f.match.Step(1)
	f.listen()
}

func (f *forger) listen() {
	f.unread = f.conn.ReadStream(f.unread)
	for {
		kind, body, size, err := wire.SplitMessage(f.unread, math.MaxInt32)
		require.NoError(f.t, err)
		f.unread = f.unread[size:]
		switch kind {
		case wire.TypeWelcome:
			require.NoError(f.t, json.Unmarshal(body, &f.welcome))
		case wire.TypeGoodbye:
			require.NoError(f.t, json.Unmarshal(body, &f.goodbye))
		case wire.TypeCommit:
			var frame wire.Frame
			require.NoError(f.t, frame.ParseCommit(body))
			f.seen = frame.Stamp
		default:
			return
		}
	}
}

func (f *forger) commit(sections wire.Sections) {
	f.listen()
	f.stamp++
	f.send(wire.AppendCommit(nil, wire.Header{Stamp: f.stamp, Seen: f.seen}, &sections))
}

func (f *forger) manifest() *manifest.Manifest {
	m, err := manifest.Parse(f.welcome.Manifest)
	require.NoError(f.t, err)
	return m
}

func (f *forger) call(method string, c wire.Call) []byte {
	index := slices.IndexFunc(f.manifest().Methods, func(m manifest.Method) bool { return strings.HasSuffix(m.Name, method) })
	require.NotEqual(f.t, -1, index, method)
	c.Method = uint32(index)
	return callsSection(c)
}

func (f *forger) write(id components.NetID, component string, value []byte) {
	index := slices.IndexFunc(f.manifest().Components, func(c manifest.Component) bool { return c.Name == component })
	require.NotEqual(f.t, -1, index, component)
	f.commit(wire.Sections{wire.Writes: wire.AppendWrite(nil, wire.Write{ID: id, Component: uint32(index), Bytes: value})})
}

func callsSection(c wire.Call) []byte {
	section, _ := wire.AppendRun(nil, []*wire.Call{&c}, math.MaxInt)
	return section
}
