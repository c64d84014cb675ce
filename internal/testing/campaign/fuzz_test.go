package campaign_test

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// A fuzz input is a recording of one direction of a connection: pieces, each a lane, a length of
// two bytes and that many bytes. The corpus starts from recordings of a scripted match, which a
// playBack follows exactly until the first changed byte.

const (
	onStream = iota
	asDatagram
	tickPasses
	lanes
)

const (
	scriptTicks = 24
	// maxReplayTicks keeps one input quick, and still passes every deadline of the scripted match.
	maxReplayTicks = 200
	// maxHeap is far above what a scripted match holds, and far below what a forged length asks for.
	maxHeap = 128 << 20
)

func FuzzServer(f *testing.F)      { fuzzServer(f, scriptedGame()) }
func FuzzClient(f *testing.F)      { fuzzClient(f, scriptedGame()) }
func FuzzRallyServer(f *testing.F) { fuzzServer(f, scriptedRally()) }
func FuzzRallyClient(f *testing.F) { fuzzClient(f, scriptedRally()) }

func fuzzServer(f *testing.F, game tickwire.Game) {
	for _, config := range []tickwire.ClientConfig{{Name: "Ada", Token: "secret"}, {Spectator: true}} {
		up, _ := record(f, game, config)
		f.Add(up)
		f.Add(up[:len(up)/4])
	}
	f.Fuzz(func(t *testing.T, recording []byte) { feedServer(t, game, recording) })
}

func fuzzClient(f *testing.F, game tickwire.Game) {
	_, down := record(f, game, tickwire.ClientConfig{})
	f.Add(down)
	f.Add(down[:len(down)/4])
	f.Add(appendPiece(nil, onStream, wire.AppendWelcome(nil, wire.Welcome{Peer: 1, Tick: 1, TickRate: 240, Manifest: game.Schema.Manifest()})))
	f.Fuzz(func(t *testing.T, recording []byte) { feedClient(t, game, recording) })
}

func TestTheFuzzCorpusReachesTheHandlers(t *testing.T) {
	game := scriptedGame()
	up, down := record(t, game, tickwire.ClientConfig{})
	server, client := feedServer(t, game, up), feedClient(t, game, down)
	for _, method := range []string{"Command", "Twitch", "Pass", "Riddle"} {
		assert.Positive(t, server.Calls[method].Executed, method)
	}
	for _, method := range []string{"Engrave", "Murmur", "Pass", "Riddle"} {
		assert.Positive(t, client.Calls[method].Executed, method)
	}
	assert.Greater(t, server.Inputs, server.GuessedInputs)
	assert.Positive(t, client.PredictedTicks)
}

func TestTheRallysFuzzCorpusReachesPressesAndCorrections(t *testing.T) {
	game := scriptedRally()
	up, down := record(t, game, tickwire.ClientConfig{})
	server, client := feedServer(t, game, up), feedClient(t, game, down)
	assert.Greater(t, server.Inputs, server.GuessedInputs)
	assert.Positive(t, client.Corrections)
	assert.Positive(t, client.Calls["Bang"].Executed)
}

func scriptedMatch(t testing.TB, game tickwire.Game) *matchtest.Match {
	return matchtest.NewWith(t, game, matchtest.Config{AllowFaults: true, Server: tickwire.ServerConfig{
		Spectators: true, ResumeGrace: time.Second, Limits: tickwire.Limits{Timeout: time.Second},
	}})
}

func record(t testing.TB, game tickwire.Game, config tickwire.ClientConfig) (up, down []byte) {
	m := scriptedMatch(t, game)
	link := m.Network.Dial(netsys.Conditions{})
	for path, recording := range map[*simnet.Path]*[]byte{link.Up: &up, link.Down: &down} {
		path.Tap(func(stream []byte, datagrams [][]byte) {
			*recording = appendPiece(*recording, onStream, stream)
			for _, d := range datagrams {
				*recording = appendPiece(*recording, asDatagram, d)
			}
		})
	}
	config.Logger = slog.New(slog.DiscardHandler)
	c, err := tickwire.NewClient(game, link.Conn(), config)
	require.NoError(t, err)
	for tick := 0; err == nil; tick++ {
		if tick == scriptTicks {
			m.Server.End("the script is over")
		}
		m.Step(1)
		up, down = appendPiece(up, tickPasses, nil), appendPiece(down, tickPasses, nil)
		err = c.Step()
	}
	require.EqualError(t, err, "match_ended: the script is over")
	return up, down
}

func appendPiece(b []byte, lane byte, piece []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(b, lane), uint16(len(piece))), piece...)
}

func playBack(b []byte, conn netsys.Conn, step func()) {
	for ticks := 0; len(b) >= 3 && ticks < maxReplayTicks; {
		lane, piece := b[0]%lanes, b[3:min(len(b), 3+int(binary.BigEndian.Uint16(b[1:])))]
		// Send fails once the other side has hung up, as it may.
		b = b[3+len(piece):]
		switch lane {
		case onStream:
			_ = conn.Send(piece, nil)
		case asDatagram:
			_ = conn.Send(nil, [][]byte{piece[:min(len(piece), netsys.MaxDatagram)]})
		default:
			ticks++
			step()
		}
	}
	step()
	step()
}

// feedServer also requires that an honest client, which joins afterwards, converges.
func feedServer(t *testing.T, game tickwire.Game, recording []byte) tickwire.Stats {
	m := scriptedMatch(t, game)
	conn := m.Network.Dial(netsys.Conditions{}).Conn()
	playBack(recording, conn, func() { m.Step(1) })
	checkHeap(t)
	m.Join()
	conn.Close()
	require.True(t, m.Finish())
	require.NotContains(t, m.Log(), `error="panic: `)
	return m.Server.Stats()
}

func feedClient(t *testing.T, game tickwire.Game, recording []byte) tickwire.Stats {
	var log bytes.Buffer
	ours, theirs := pipe.New()
	c, err := tickwire.NewClient(game, theirs, tickwire.ClientConfig{
		Timeout: time.Second, Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	require.NoError(t, err)
	playBack(recording, ours, func() {
		if err := c.Step(); err != nil {
			require.Same(t, c.Disconnected(), err)
		}
	})
	checkHeap(t)
	c.Close()
	require.NotContains(t, log.String(), `error="panic: `)
	return c.Stats()
}

func checkHeap(t *testing.T) {
	var memory runtime.MemStats
	if runtime.ReadMemStats(&memory); memory.HeapAlloc > maxHeap {
		runtime.GC()
		runtime.ReadMemStats(&memory)
		require.Less(t, memory.HeapAlloc, uint64(maxHeap))
	}
}
