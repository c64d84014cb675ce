package revision2_test

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/simnet"
)

var recordTo = flag.String("record", "", "play the sessions, and write them to new files in this folder")

var sessions = []struct {
	name     string
	link     netsys.Conditions
	sendRate int
}{
	{"clean", netsys.Conditions{Latency: 30 * time.Millisecond}, 0},
	{"lossy", netsys.Conditions{Latency: 40 * time.Millisecond, Jitter: 50 * time.Millisecond, Loss: 0.15, Duplicate: 0.1}, 0},
	{"lossy_15hz", netsys.Conditions{Latency: 40 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1}, 15},
}

// sample is one session. testdata/README.md describes it.
type sample struct {
	Client side `json:"client"`
	Server side `json:"server"`
}

type side struct {
	Steps   []step                      `json:"steps"`
	Events  []string                    `json:"events"`
	Stepped string                      `json:"stepped"`
	Steered map[components.Tick]float32 `json:"steered,omitempty"`
}

// step is what reached one side before one of its steps, and how a client's state then differed from before.
type step struct {
	Stream    []byte            `json:"stream,omitempty"`
	Datagrams [][]byte          `json:"datagrams,omitempty"`
	State     map[string]string `json:"state,omitempty"`
}

func eachSample(t *testing.T, test func(t *testing.T, s sample, sendRate int)) {
	for _, session := range sessions {
		t.Run(session.name, func(t *testing.T) {
			file, err := os.Open("testdata/" + session.name + ".json.gz")
			require.NoError(t, err)
			defer file.Close()
			text, err := gzip.NewReader(file)
			require.NoError(t, err)
			var s sample
			require.NoError(t, json.NewDecoder(text).Decode(&s))
			test(t, s, session.sendRate)
		})
	}
}

func newServer(t *testing.T, network netsys.Transport, sendRate int) (*fair, *tickwire.Server) {
	f := newFair()
	server, err := tickwire.NewServer(f.game(), network, tickwire.ServerConfig{
		Ticks: playTicks, SendRate: sendRate, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return f, server
}

func newClient(t *testing.T, conn netsys.Conn) (*fair, *tickwire.Client) {
	f := newFair()
	rpc.Message[bool](f.schema, "Spare", rpc.Reliable) // with another schema, it is sent the server's manifest
	client, err := tickwire.NewClient(f.game(), conn, tickwire.ClientConfig{Revision: 2, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	require.NoError(t, err)
	return f, client
}

// state is the newest that a client has had from the server. It leaves out what the client predicts
// or interpolates, which a later client may do better.
func (f *fair) state(c *tickwire.Client) map[string]string {
	w, state := c.World, map[string]string{}
	state["view"] = fmt.Sprintf("%.3f, with %d crates", c.ViewProgress(), len(slices.Collect(f.crates.All(w))))
	pose := func(t components.Transform) string { return fmt.Sprintf("%.3f", t) }
	for e := range f.ground.All(w) {
		state["ground"] = fmt.Sprint(replica.IDOf(w, e))
	}
	for e := range f.drone.All(w) {
		id := replica.IDOf(w, e)
		state[fmt.Sprint("drone ", id)] = pose(*get[components.Transform](w, e))
		g := get[gauges](w, e)
		state[fmt.Sprint("gauges ", id)] = fmt.Sprintf("%d %.2f %.2f", g.Fuel, g.Heat, g.Drift)
	}
	for e := range f.rider.All(w) {
		if parent, local, ok := replica.Parent(w, e); ok {
			state["rider"] = fmt.Sprint("on ", replica.IDOf(w, parent), " at ", pose(local))
		}
	}
	for e := range f.booth.All(w) {
		state["stall"], state["ledger"] = fmt.Sprint(*get[stall](w, e)), fmt.Sprint(*get[ledger](w, e))
	}
	return state
}

// recorder notes what is read from its connection.
type recorder struct {
	netsys.Conn
	read step
}

func (r *recorder) ReadStream(buf []byte) []byte {
	all := r.Conn.ReadStream(buf)
	r.read.Stream = append(r.read.Stream, all[len(buf):]...)
	return all
}

func (r *recorder) ReadDatagram() ([]byte, bool) {
	d, ok := r.Conn.ReadDatagram()
	if ok {
		r.read.Datagrams = append(r.read.Datagrams, slices.Clone(d))
	}
	return d, ok
}

func (r *recorder) take() (s step) {
	s, r.read = r.read, step{}
	return s
}

type recordingNetwork struct {
	*simnet.Network
	recorder recorder
}

func (n *recordingNetwork) Accept() (netsys.Conn, bool) {
	conn, ok := n.Network.Accept()
	if !ok {
		return nil, false
	}
	n.recorder.Conn = conn
	return &n.recorder, true
}

func TestRecordNewSamples(t *testing.T) {
	if *recordTo == "" {
		t.Skip("-record names no folder")
	}
	for _, session := range sessions {
		s := record(t, session.link, session.sendRate)
		file, err := os.OpenFile(*recordTo+"/"+session.name+".json.gz", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		require.NoError(t, err, "a sample is never rewritten")
		text := gzip.NewWriter(file)
		require.NoError(t, json.NewEncoder(text).Encode(s))
		require.NoError(t, text.Close())
		require.NoError(t, file.Close())
	}
}

func record(t *testing.T, link netsys.Conditions, sendRate int) (s sample) {
	network := &recordingNetwork{Network: simnet.New(1)}
	served, server := newServer(t, network, sendRate)
	conn := &recorder{Conn: network.Dial(link).Conn()}
	played, client := newClient(t, conn)
	var last map[string]string
	for err := error(nil); err == nil; network.Advance(time.Second / 30) {
		require.Less(t, len(s.Client.Steps), 2*playTicks, "the session does not end")
		if _, over := server.Outcome(); !over {
			require.NoError(t, server.Step())
			s.Server.Steps = append(s.Server.Steps, network.recorder.take())
		}
		err = client.Step()
		step := conn.take()
		if err == nil {
			now := played.state(client)
			step.State = maps.Clone(now)
			maps.DeleteFunc(step.State, func(key, value string) bool { return last[key] == value })
			last = now
		}
		s.Client.Steps = append(s.Client.Steps, step)
	}
	require.True(t, client.Converged())
	require.Equal(t, served.stepped, played.stepped)
	s.Client.Events, s.Client.Stepped = played.events, played.stepped
	s.Server.Events, s.Server.Stepped, s.Server.Steered = served.events, served.stepped, served.steered
	return s
}
