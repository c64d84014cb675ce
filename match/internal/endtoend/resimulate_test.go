//go:build linux

package endtoend_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireResimulates(t *testing.T, file string) {
	p := start(t, ordinary, "replay --resimulate", file)
	require.Zero(t, p.status())
	assert.Regexp(t, `diverged +no`, p.stdout.String())
}

func TestAServerThatIsStoppedOrKilledResimulates(t *testing.T) {
	slow(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		file := filepath.Join(t.TempDir(), "match.twr")
		s := serve(t, ordinary, "--wait-for 3 --record-inputs --record", file)
		s.bots(ordinary, "--bots 3 --loss 5%")
		s.awaitTicks(45)
		s.signal(signal)
		s.status()
		requireResimulates(t, file)
	}
}

func TestTheRoomsOfAHostResimulate(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	h := host(t, "--room-size 3 --ticks 30 --start-after 500ms --fill walker --record-inputs --record-dir", dir)
	assert.True(t, h.lobbyBots("--bots 4 --loss 5%").report(0).Converged)
	h.stop()
	files, err := filepath.Glob(filepath.Join(dir, "*.twr"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(files), 2)
	for _, file := range files {
		requireResimulates(t, file)
	}
}
