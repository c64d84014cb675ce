package csharp_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/house"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/match/cli"
)

var buildSiege = goBuild("siege", "examples/siege")

func TestAClientPlaysSiegeWithoutPrediction(t *testing.T) {
	player := dotnet.command(t, "siege")
	server := runServe(t, must(buildSiege()), "--wait-for", "1", "--ticks", "900")
	player.Args = append(player.Args, server.WebSocket, server.Fingerprint)
	lines := bufio.NewScanner(must(player.StdoutPipe()))
	player.Stderr = player.Stdout
	require.NoError(t, player.Start())
	var out []string
	for lines.Scan() {
		out = append(out, lines.Text())
		if strings.HasPrefix(lines.Text(), "landed") {
			require.NoError(t, server.Process.Signal(os.Interrupt))
		}
	}
	require.NoError(t, player.Wait(), "%q", out)
	keep := must(level.LoadFile(root + "/examples/siege/keep.glb"))
	assert.Subset(t, out, []string{"level: " + keep.Hash(), "landed among 200 monsters", "prediction: 0 ticks, 0 corrections", "converged: yes"})
}

func TestAFileFromAnotherLevelIsRefusedByTheLevelsName(t *testing.T) {
	visitor, ready := dotnet.command(t, "house"), filepath.Join(t.TempDir(), "ready.json")
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() {
		cli.Run(ctx, house.NewGame(11).Game, append(serveArgs(ready), "--wait-for", "1", "--ticks", "1"), io.Discard, io.Discard)
	})
	server := awaitReady(t, ready)
	visitor.Args = append(visitor.Args, server.WebSocket, server.Fingerprint)
	out, err := visitor.CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(out),
		"schema_mismatch: level House is "+house.Level(11).Hash()+" on the server but "+house.Level(10).Hash()+" on the client. Generate")
}
