package codec_test

import (
	"encoding/json"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// seedCodecs returns the codec of everything, then those of its fields.
func seedCodecs(f *testing.F) []*codec.Codec {
	c := compile[everything](f)
	return append([]*codec.Codec{c}, c.Parts()...)
}

func FuzzDecode(f *testing.F) {
	codecs := seedCodecs(f)
	for i, c := range codecs {
		f.Add(uint8(i), encode(f, c, sample()))
	}
	f.Fuzz(func(t *testing.T, which uint8, b []byte) {
		_ = agree(t, codecs[int(which)%len(codecs)], unsafe.Pointer(new(everything)), b)
	})
}

func FuzzFromJSON(f *testing.F) {
	codecs := seedCodecs(f)
	for i, c := range codecs {
		text, _, err := c.Type().AppendJSON(nil, encode(f, c, sample()))
		require.NoError(f, err)
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text []byte) {
		c := codecs[int(which)%len(codecs)]
		if b, err := c.Type().FromJSON(nil, text); err == nil {
			require.True(t, json.Valid(text))
			require.NoError(t, agree(t, c, unsafe.Pointer(new(everything)), b))
		}
	})
}

func FuzzManifestType(f *testing.F) {
	for _, c := range seedCodecs(f) {
		description, err := json.Marshal(c.Type())
		require.NoError(f, err)
		f.Add(description, encode(f, c, sample()))
	}
	f.Fuzz(func(t *testing.T, description, b []byte) {
		var typ *codec.Type
		if json.Unmarshal(description, &typ) != nil || typ.Validate() != nil {
			return
		}
		require.NotEmpty(t, typ.String())
		n, err := typ.Check(b)
		if err != nil {
			return
		}
		text, _, err := typ.AppendJSON(nil, b)
		require.NoError(t, err)
		again, err := typ.FromJSON(nil, text)
		require.NoError(t, err)
		require.Equal(t, string(b[:n]), string(again))
	})
}
