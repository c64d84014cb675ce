package web_test

import (
	"encoding/binary"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

var sessions = []string{"testdata/v1/session_clean.json", "testdata/v1/session_lossy.json"}

// goldenValue encodes to Bytes, which decode to Decoded. Without a Value the bytes must be
// refused, and without Bytes the value.
type goldenValue struct {
	Type    *codec.Type     `json:"type"`
	Value   json.RawMessage `json:"value,omitempty"`
	Bytes   *hexBytes       `json:"bytes,omitempty"`
	Decoded json.RawMessage `json:"decoded,omitempty"`
}

func TestValuesHaveTheirGoldenBytes(t *testing.T) {
	const path = "testdata/v1/values.json"
	values := readJSON[[]goldenValue](t, path)
	for i := range values {
		v := &values[i]
		require.NoError(t, v.Type.Validate())
		if v.Value == nil {
			n, err := v.Type.Check(*v.Bytes)
			assert.True(t, err != nil || n < len(*v.Bytes), "%v takes %x", v.Type, *v.Bytes)
			continue
		}
		encoded, err := v.Type.FromJSON(nil, v.Value)
		if v.Bytes == nil {
			assert.Error(t, err, "%v takes %s", v.Type, v.Value)
			continue
		}
		require.NoError(t, err, "%v", v.Type)
		decoded, _, err := v.Type.AppendJSON(nil, encoded)
		require.NoError(t, err)
		assert.Equal(t, *v.Bytes, hexBytes(encoded), "%v", v.Type)
		assert.JSONEq(t, string(v.Decoded), string(decoded))
	}
}

// playback sends one direction of a recording. It blanks the acknowledgements, which are of another
// run's frames, so that when and how much a side sends can change within a version of the wire.
type playback struct {
	conn      netsys.Conn
	keepSeen  bool
	remainder []byte
}

func (p *playback) send(t *testing.T, step traffic) {
	var stream []byte
	for p.remainder = append(p.remainder, step.Stream...); ; {
		kind, body, size, err := wire.SplitMessage(p.remainder, 1<<20)
		require.NoError(t, err)
		if size == 0 {
			break
		}
		if kind == wire.TypeCommit && !p.keepSeen {
			body = blank(body, 1)
		}
		stream = append(append(binary.AppendUvarint(stream, uint64(len(body)+1)), byte(kind)), body...)
		p.remainder = p.remainder[size:]
	}
	var datagrams [][]byte
	for _, d := range step.Datagrams {
		d = blank(blank(d, 4), 5)
		if !p.keepSeen {
			d = blank(d, 3)
		}
		datagrams = append(datagrams, d)
	}
	require.NoError(t, p.conn.Send(stream, datagrams))
}

// blank returns a frame with one varint of its header set to 0.
func blank(frame []byte, field int) []byte {
	start, size := 0, 0
	for range field + 1 {
		start += size
		_, size = binary.Uvarint(frame[start:])
	}
	return append(append(frame[:start:start], 0), frame[start+size:]...)
}

func TestTheGoClientFollowsTheGoldenSessions(t *testing.T) {
	for _, path := range sessions {
		r, p, network := readJSON[recording](t, path), &parade{}, simnet.New(0)
		client, err := tickwire.NewClient(p.game(), network.Dial(netsys.Conditions{}).Conn(), tickwire.ClientConfig{})
		require.NoError(t, err)
		conn, _ := network.Accept()
		server := playback{conn: conn}
		for _, step := range r.Down {
			require.NoError(t, err)
			server.send(t, step)
			network.Advance(1)
			err = client.Step()
		}
		assert.ErrorContains(t, err, string(netsys.MatchEnded), path)
		assert.True(t, client.Converged(), path)
		assert.Equal(t, r.Heard, p.heard, path)
	}
}

// The lossy session will not do here: it names the ticks of a server that heard it late.
func TestTheGoServerFollowsTheCleanGoldenSession(t *testing.T) {
	r, p, network := readJSON[recording](t, sessions[0]), &parade{}, simnet.New(0)
	server := newServer(t, p, network)
	client := playback{conn: network.Dial(netsys.Conditions{}).Conn(), keepSeen: true}
	for _, step := range r.Up[:paradeTicks] {
		client.send(t, step)
		network.Advance(1)
		require.NoError(t, server.Step())
	}
	assert.Equal(t, r.Ran, p.ran)
	assert.Equal(t, 300, p.nudges)
	assert.Equal(t, 40, p.strode)
}
