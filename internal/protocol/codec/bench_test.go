package codec_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
)

func BenchmarkCodec(b *testing.B) {
	for _, tc := range []struct {
		name, tag string
		value     any
	}{
		{"Raw16", "", hot{1, 2, 3, 4}},
		{"Quantised", "step=0.01,range=1000", float32(12.34)},
		{"Quat", "", components.Yaw(1)},
		{"Everything", "", sample()},
	} {
		c, p := tagged(b, tc.value, tc.tag)
		wire, err := c.Append(nil, p)
		require.NoError(b, err)
		b.Run(tc.name+"/Append", func(b *testing.B) {
			for b.Loop() {
				_, err = c.Append(wire[:0], p)
			}
			require.NoError(b, err)
		})
		b.Run(tc.name+"/Decode", func(b *testing.B) {
			for b.Loop() {
				_, err = c.Decode(wire, p)
			}
			require.NoError(b, err)
		})
		b.Run(tc.name+"/Check", func(b *testing.B) {
			for b.Loop() {
				_, err = c.Check(wire)
			}
			require.NoError(b, err)
		})
	}
}
