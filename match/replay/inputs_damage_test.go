package replay_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/replay"
)

func TestInputsCutAnywhereResimulateUpToTheCut(t *testing.T) {
	file := recordMill(t)
	for end := split(t, file)[1].end; end < len(file); end += 7 * stride() {
		reader := open(t, file[:end])
		for reader.Next() {
			continue
		}
		r := resimulate(t, file[:end], mill(nil))
		require.NoError(t, r.RunTo(0))
		require.ErrorIs(t, r.Step(), replay.ErrCut)
		require.Equal(t, reader.Tick().Number, r.Server.World.Tick())
		require.Equal(t, reader.StateHash(), r.StateHash())
	}
}

// runAll returns the error that ends a resimulation.
func runAll(file []byte) (warnings []string, err error) {
	r, err := replay.Resimulate(bytes.NewReader(file), mill(nil), quiet)
	if err != nil {
		return nil, err
	}
	for !r.Done() {
		_ = r.Step() // a divergence does not end it
	}
	return r.Warnings(), r.RunTo(0)
}

func sized(prefix byte, body ...byte) []byte {
	return append(binary.AppendUvarint([]byte{prefix}, uint64(len(body))), body...)
}

func TestBadInputsNameTheirCause(t *testing.T) {
	blocks := split(t, recordMill(t))
	edit := func(i int, old, with string) []byte {
		changed := slices.Clone(blocks)
		require.Contains(t, string(changed[i].body), old)
		changed[i].body = []byte(strings.Replace(string(changed[i].body), old, with, 1))
		return join(changed...)
	}
	idle := func(ticks int) block { return block{'T', 1, bytes.Repeat(make([]byte, 12), ticks), 0} }
	inputs := func(records []byte, ticks int) []byte {
		return join(blocks[0], blocks[1], block{'I', 1, records, 0}, idle(ticks))
	}
	comeback := append(sized(9, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0), bytes.Repeat(sized(9, 1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0), 30_000)...)
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"of the game \"null\"", edit(0, `"game":"mill"`, `"game":"null"`)},
		{"tick rate is 1000", edit(0, `"tick_rate":30`, `"tick_rate":1000`)},
		{"use a newer build", edit(1, `"format":1`, `"format":2`)},
		{"does not parse", edit(1, `"seed":3`, `"seed":-3`)},
		{"asks to rewind", edit(1, `"rewind":5`, `"rewind":5000000`)},
		{"negative", edit(1, `"peers":`, `"peers":-`)},
		{"settings", edit(1, `"seed"`, `"settings":"{}","seed"`)},
		{"no set-up", join(blocks[0], idle(1))},
		{"inputs of tick 2", inputs(sized(0), 2)},
		{"no connection 1", inputs(sized(0, sized(0, 1, 0, 'x')...), 1)},
		{"out of turn", inputs(sized(0, sized(9, 1, 5, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0)...), 1)},
		{"far more work", inputs(sized(0, comeback...), 1)},
		{"far more work", inputs(sized(0, bytes.Repeat(sized(12, 0), 4<<20)...), 1)},
		{"far more work", inputs(make([]byte, 32<<20), 1<<20)},
	} {
		_, err := runAll(c.file)
		assert.ErrorContains(t, err, c.want)
	}

	warnings, err := runAll(edit(1, `"platform":"`, `"platform":"\u001bplan9 or `))
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Regexp(t, "^it was recorded on .?plan9", warnings[0])
	assert.NotContains(t, warnings[0], "\x1b")
}

// FuzzResimulate gives its blocks good checksums, so that it gets past them.
func FuzzResimulate(f *testing.F) {
	blocks := split(f, recordMill(f))
	var records []byte
	for _, b := range blocks[2:] {
		if b.kind == 'I' {
			records = append(records, b.body...)
		}
	}
	f.Add(blocks[1].body, records)
	ticks := block{'T', 1, make([]byte, 12*100), 0}
	f.Fuzz(func(t *testing.T, setup, records []byte) {
		file := join(blocks[0], block{'I', 1, setup, 0}, block{'I', 1, records, 0}, ticks)
		r, err := replay.Resimulate(bytes.NewReader(file), mill(nil), quiet)
		for err == nil && !r.Done() {
			if err := r.Step(); err != nil {
				require.NotContains(t, err.Error(), "the server failed", "the mill has no system that fails")
			}
		}
	})
}
