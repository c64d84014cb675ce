package wire_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// testdata/revision2/README.md describes the samples.

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode([]byte{}, text)
	return err
}

type samples[Item any] struct {
	Tag              wire.Section
	Valid, Malformed []struct {
		About string
		Hex   hexBytes
		Items []Item
	}
}

// sampledSection is a section's parser and encoder, in terms of its samples' items.
type sampledSection[Item any] struct {
	name   string
	tag    wire.Section
	decode func([]byte) ([]Item, error)
	append func([]byte, Item) []byte
}

type (
	remainingItem struct{ Count uint32 }
	exactItem     struct {
		ID    components.NetID
		State hexBytes
	}
	checkItem struct {
		ID       components.NetID
		Checksum uint16
	}
	cornerItem struct {
		ID         components.NetID
		Back       components.Tick
		Attachment hexBytes
	}
)

var (
	remainingSection = sampledSection[remainingItem]{
		name: "remaining", tag: wire.Remaining,
		decode: func(b []byte) ([]remainingItem, error) {
			n, err := wire.ParseNumber[uint32](b)
			return []remainingItem{{n}}, err
		},
		append: func(b []byte, item remainingItem) []byte { return wire.AppendNumber(b, item.Count) },
	}
	exactSection = sampledSection[exactItem]{
		name: "exact", tag: wire.Exact,
		decode: func(b []byte) (items []exactItem, err error) {
			r := wire.ReadExact(b)
			for id, state, ok := r.Next(); ok; id, state, ok = r.Next() {
				items = append(items, exactItem{id, state})
			}
			return items, r.Err()
		},
		append: func(b []byte, item exactItem) []byte { return wire.AppendExact(b, item.ID, item.State) },
	}
	checksSection = sampledSection[checkItem]{
		name: "checks", tag: wire.Checks,
		decode: func(b []byte) (items []checkItem, err error) {
			r := wire.ReadChecks(b)
			for id, checksum, ok := r.Next(); ok; id, checksum, ok = r.Next() {
				items = append(items, checkItem{id, checksum})
			}
			return items, r.Err()
		},
		append: func(b []byte, item checkItem) []byte { return wire.AppendCheck(b, item.ID, item.Checksum) },
	}
	cornersSection = sampledSection[cornerItem]{
		name: "corners", tag: wire.Corners,
		decode: func(b []byte) (items []cornerItem, err error) {
			r := wire.ReadCorners(b)
			for c := new(wire.Corner); r.Next(c); {
				items = append(items, cornerItem{c.ID, c.Back, c.Attachment})
			}
			return items, r.Err()
		},
		append: func(b []byte, item cornerItem) []byte {
			return wire.AppendCorner(b, wire.Corner{ID: item.ID, Back: item.Back, Attachment: item.Attachment})
		},
	}
)

func (s sampledSection[Item]) load(t testing.TB) (all samples[Item]) {
	text, err := os.ReadFile("testdata/revision2/" + s.name + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &all))
	require.NotEmpty(t, all.Valid)
	require.NotEmpty(t, all.Malformed)
	return all
}

func (s sampledSection[Item]) encode(items []Item) (b []byte) {
	for _, item := range items {
		b = s.append(b, item)
	}
	return b
}

func (s sampledSection[Item]) checkSamples(t *testing.T) {
	all := s.load(t)
	assert.Equal(t, all.Tag, s.tag)
	for _, sample := range all.Valid {
		items, err := s.decode(sample.Hex)
		require.NoError(t, err, sample.About)
		assert.Equal(t, sample.Items, items, sample.About)
		assert.Equal(t, []byte(sample.Hex), s.encode(sample.Items), sample.About)
	}
	for _, sample := range all.Malformed {
		_, err := s.decode(sample.Hex)
		assert.Error(t, err, sample.About)
	}
}

func TestTheSectionsOfRevision2KeepTheirBytes(t *testing.T) {
	t.Run("remaining", remainingSection.checkSamples)
	t.Run("exact", exactSection.checkSamples)
	t.Run("checks", checksSection.checkSamples)
	t.Run("corners", cornersSection.checkSamples)
}

// FuzzParsers has the other three sections.
func FuzzCorners(f *testing.F) {
	all := cornersSection.load(f)
	for _, sample := range slices.Concat(all.Valid, all.Malformed) {
		f.Add([]byte(sample.Hex))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		items, err := cornersSection.decode(b)
		if err != nil {
			return
		}
		again, err := cornersSection.decode(cornersSection.encode(items))
		require.NoError(t, err)
		require.Equal(t, items, again)
	})
}
