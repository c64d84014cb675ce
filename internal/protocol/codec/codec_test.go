package codec_test

import (
	"bytes"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

type velocity components.Vec3

func TestEachTypeHasItsDocumentedBytes(t *testing.T) {
	for _, tc := range []struct {
		value              any
		tag, layout, bytes string
	}{
		{true, "", "bool", "01"},
		{int8(-2), "", "int8", "fe"},
		{int16(-2), "", "int16", "feff"},
		{uint32(258), "", "uint32", "02010000"},
		{int64(math.MinInt64), "", "int64", "0000000000000080"},
		{-65, "", "int64(varint)", "8101"},
		{uint(300), "", "uint64(varint)", "ac02"},
		{int8(-128), "varint", "int8(varint)", "ff01"},
		{1255, "min=1000,max=1255", "int64(min=1000,max=1255)", "ff"},
		{int32(0), "range=40000", "int32(min=-40000,max=40000)", "409c00"},
		{uint32(7), "max=100", "uint32(min=0,max=100)", "07"},
		{float32(1), "", "float32", "0000803f"},
		{-2.0, "", "float64", "00000000000000c0"},
		{float32(1.23), "step=0.01,range=100", "float32(step=0.01,min=-100,max=100)", "8b27"},
		{float32(-1.5), "step=0.5", "float32(step=0.5)", "05"},
		{components.Vec3{Y: 1}, "", "vec3", "00000000 0000803f 00000000"},
		{velocity{X: 1, Z: -1}, "step=1", "vec3(step=1)", "02 00 01"},
		{components.Vec3{Y: -1}, "unit", "vec3(unit)", "0000 0180 0000"},
		{components.Vec3{}, "unit", "vec3(unit)", "0000 0000 0000"},
		{components.Quat{W: 1}, "", "quat", "fff7df7f"},
		{components.Quat{W: 2}, "raw", "quat(raw)", "00000000 00000000 00000000 00000040"},
		{components.NetID(300), "", "netid", "ac02"},
		{components.PeerID(3), "", "peerid", "03"},
		{components.Tick(128), "", "tick", "8001"},
		{components.Nobody(), "", "owner", "00"},
		{components.Server(), "", "owner", "01"},
		{components.OwnedBy(math.MaxUint32), "", "owner", "8080808010"},
		{"hé", "", "string(len=1024)", "03 68c3a9"},
		{[]byte{9}, "", "bytes(len=65536)", "01 09"},
		{[]byte{9}, "min=8,max=9", "[len=1024]uint8(min=8,max=9)", "01 01"},
		{[2]string{"a", ""}, "len=3", "[2]string(len=3)", "0161 00"},
		{[]uint16{1, 2}, "len=2", "[len=2]uint16", "02 0100 0200"},
		{map[int8]uint32{1: 5, -1: 6}, "varint", "map(len=1024)[int8]uint32(varint)", "02 ff06 0105"},
		{map[string]bool{"b": true, "aa": false}, "", "map(len=1024)[string(len=1024)]bool", "02 02616100 016201"},
		{struct {
			A uint8
			B uint32
		}{1, 2}, "", "{A uint8; B uint32}", "01 02000000"},
	} {
		t.Run(tc.layout, func(t *testing.T) {
			c, p := tagged(t, tc.value, tc.tag)
			assert.Equal(t, "{V "+tc.layout+"}", c.Type().String())
			b, err := c.Append(nil, p)
			require.NoError(t, err)
			assert.Equal(t, unhex(t, tc.bytes), b)
			got := reflect.New(reflect.TypeOf(tc.value))
			require.NoError(t, agree(t, c, got.UnsafePointer(), append(b, 0xff)))
			assert.Equal(t, tc.value, got.Elem().Interface())
			for n := range b {
				assert.Error(t, agree(t, c, p, b[:n]), "cut to %d bytes", n)
			}
		})
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, tc := range []struct {
		value     any
		tag, want string
	}{
		{int32(-1), "min=0,max=9", "field V: -1 is outside the range 0 to 9"},
		{uint64(math.MaxUint64), "max=9", "18446744073709551615 is outside"},
		{hot{Z: nan}, "", "field V.Z: NaN is not a finite number"},
		{math.Inf(-1), "", "-Inf is not a finite"},
		{nan, "step=1", "NaN is not a finite"},
		{components.Vec3{Y: 100.01}, "step=0.1,range=100", "field V.Y: 100.01 is outside the range -100 to 100"},
		{float32(1e30), "step=0.01", "outside ±83886.07"},
		{components.Vec3{X: 1, Y: 1}, "unit", "length at most 1"},
		{components.Vec3{X: nan}, "unit", "not a finite vector"},
		{components.Quat{X: inf}, "", "not finite"},
		{components.Quat{W: inf}, "raw", "field V.W: +Inf"},
		{"\xff", "", "UTF-8"},
		{strings.Repeat("a", 1025), "", "length 1025 is over the limit of 1024"},
		{make([]byte, 65537), "", "limit of 65536"},
		{[]bool{true, true}, "len=1", "length 2 is over the limit of 1"},
		{map[int]bool{1: true, 2: true}, "len=1", "length 2 is over the limit of 1"},
		{map[string][]stats{"z": {{HP: 998}}, "a": {{}, {HP: 999}}}, "", `field V["a"][1].HP: 999 is outside`},
	} {
		c, p := tagged(t, tc.value, tc.tag)
		b, err := c.Append([]byte("kept"), p)
		assert.ErrorContains(t, err, tc.want)
		assert.Equal(t, "kept", string(b))
	}
}

func TestBadBytesAreRefusedByEveryReader(t *testing.T) {
	for _, tc := range []struct {
		value            any
		tag, bytes, want string
	}{
		{false, "", "02", "2 is outside the range 0 to 1"},
		{0, "", "8000", "padded"},
		{0, "", "ffffffffffffffffff02", "overflows"},
		{uint8(0), "varint", "8002", "256 is outside"},
		{0, "min=1,max=9", "09", "10 is outside"},
		{components.NetID(0), "", "8080808010", "outside"},
		{components.Owner{}, "", "8180808010", "outside"},
		{hot{}, "", "00000000 0000c07f 00000000 00000000", "V.Y: NaN"},
		{0.0, "", "000000000000f0ff", "-Inf"},
		{float32(0), "step=1,range=100", "c9", "101 is outside"},
		{float32(0), "step=1", "80808008", "8388608 is outside"},
		{components.Vec3{}, "unit", "ff7f ff7f 0000", "length at most 1"},
		{components.Vec3{}, "unit", "0080 0000 0000", "length at most 1"},
		{components.Quat{}, "", "00000000", "canonical"},
		{"", "", "01ff", "UTF-8"},
		{"", "len=1", "026161", "over the limit"},
		{[]uint64{}, "", "02 0000000000000000", "length 2 with 8 bytes left"},
		{map[int8]struct{}{}, "", "02 01 01", "repeated or out of order"},
		{map[int8]struct{}{}, "", "02 01 ff", "repeated or out of order"},
		{map[string]struct{}{}, "", "02 0162 026161", "repeated or out of order"},
	} {
		c, p := tagged(t, tc.value, tc.tag)
		assert.ErrorContains(t, agree(t, c, p, unhex(t, tc.bytes)), tc.want)
	}
}

func TestRawFieldsAreCheckedAtEveryAlignment(t *testing.T) {
	r := seeded(t, 1)
	pool := []any{uint8(0), int16(0), uint32(0), float32(0), float32(0), float64(0), false}
	for range 300 {
		fields := make([]reflect.StructField, 1+r.IntN(6))
		for i := range fields {
			fields[i] = reflect.StructField{Name: string(rune('A' + i)), Type: reflect.TypeOf(pool[r.IntN(len(pool))])}
		}
		if r.IntN(3) == 0 {
			fields[0].Tag = `net:"-"`
		}
		rt := reflect.StructOf(fields)
		c, err := codec.Compile(rt)
		require.NoError(t, err)
		for range 20 {
			b := make([]byte, c.MinSize())
			for i := range b {
				b[i] = []byte{0, 0x7f, 0xff, 0x80, 0xf0, 0xef}[r.IntN(6)]
			}
			_ = agree(t, c, reflect.New(rt).UnsafePointer(), b)
		}
	}
}

func TestDecodedValuesShareNothing(t *testing.T) {
	c := compile[everything](t)
	b := encode(t, c, sample())
	target := sample()
	target.Blob[0], target.Path[0][0], target.Seen[99] = 42, 42, struct{}{}
	old := target
	_, err := c.Decode(b, unsafe.Pointer(&target))
	require.NoError(t, err)
	clear(b)
	runtime.GC()
	assert.Equal(t, sample(), target)
	assert.EqualValues(t, 42, old.Blob[0])
	assert.EqualValues(t, 42, old.Path[0][0])
	assert.Contains(t, old.Seen, int32(99))
}

func TestSkippedFieldsAreLeftAlone(t *testing.T) {
	type cached struct {
		A     uint32
		Local uint32 `net:"-"`
		B     uint32
		memo  *int `net:"-"`
	}
	c, memo := compile[cached](t), new(int)
	target := cached{Local: 9, memo: memo}
	_, err := c.Decode(encode(t, c, cached{A: 1, Local: 2, B: 3}), unsafe.Pointer(&target))
	require.NoError(t, err)
	assert.Equal(t, cached{1, 9, 3, memo}, target)
	assert.Len(t, c.Parts(), 2)
	assert.False(t, c.Flat(), "a skipped pointer is still in memory")
	assert.True(t, compile[[2]components.Transform](t).Flat())
	assert.False(t, compile[[1]string](t).Flat())
}

func TestPartsMakeUpTheWhole(t *testing.T) {
	c := compile[everything](t)
	var joined []byte
	var target everything
	require.Len(t, c.Type().Fields, len(c.Parts()))
	for i, part := range c.Parts() {
		b := encode(t, part, sample())
		require.NoError(t, agree(t, part, unsafe.Pointer(&target), b))
		assert.Equal(t, c.Type().Fields[i].Type, part.Type())
		joined = append(joined, b...)
	}
	assert.Equal(t, encode(t, c, sample()), joined)
	assert.Equal(t, sample(), target)
	assert.Len(t, encode(t, c, everything{}), c.MinSize())

	for _, whole := range []*codec.Codec{compile[components.Vec3](t), compile[components.Quat](t), compile[[]string](t)} {
		assert.Equal(t, []*codec.Codec{whole}, whole.Parts())
	}
	empty := compile[struct{}](t)
	assert.Empty(t, empty.Parts())
	assert.Empty(t, encode(t, empty, struct{}{}))
}

func TestFixedSizeValuesStayOnTheStack(t *testing.T) {
	type fixed struct {
		Hot   hot
		Stats [3]stats
		Pose  components.Transform
		Aim   components.Vec3 `net:"unit"`
		Speed float32         `net:"step=0.1"`
		Owner components.Owner
	}
	c, buffer := compile[fixed](t), make([]byte, 0, 256)
	var appendErr, decodeErr error
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		var v fixed
		buffer, appendErr = c.Append(buffer[:0], unsafe.Pointer(&v))
		_, decodeErr = c.Decode(buffer, unsafe.Pointer(&v))
	}))
	require.NoError(t, appendErr)
	require.NoError(t, decodeErr)
}

func TestCheckDoesNotAllocate(t *testing.T) {
	c := compile[everything](t)
	b := encode(t, c, sample())
	var n, typeN int
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		n, _ = c.Check(b)
		typeN, _ = c.Type().Check(b)
	}))
	assert.Equal(t, []int{len(b), len(b)}, []int{n, typeN})
}

func TestClaimedLengthsAllocateNothingUnbacked(t *testing.T) {
	c, p := tagged(t, [][][64]uint64{}, "len=16000000")
	claims := bytes.Repeat([]byte{0xff, 0x07}, 600)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, flatErr := c.Decode(unhex(t, "ffffff06"), p)
	_, nestedErr := c.Decode(claims, p)
	runtime.ReadMemStats(&after)
	assert.ErrorContains(t, flatErr, "bytes left")
	assert.ErrorContains(t, nestedErr, "V[0]: length 1023")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(128<<10))
}
