package wire_test

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// format is one parser with its encoder. Rewrite parses the bytes, and encodes what it read.
type format struct {
	name    string
	sample  []byte
	rewrite func([]byte) ([]byte, error)
}

const stamp = 1000

func formats() []format {
	header := wire.Header{Stamp: stamp, Seen: 7, Gate: 990, Seq: 300, Ack: 200, Missing: 1 << 63}
	sections := &wire.Sections{wire.Clock: {1, 2}, wire.Ending: {1}}
	var state wire.StateWriter
	for _, r := range []wire.Record{{ID: 9, Body: []byte{1, 2}}, {ID: math.MaxUint32, Needs: 990, Body: []byte{3, 4}}, {ID: 1}} {
		state.Add(r, stamp)
	}
	return []format{
		{"message", wire.AppendHello(nil, wire.Hello{Game: "yard"}), rewriteMessage},
		{"commit", commitBody(header, sections), func(b []byte) ([]byte, error) {
			var f wire.Frame
			err := f.ParseCommit(b)
			return commitBody(f.Header, &f.Sections), err
		}},
		{"datagram", wire.AppendDatagram(nil, header, sections), func(b []byte) ([]byte, error) {
			var f wire.Frame
			err := f.ParseDatagram(b)
			return wire.AppendDatagram(nil, f.Header, &f.Sections), err
		}},
		{"calls", encodeCalls([]*wire.Call{
			{Method: 1, Entity: 5}, {Method: 1, Entity: 6}, {Method: 2, Entity: 3, Args: []byte{1}, Origin: 2, Made: 9},
		}), func(b []byte) ([]byte, error) {
			calls, err := decodeCalls(b)
			return encodeCalls(calls), err
		}},
		{"entities", wire.AppendEntity(nil, &wire.Entity{
			ID: 4, Kind: 1, Creator: components.Server(), Owner: components.OwnedBy(math.MaxUint32), Holder: 2,
			Components: []wire.Component{{Bytes: []byte{1}}, {Index: 3, Granted: true}},
		}), rewriteEntities},
		{"state", state.Bytes, rewriteState},
		{"despawns", wire.AppendDespawn(wire.AppendDespawn(nil, 1, false), math.MaxUint32, true), rewriteDespawns},
		{"inputs", wire.AppendInputs(nil, &wire.InputTrack{ID: 3, Type: 1, Inputs: []wire.Input{
			{Tick: 998, Lag: 40, Bytes: []byte{1}}, {Tick: 999, Bytes: []byte{1}}, {Tick: stamp, Bytes: []byte{2}},
		}}, stamp), rewriteInputs},
		{"writes", wire.AppendWrite(nil, wire.Write{ID: 200, Component: 2, Bytes: []byte{1, 2}}), rewriteWrites},
		{"clock", wire.AppendClock(nil, stamp, 300), func(b []byte) ([]byte, error) {
			tick, lag, err := wire.ParseClock(b)
			return wire.AppendClock(nil, tick, lag), err
		}},
		{"number", wire.AppendNumber(nil, components.Tick(stamp)), func(b []byte) ([]byte, error) {
			n, err := wire.ParseNumber[components.Tick](b)
			return wire.AppendNumber(nil, n), err
		}},
		{"scene", wire.AppendScene(nil, "cellar"), func(b []byte) ([]byte, error) {
			name, err := wire.ParseScene(b)
			return wire.AppendScene(nil, name), err
		}},
		{"target", wire.AppendTarget(nil, wire.Target{Audience: wire.ToPeers, Peers: []components.PeerID{1, 300}}), func(b []byte) ([]byte, error) {
			to, rest, err := wire.SplitTarget(b)
			return append(wire.AppendTarget(nil, to), rest...), err
		}},
		{"turn", wire.AppendTurn(nil, math.MaxUint32, wire.Refusal), func(b []byte) ([]byte, error) {
			id, turn, rest, err := wire.SplitTurn(b)
			return append(wire.AppendTurn(nil, id, turn), rest...), err
		}},
		{"checks", wire.AppendCheck(wire.AppendCheck(nil, 1, 0), math.MaxUint32, 0xbeef), rewriteChecks},
		{"packed", packedSample(), rewritePacked},
		{"exact", wire.AppendExact(wire.AppendExact(nil, 1, nil), math.MaxUint32, []byte{1, 2}), rewriteExact},
	}
}

func commitBody(h wire.Header, s *wire.Sections) []byte {
	_, body, _, _ := wire.SplitMessage(wire.AppendCommit(nil, h, s), math.MaxInt)
	return body
}

func rewriteMessage(b []byte) ([]byte, error) {
	kind, body, size, err := wire.SplitMessage(b, 1<<10)
	if size == 0 {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return append(append(binary.AppendUvarint(nil, uint64(1+len(body))), byte(kind)), body...), nil
}

func rewriteEntities(b []byte) (out []byte, err error) {
	r := wire.ReadEntities(b)
	for e := new(wire.Entity); r.Next(e); {
		out = wire.AppendEntity(out, e)
	}
	return out, r.Err()
}

func rewriteState(b []byte) ([]byte, error) {
	var out wire.StateWriter
	r := wire.ReadState(b, stamp)
	for record := new(wire.Record); r.Next(record); {
		mask, parts := wire.SplitMask(record.Body)
		record.Body = slices.Concat(mask, parts)
		out.Add(*record, stamp)
	}
	return out.Bytes, r.Err()
}

func rewriteDespawns(b []byte) (out []byte, err error) {
	r := wire.ReadDespawns(b)
	for id, destroyed, ok := r.Next(); ok; id, destroyed, ok = r.Next() {
		out = wire.AppendDespawn(out, id, destroyed)
	}
	return out, r.Err()
}

func rewriteInputs(b []byte) (out []byte, err error) {
	r := wire.ReadInputs(b, stamp)
	for track := new(wire.InputTrack); r.Next(track); {
		out = wire.AppendInputs(out, track, stamp)
	}
	return out, r.Err()
}

func rewriteWrites(b []byte) (out []byte, err error) {
	r := wire.ReadWrites(b)
	for w := new(wire.Write); r.Next(w); {
		out = wire.AppendWrite(out, *w)
	}
	return out, r.Err()
}

func rewriteChecks(b []byte) (out []byte, err error) {
	r := wire.ReadChecks(b)
	for id, checksum, ok := r.Next(); ok; id, checksum, ok = r.Next() {
		out = wire.AppendCheck(out, id, checksum)
	}
	return out, r.Err()
}

func rewriteExact(b []byte) (out []byte, err error) {
	r := wire.ReadExact(b)
	for id, state, ok := r.Next(); ok; id, state, ok = r.Next() {
		out = wire.AppendExact(out, id, state)
	}
	return out, r.Err()
}

func TestEveryFormatReadsWhatItWroteAndNoticesATornEnd(t *testing.T) {
	for _, f := range formats() {
		again, err := f.rewrite(f.sample)
		require.NoError(t, err, f.name)
		assert.Equal(t, f.sample, again, f.name)
		_, err = f.rewrite(f.sample[:len(f.sample)-1])
		assert.Error(t, err, f.name)
	}
}

func FuzzParsers(f *testing.F) {
	all := formats()
	for i, format := range all {
		f.Add(uint8(i), format.sample)
	}
	f.Fuzz(func(t *testing.T, which uint8, b []byte) {
		format := all[int(which)%len(all)]
		once, err := format.rewrite(b)
		if err != nil {
			return
		}
		twice, err := format.rewrite(once)
		require.NoError(t, err, format.name)
		require.Equal(t, once, twice, format.name)
	})
}

func TestALongMessageIsRefusedAsSoonAsItsLengthIsKnown(t *testing.T) {
	_, _, _, err := wire.SplitMessage(binary.AppendUvarint(nil, 101), 100)
	assert.ErrorIs(t, err, wire.ErrTooLong)
	_, _, size, err := wire.SplitMessage(binary.AppendUvarint(nil, 100), 100)
	assert.NoError(t, err)
	assert.Zero(t, size)
}

func TestAFramePassesOverNewSectionsAndRefusesRepeatedOnes(t *testing.T) {
	var f wire.Frame
	body := commitBody(wire.Header{Stamp: 1}, &wire.Sections{wire.Calls: {7}})
	require.NoError(t, f.ParseCommit(append(body, 100, 1, 0)))
	assert.Equal(t, wire.Sections{wire.Calls: {7}}, f.Sections)
	assert.ErrorContains(t, f.ParseCommit(append(body, byte(wire.Calls), 1, 0)), "out of order")
}

func TestAFullSectionFitsADatagramWhateverItsHeader(t *testing.T) {
	const most = math.MaxUint32
	datagram := wire.AppendDatagram(nil,
		wire.Header{Stamp: most, Seen: most, Seq: most, Ack: most, Missing: math.MaxUint64},
		&wire.Sections{wire.Clock: wire.AppendClock(nil, most, most), wire.Calls: make([]byte, wire.DatagramRoom)})
	assert.Len(t, datagram, netsys.MaxDatagram)
}

func TestAMaskHoldsExactlyItsParts(t *testing.T) {
	parts := []int{0, 6, 7, 30}
	var built wire.Mask
	for _, part := range parts {
		built = built.With(part)
	}
	mask, rest := wire.SplitMask(append(built, 0xff))
	assert.Equal(t, []byte{0xff}, rest)
	assert.Equal(t, parts, slices.Collect(mask.All()))
}
