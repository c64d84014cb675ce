package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
)

// exchange is a line to or from testdata/player.js.
type exchange struct {
	Stream    []byte
	Datagrams [][]byte
	// Act goes to the client, and the rest is what the client shows after its step.
	Act          Act
	Player, Lift *components.Vec3
	Stats        struct{ PredictedTicks, Corrections uint64 }
}

// startInNode starts a client from a folder that web/build wrote, and returns a function that steps it.
func startInNode(t *testing.T, wasm string) func(exchange) exchange {
	node := exec.CommandContext(t.Context(), "node", "testdata/player.js", wasm)
	node.Stderr = t.Output()
	stdin, err := node.StdinPipe()
	require.NoError(t, err)
	stdout, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() }) // The context's end kills it.

	ask, answers := json.NewEncoder(stdin), json.NewDecoder(stdout)
	return func(down exchange) (up exchange) {
		require.NoError(t, ask.Encode(down))
		require.NoError(t, answers.Decode(&up))
		return up
	}
}

func TestAsWebAssemblyARunnerIsSeldomCorrectedByANativeServer(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on the PATH")
	}
	wasm := browsertest.BuildWasm(t, "examples/siege")
	m := newSiege(t, 1, Rules{})
	done := watchFeats(m.Server.World)
	conn, step := m.Network.Dial(badLink).Conn(), startInNode(t, wasm)
	// The tour stands in for a person at the keys, and sees only what the client shows.
	mind := ecs.NewWorld(ecs.Config{Seed: 1})
	round, err := newTour(mind)
	require.NoError(t, err)

	var up exchange
	for range tourTicks {
		down := exchange{Stream: conn.ReadStream(nil)}
		for d, ok := conn.ReadDatagram(); ok; d, ok = conn.ReadDatagram() {
			down.Datagrams = append(down.Datagrams, slices.Clone(d))
		}
		if up.Player != nil {
			require.NoError(t, mind.Step())
			down.Act = round.next(*up.Player, *up.Lift)
		}
		up = step(down)
		require.NoError(t, conn.Send(up.Stream, up.Datagrams))
		m.Step(1)
	}
	checkTour(t, done, up.Stats.Corrections, up.Stats.PredictedTicks)
}
