package cli_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// learner starts train, and returns its connection, its hello, and a function that waits for its end.
func learner(t *testing.T, flags string) (net.Conn, string, func() ending) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	ended := make(chan ending, 1)
	go func() {
		ended <- call(t, "train "+flags, "--connect", listener.Addr().String())
		listener.Close()
	}()
	conn, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	var header struct {
		Magic           [4]byte
		Version, Length uint32
	}
	require.NoError(t, binary.Read(conn, binary.LittleEndian, &header))
	assert.Equal(t, "TWTR", string(header.Magic[:]))
	assert.EqualValues(t, 1, header.Version)
	hello := make([]byte, header.Length)
	_, err = io.ReadFull(conn, hello)
	require.NoError(t, err)
	return conn, string(hello), func() ending { return <-ended }
}

// These follow docs/training.md, for two matches of one agent.
type (
	resetRequest struct {
		Kind   uint32
		Seeds  [2]uint64
		Chosen [2]bool
	}
	stepRequest struct {
		Kind    uint32
		Actions [2][2]float32
	}
	arrays struct {
		Scores       [2]struct{ Score, Lead float64 }
		Observations [2][3]float32
		Rewards      [2]float32
		Flags        [2]struct{ Terminated, Truncated, Scored bool }
	}
)

func ask[T any](t *testing.T, conn net.Conn, request T) (answer arrays) {
	require.NoError(t, binary.Write(conn, binary.LittleEndian, request))
	require.NoError(t, binary.Read(conn, binary.LittleEndian, &answer))
	return answer
}

func TestTrainSpeaksVersion1(t *testing.T) {
	t.Setenv("TICKWIRE_TOKEN_TRAIN", "abc")
	conn, hello, wait := learner(t, "--matches 2 --bot walker --repeat 50 --ticks 20 --start-hp 7")
	assert.JSONEq(t, `{"token":"abc","game":"runners","env":"runner-1","observations":3,"choices":[3,2],"axes":0,"tick_rate":30,"matches":2,"agents":1}`, hello)
	assert.Zero(t, ask(t, conn, resetRequest{2, [2]uint64{1, 2}, [2]bool{true, true}}).Flags)

	got := ask(t, conn, stepRequest{1, [2][2]float32{{2, 1}, {0, 0}}})
	shouts := float64(got.Rewards[0])
	assert.Greater(t, shouts, 10.0)
	assert.Equal(t, [2]struct{ Score, Lead float64 }{{7 + shouts, shouts}, {7, 0}}, got.Scores)
	assert.True(t, got.Observations[0][0] > 10 && got.Observations[1][0] < -10, "%v", got.Observations)
	assert.Equal(t, [2]struct{ Terminated, Truncated, Scored bool }{{false, true, true}, {false, true, true}}, got.Flags)

	got = ask(t, conn, resetRequest{Kind: 2, Chosen: [2]bool{false, true}})
	assert.True(t, got.Flags[0].Truncated && !got.Flags[1].Truncated)
	conn.Close()
	assert.Equal(t, ending{}, wait())
}

func TestTrainEndsAtARequestThatIsWrong(t *testing.T) {
	for want, request := range map[string]string{
		"its kind is 7":              "\x07\x00\x00\x00",
		"unexpected EOF":             "\x02\x00\x00\x00\x01",
		"match 0 has not been reset": "\x01\x00\x00\x00" + strings.Repeat("\x00", 8),
	} {
		conn, _, wait := learner(t, "")
		_, err := io.WriteString(conn, request)
		require.NoError(t, err)
		if want == "unexpected EOF" {
			conn.Close()
		}
		wait().failsWith(t, 1, want)
	}
}

func TestAWrongPolicyOrTrainCommandIsAUsageError(t *testing.T) {
	call(t, "train").failsWith(t, 2, "--connect is required")
	call(t, "train --connect 127.0.0.1:1 --repeat 2000").failsWith(t, 2, "repeat is 2000")
	call(t, "train --connect 127.0.0.1:1 --matches 70000").failsWith(t, 2, "more than 65536 players")
	call(t, "match --bot p=policy:no-such.json").failsWith(t, 2, "--bot p:", "no-such.json")
	call(t, "tournament --bot walker --bot p=policy:train.go").failsWith(t, 2, "train.go: it is not a policy")
	call(t, "match --bot p=p.json").failsWith(t, 2, "p=policy:FILE")
	call(t, "match --bot p=agent:").failsWith(t, 2, "the command is empty")
}

func TestAGameWithNoEnvironmentKeepsItsSettingsAndSaysWhatItLacks(t *testing.T) {
	game := tickwire.Game{Schema: schema.New("old")}
	replica.DeclareSettings(game.Schema, struct{ Agents, Repeat, Connect int }{})
	for line, want := range map[string]string{
		"train --repeat=4 --connect=127.0.0.1:1":       "cli.Environment",
		"match --agents 3 --bot p=policy:policy.json":  "cli.Environment",
		"match --repeat 3 --bot p=agent:python3":       "cli.Environment",
		"tournament --connect 3 --bot a=b --bot c=d x": "takes only flags",
	} {
		var stderr bytes.Buffer
		assert.NotZero(t, cli.Run(t.Context(), game, strings.Fields(line), io.Discard, &stderr))
		assert.Contains(t, stderr.String(), want, line)
	}
}
