package codec_test

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

type hot struct {
	X, Y, Z float32
	N       uint32
}

type stats struct {
	HP    int16 `net:"min=-10,max=200"`
	Alive bool
}

type everything struct {
	stats
	Hot    hot
	Big    uint64
	Count  int
	Wide   float64
	Fine   float64         `net:"step=0.1"`
	Target components.Vec3 `net:"step=0.01,range=100"`
	Aim    components.Vec3 `net:"unit"`
	Pose   components.Transform
	Exact  components.Quat `net:"raw"`
	Entity components.NetID
	Owner  components.Owner
	Name   string `net:"len=16"`
	Blob   []byte
	Grid   [2][2]int16
	Path   [][]float32 `net:"step=0.5,len=4"`
	Scores map[string][]stats
	Seen   map[int32]struct{}
}

func sample() everything {
	return everything{
		stats: stats{HP: -3, Alive: true}, Hot: hot{1, -2, 0.1, 7}, Big: math.MaxUint64, Count: -300, Wide: 1e-300, Fine: 0.5,
		Target: components.Vec3{X: 1.23, Z: -100}, Aim: components.Vec3{Y: -1}, Pose: components.At(components.Vec3{X: 4}),
		Exact: components.Quat{X: 3}, Entity: 300, Owner: components.OwnedBy(4), Name: "é\"<\n", Blob: []byte{0, 255},
		Grid: [2][2]int16{{1, -1}, {2, -2}}, Path: [][]float32{{0.5, -8}, nil},
		Scores: map[string][]stats{"b": {{HP: 200}}, "aa": nil}, Seen: map[int32]struct{}{-5: {}, 256: {}, 1: {}},
	}
}

func compile[T any](t testing.TB) *codec.Codec {
	t.Helper()
	c, err := codec.Compile(reflect.TypeFor[T]())
	require.NoError(t, err)
	return c
}

// holder is struct{ V T `net:"tag"` }, whose memory is that of a T.
func holder(rt reflect.Type, tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: rt, Tag: reflect.StructTag(`net:"` + tag + `"`)}})
}

// tagged compiles the type of v under a tag, and returns the address of a copy of v.
func tagged(t testing.TB, v any, tag string) (*codec.Codec, unsafe.Pointer) {
	t.Helper()
	rt := holder(reflect.TypeOf(v), tag)
	c, err := codec.Compile(rt)
	require.NoError(t, err)
	p := reflect.New(rt)
	p.Elem().Field(0).Set(reflect.ValueOf(v))
	return c, p.UnsafePointer()
}

func encode[T any](t testing.TB, c *codec.Codec, v T) []byte {
	t.Helper()
	b, err := c.Append(nil, unsafe.Pointer(&v))
	require.NoError(t, err)
	return b
}

func decode[T any](t testing.TB, c *codec.Codec, b []byte) (v T) {
	t.Helper()
	rest, err := c.Decode(b, unsafe.Pointer(&v))
	require.NoError(t, err)
	require.Empty(t, rest)
	return v
}

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return b
}

func seeded(t testing.TB, seed uint64) *rand.Rand {
	t.Logf("seed %d", seed)
	return rand.New(rand.NewPCG(seed, 0))
}

// agree requires that all four readers give one verdict on b, and that both writers restore it.
// p is a value for Decode to write to.
func agree(t testing.TB, c *codec.Codec, p unsafe.Pointer, b []byte) error {
	t.Helper()
	rest, err := c.Decode(b, p)
	n, checkErr := c.Check(b)
	typeN, typeErr := c.Type().Check(b)
	text, jsonRest, jsonErr := c.Type().AppendJSON(nil, b)
	for _, other := range []error{checkErr, typeErr, jsonErr} {
		require.Equal(t, err == nil, other == nil, "% x: Decode says %v, another reader %v", b, err, other)
	}
	if err != nil {
		return err
	}
	require.Equal(t, []int{n, n, n}, []int{len(b) - len(rest), typeN, len(b) - len(jsonRest)})
	require.GreaterOrEqual(t, n, c.MinSize())
	require.True(t, json.Valid(text), "%s", text)
	again, err := c.Append(nil, p)
	require.NoError(t, err)
	require.Equal(t, hex.EncodeToString(b[:n]), hex.EncodeToString(again))
	again, err = c.Type().FromJSON(nil, text)
	require.NoError(t, err)
	require.Equal(t, hex.EncodeToString(b[:n]), hex.EncodeToString(again), "%s", text)
	return nil
}
