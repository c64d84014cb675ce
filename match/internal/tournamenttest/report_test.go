package tournamenttest_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOneMatchIsCountedInTheSingular(t *testing.T) {
	dir := t.TempDir()
	r := call(t, "tournament --matches 1 --ticks 1 --bot weak,quitter --report", filepath.Join(dir, "s.html"))
	assert.Contains(t, r.stdout.String(), "1 match of 1 tick;", r.stderr.String())
	assert.Contains(t, read(t, dir, "s.html"), "1 match of 1 tick;")
}
