package codec_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// settled returns v as its receiver sees it, and requires that to encode to the same bytes.
func settled[T any](t *testing.T, c *codec.Codec, v T) T {
	b := encode(t, c, v)
	got := decode[T](t, c, b)
	if again := encode(t, c, got); !bytes.Equal(b, again) {
		t.Fatalf("%s: %v is % x, but decodes to %v, which is % x", c.Type(), v, b, got, again)
	}
	return got
}

func TestQuantisedFloatsAreCloseAndStable(t *testing.T) {
	t.Run("float32", func(t *testing.T) { checkQuantising[float32](t, 23) })
	t.Run("float64", func(t *testing.T) { checkQuantising[float64](t, 50) })
}

func checkQuantising[F float32 | float64](t *testing.T, stepBits int) {
	r := seeded(t, 2)
	for i := range 400 {
		step := math.Pow(10, r.Float64()*8-6)
		reach := step * (math.Ldexp(1, min(stepBits, 3+r.IntN(2*stepBits))) - 2)
		lo, hi := reach*(r.Float64()*1.5-1), reach
		tag := fmt.Sprintf("step=%g,min=%g,max=%g", step, lo, hi)
		if i%4 == 0 {
			tag = fmt.Sprintf("step=%g", step)
		}
		c, p := tagged(t, F(0), tag)
		values := []F{F(lo), F(hi)}
		for range 20 {
			values = append(values, F(lo+(hi-lo)*r.Float64()))
		}
		for _, v := range values {
			rounding := math.Abs(float64(v)) * math.Ldexp(1, -stepBits)
			require.InDelta(t, float64(v), float64(settled(t, c, v)), step/2+rounding, tag)
		}
		require.NoError(t, agree(t, c, p, encode(t, c, values[i%len(values)])))
		if lo <= 0 {
			require.Zero(t, settled(t, c, F(0)), tag)
		}
	}
}

func TestUnitVectorsAreCloseAndStable(t *testing.T) {
	r := seeded(t, 3)
	c, _ := tagged(t, components.Vec3{}, "unit")
	for range 2000 {
		v := components.Vec3{X: float32(r.NormFloat64()), Y: float32(r.NormFloat64()), Z: float32(r.NormFloat64())}.Unit()
		got := settled(t, c, v)
		require.InDeltaSlice(t, []float32{v.X, v.Y, v.Z}, []float32{got.X, got.Y, got.Z}, 0.5/32767+1e-7)
	}
}

func degreesBetween(p, q components.Quat) float64 {
	d := p.Inverse().Mul(q)
	return 2 * math.Asin(float64(components.Vec3{X: d.X, Y: d.Y, Z: d.Z}.Len())) * 180 / math.Pi
}

func TestRotationsAreCloseAndStable(t *testing.T) {
	r, c, worst := seeded(t, 4), compile[components.Quat](t), 0.0
	for i := range 60000 {
		var v [4]float32
		for j := range v {
			v[j] = float32(r.NormFloat64())
			if i%2 == 0 { // nearly equal components, where rounding changes which is the largest
				v[j] = float32(r.IntN(3)-1) + v[j]*0.002*float32(r.IntN(2))
			}
		}
		q := components.Quat{X: v[0], Y: v[1], Z: v[2], W: v[3]}
		worst = max(worst, degreesBetween(q, settled(t, c, q)))
	}
	t.Logf("worst error %.3f°", worst)
	assert.Less(t, worst, 0.3)
}

func TestEveryAcceptedRotationEncodesToItself(t *testing.T) {
	r, c, accepted := seeded(t, 5), compile[components.Quat](t), 0
	for range 20000 {
		var q components.Quat
		b := binary.LittleEndian.AppendUint32(nil, r.Uint32())
		if _, err := c.Decode(b, unsafe.Pointer(&q)); err == nil {
			accepted++
			require.Equal(t, b, encode(t, c, q))
		}
	}
	assert.Greater(t, accepted, 5000)
}

func TestCommonRotationsStayExact(t *testing.T) {
	c, identity := compile[components.Quat](t), components.Quat{W: 1}
	for _, q := range []components.Quat{{}, identity, {W: -1}, {W: 3e38}, {W: 1e-45}} {
		assert.Equal(t, identity, settled(t, c, q))
	}
	for tenths := -3600; tenths <= 3600; tenths++ {
		q := components.Yaw(float32(tenths) * math.Pi / 1800)
		got := settled(t, c, q)
		require.Equal(t, components.Quat{Y: got.Y, W: got.W}, got)
		if tenths%900 == 0 {
			assert.Less(t, degreesBetween(q, got), 1e-4, "quarter turn %d", tenths/900)
		}
	}
}
