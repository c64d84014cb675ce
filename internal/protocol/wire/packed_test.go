package wire_test

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

func packedSample() []byte {
	track := &wire.InputTrack{ID: 3, Type: 1, Inputs: []wire.Input{
		{Tick: 990, Lag: 40, Bytes: []byte{1, 9}}, {Tick: 999, Lag: 96, Bytes: []byte{1, 9}}, {Tick: stamp, Lag: 96, Bytes: []byte{2, 9}},
	}}
	return new(wire.Packing).AppendDatagram(nil,
		wire.Header{Seq: 980, Stamp: 981, Gate: 970, Seen: 992, Ack: 975, Missing: 1<<40 | 2},
		&wire.Sections{
			wire.Clock: wire.AppendClock(nil, stamp, 96), wire.Inputs: wire.AppendInputs(nil, track, stamp),
			wire.Checks: wire.AppendCheck(nil, 3, 0xbeef), wire.Writes: wire.AppendWrite(nil, wire.Write{ID: 3, Component: 2, Bytes: []byte{7}}),
		})
}

func rewritePacked(b []byte) ([]byte, error) {
	var f wire.Frame
	err := new(wire.Packing).ParseDatagram(&f, b)
	return new(wire.Packing).AppendDatagram(nil, f.Header, &f.Sections), err
}

func TestThePackedSamplesKeepTheirMeaning(t *testing.T) {
	for _, path := range []string{"testdata/revision2/packed", "testdata/revision2/packed_server"} {
		golden, err := os.ReadFile(path + ".bin")
		require.NoError(t, err)
		text, err := os.ReadFile(path + ".json")
		require.NoError(t, err)
		var want struct {
			wire.Header
			Sections map[wire.Section]string
		}
		require.NoError(t, json.Unmarshal(text, &want))

		var f wire.Frame
		require.NoError(t, new(wire.Packing).ParseDatagram(&f, golden))
		assert.Equal(t, want.Header, f.Header)
		for tag, section := range f.Sections {
			assert.Equal(t, want.Sections[wire.Section(tag)], hex.EncodeToString(section), "section %d of %s", tag, path)
		}
		for size := range len(golden) - 6 { // up to the plain section
			assert.Error(t, new(wire.Packing).ParseDatagram(new(wire.Frame), golden[:size]), size)
		}
	}
}

func TestPackingLosesNothingAndAddsAtMostAByte(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	r := rand.New(rand.NewPCG(seed, 0))
	number := func() uint32 { return math.MaxUint32 >> r.IntN(33) &^ r.Uint32N(4) }
	var sender, receiver wire.Packing
	packed := 0
	for range 2000 {
		tick := components.Tick(number())
		h := wire.Header{Seq: max(1, number()), Stamp: components.Tick(number()), Seen: components.Tick(number()), Ack: number()}
		h.Gate, h.Missing = h.Stamp>>r.IntN(3), r.Uint64()&r.Uint64()&r.Uint64()>>r.IntN(65)
		s := wire.Sections{wire.Clock: wire.AppendClock(nil, tick, number()), wire.Calls: make([]byte, r.IntN(3))}
		for range r.IntN(4) {
			track := wire.InputTrack{ID: components.NetID(number()), Type: r.Uint32N(3)}
			for back := min(tick, components.Tick(r.IntN(wire.MaxInputRepeats+1))); back > 0; back-- {
				value := []byte{byte(r.IntN(2)), 0xff}[:r.IntN(3)]
				track.Inputs = append(track.Inputs, wire.Input{Tick: tick - back + components.Tick(r.IntN(2)), Lag: r.Uint32N(2), Bytes: value})
			}
			s[wire.Inputs] = wire.AppendInputs(s[wire.Inputs], &track, tick)
			s[wire.Checks] = wire.AppendCheck(s[wire.Checks], track.ID, uint16(r.Uint32()))
		}
		if r.IntN(3) == 0 { // the server's
			s = wire.Sections{wire.Timing: wire.AppendNumber(nil, number()), wire.State: make([]byte, r.IntN(3))}
			s[wire.Timing] = s[wire.Timing][:len(s[wire.Timing])*r.IntN(2)]
		}
		plain, sent := wire.AppendDatagram(nil, h, &s), sender.AppendDatagram(nil, h, &s)
		require.LessOrEqual(t, len(sent), len(plain)+1)
		if sent[0] != 0 {
			packed++
		}
		var f wire.Frame
		require.NoError(t, receiver.ParseDatagram(&f, wire.Pad(sent, len(sent)+r.IntN(2))))
		require.Equal(t, plain, wire.AppendDatagram(nil, f.Header, &f.Sections))
	}
	assert.Greater(t, packed, 200)
}

func TestAPackedDatagramMayNotRepeatASectionPlainly(t *testing.T) {
	twice := append(packedSample(), byte(wire.Checks), 3, 1, 0, 0)
	assert.ErrorContains(t, new(wire.Packing).ParseDatagram(new(wire.Frame), twice), "both packed and plain")
}
