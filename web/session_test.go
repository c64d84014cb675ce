package web_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

type hexBytes []byte

func (b hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }
func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

// traffic is what goes one way in one step.
type traffic struct {
	Stream    hexBytes   `json:"stream,omitempty"`
	Datagrams []hexBytes `json:"datagrams,omitempty"`
}

// recording is a whole session as the client saw it: in each step it takes Down, and then sends Up.
type recording struct {
	// Heard is what the client's handlers ran, Ran the server's, and Notes the rest of what the client saw.
	Heard journal   `json:"heard"`
	Ran   journal   `json:"ran"`
	Notes []string  `json:"notes"`
	Down  []traffic `json:"down"`
	Up    []traffic `json:"up"`
}

var badLink = netsys.Conditions{Latency: 40 * time.Millisecond, Jitter: 60 * time.Millisecond, Loss: 0.15, Duplicate: 0.1}

// playInNode steps a server and the JavaScript client in turn, over a simulated link.
func playInNode(t *testing.T, seed uint64, c netsys.Conditions) (*parade, recording) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on the PATH")
	}
	node := exec.CommandContext(t.Context(), "node", "test/lockstep.js")
	node.Stderr = os.Stderr
	stdin, err := node.StdinPipe()
	require.NoError(t, err)
	stdout, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	defer node.Wait() //nolint:errcheck // a failure shows as a missing answer
	defer stdin.Close()

	p, network := &parade{}, simnet.New(seed)
	server := newServer(t, p, network)
	conn, ask, answers := network.Dial(c).Conn(), json.NewEncoder(stdin), json.NewDecoder(stdout)
	var r recording
	for r.Notes == nil {
		require.Less(t, len(r.Down), 10*paradeTicks, "the session does not end")
		down := traffic{Stream: conn.ReadStream(nil)}
		for d, ok := conn.ReadDatagram(); ok; d, ok = conn.ReadDatagram() {
			down.Datagrams = append(down.Datagrams, slices.Clone(d))
		}
		var answer struct {
			traffic
			Heard, Notes []string
		}
		require.NoError(t, ask.Encode(down))
		require.NoError(t, answers.Decode(&answer))
		r.Down, r.Up, r.Heard, r.Notes = append(r.Down, down), append(r.Up, answer.traffic), answer.Heard, answer.Notes
		var datagrams [][]byte
		for _, d := range answer.Datagrams {
			datagrams = append(datagrams, d)
		}
		if err := conn.Send(answer.Stream, datagrams); r.Notes == nil {
			require.NoError(t, err)
		}
		network.Advance(time.Second / 60)
		if _, over := server.Outcome(); !over {
			require.NoError(t, server.Step())
		}
		network.Advance(time.Second / 60)
	}
	assert.Zero(t, server.Stats().Faults)
	r.Ran = p.ran
	return p, r
}

func newServer(t *testing.T, p *parade, network netsys.Transport) *tickwire.Server {
	server, err := tickwire.NewServer(p.game(), network, tickwire.ServerConfig{
		Ticks: paradeTicks, WaitFor: 1, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func TestTheJavaScriptClientPlaysAWholeMatch(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if seed > 0 && testing.Short() {
				t.Skip("one match is enough for -short")
			}
			link := badLink
			if seed == 0 {
				link = netsys.Conditions{}
			}
			p, r := playInNode(t, seed, link)
			assert.Equal(t, journal{
				`Pay 5 on 1 from 1`, `Wave "all" on 1 from 1`, `Wave "all_via_server" on 1 from 1`, `Wave "others" on 1 from 1`,
				`Chat "hello" on 0 from 1`, `Price of hat: 3 `, `Price of coat: 0 sold out`,
			}, r.Ran)
			assert.Subset(t, r.Heard, journal{
				`Paid 5 on 1 from 0`, `Wave "all_via_server" on 1 from 1`, `Wave "owner" on 1 from 1`, `Wave "1" on 1 from 1`,
				`Chat "hello!" on 0 from 0`, `Cheer 7 on 6 from 0`, `Cheer 4 on 6 from 0`,
			})
			assert.Len(t, r.Heard, 5+5*3)
			assert.Subset(t, r.Notes, []string{
				"welcome to naïve", "ran here: all", "rope costs 12", "moon: not for sale", "coins 0 to 5", "despawn 4 out_of_view",
				"despawn 6 destroyed", "owner of 5 is 1", "goodbye match_ended", "converged",
			})
			assert.NotContains(t, strings.Join(r.Notes, "\n"), "fault")
			if seed == 0 {
				assert.Equal(t, []int{300, 40}, []int{p.nudges, p.strode}, "on a perfect link every call arrives, and every input is on time")
			} else {
				assert.Greater(t, p.strode, 30, "of 40 inputs")
			}
		})
	}
}

func readJSON[T any](t *testing.T, path string) (value T) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}
