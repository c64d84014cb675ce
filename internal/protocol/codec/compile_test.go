package codec_test

import (
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

type (
	tree  struct{ Children []tree }
	stamp time.Time
)

func TestMistakesNameTheFieldAndTheRemedy(t *testing.T) {
	for _, tc := range []struct {
		value     any
		tag, want string
	}{
		{time.Time{}, "", "field V: time.Time is not supported: send a components.Tick, or an int64 from UnixMilli"},
		{[]stamp{}, "", "field V[]: codec_test.stamp is not supported: send a components.Tick"},
		{new(time.Time), "", "field V: *time.Time is not supported: send a components.Tick"},
		{struct{ hp int }{}, "", `field V.hp: it is unexported: export it, or skip it with net:"-"`},
		{netip.Addr{}, "", "if netip.Addr is not yours to change, send its data as numbers or a string"},
		{big.Int{}, "", "if big.Int is not yours to change"},
		{[]*int{}, "", "field V[]: *int is not supported: hold the value itself"},
		{[1]any{}, "", "use a concrete type"},
		{uintptr(0), "", "not supported"},
		{tree{}, "", "field V.Children[]: codec_test.tree is recursive"},
		{map[float32]int{}, "", "use an integer or a string"},
		{[]struct{}{}, "", "send a count instead"},
		{0, "stpe=1", `unknown option "stpe"`},
		{0, "step=1", "step does not apply to int64, which takes varint"},
		{0, "varint=1", "takes no value"},
		{0, "min=1,min=2", "given twice"},
		{0, "min=0,max=0", "must be below"},
		{0, "min=0", "needs both"},
		{0, "min=0,max=9007199254740993", "whole numbers"},
		{0, "min=0.5,max=2", "whole numbers"},
		{0, "varint,range=5", "keep one"},
		{0, "range=5,max=3", "one form only"},
		{uint8(0), "max=256", "from 0 to 255"},
		{0.0, "step", "needs a finite number"},
		{0.0, "step=0", "above 0"},
		{0.0, "step=1e-40", "must be from"},
		{0.0, "range=5", "needs a step"},
		{0.0, "step=10,range=1", "only one step"},
		{float32(0), "step=0.001,range=10000", "float32 cannot hold steps of 0.001 beyond ±8388.607"},
		{float32(0), "step=1e30,range=1e300", "cannot hold"},
		{components.Vec3{}, "unit,step=1", "remove the other options"},
		{components.Quat{}, "unit", "which takes raw"},
		{components.NetID(0), "varint", "takes no options"},
		{hot{}, "step=1", "tag the fields inside it"},
		{"", "len=0", "from 1 to"},
		{[2]int{}, "len=2", "len does not apply"},
	} {
		_, err := codec.Compile(holder(reflect.TypeOf(tc.value), tc.tag))
		assert.ErrorContains(t, err, tc.want)
		assert.ErrorContains(t, err, "field V")
	}
}

func TestMalformedTagIsNotIgnored(t *testing.T) {
	for raw, ok := range map[reflect.StructTag]bool{
		`net:step=1`: false, `net: "step=1"`: false, `json:"v",net:"step=1"`: false, `Net:"step=1"`: false,
		`json:"net"`: true, `subnet:"x"`: true,
	} {
		_, err := codec.Compile(reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[float32](), Tag: raw}}))
		assert.Equal(t, ok, err == nil, "%s: %v", raw, err)
	}
}

func TestTypeSurvivesTheManifest(t *testing.T) {
	want := compile[everything](t).Type()
	text, err := json.Marshal(want)
	require.NoError(t, err)
	var got codec.Type
	require.NoError(t, json.Unmarshal(text, &got))
	require.NoError(t, got.Validate())
	assert.Equal(t, want, &got)
	assert.Contains(t, string(text), `{"name":"Target","type":{"kind":"vec3","step":0.01,"min":-100,"max":100}}`)
}

func TestUnsoundDescriptionsAreRefused(t *testing.T) {
	flag := &codec.Type{Kind: codec.Bool}
	pair := func(t *codec.Type) *codec.Type {
		return &codec.Type{Kind: codec.Struct, Fields: []codec.Field{{Name: "A", Type: t}, {Name: "B", Type: t}}}
	}
	cycle := &codec.Type{Kind: codec.Slice, Len: 1}
	cycle.Elem = cycle
	doubling, hollow := flag, &codec.Type{Kind: codec.Struct}
	for range 28 {
		doubling, hollow = pair(doubling), pair(hollow)
	}
	for want, bad := range map[string]*codec.Type{
		"the type is missing": nil,
		"field A: the type":   pair(nil),
		"element [key]":       {Kind: codec.Map, Len: 1, Elem: flag},
		"unknown kind":        {Kind: "int128"},
		"32 deep":             cycle,
		"4096 members":        doubling,
		"hold no data":        hollow,
		"must be finite":      {Kind: codec.Float32, Step: math.NaN()},
		"step=-1":             {Kind: codec.Float32, Step: -1},
		"length -1":           {Kind: codec.Array, Len: -1, Elem: flag},
		"length 0":            {Kind: codec.String},
		"unit does not apply": {Kind: codec.Quat, Unit: true},
		"does not take":       {Kind: codec.Bool, Elem: flag},
		"unique identifier":   {Kind: codec.Struct, Fields: []codec.Field{{Name: `a"`, Type: flag}}},
		"make it smaller":     {Kind: codec.Array, Len: 1 << 24, Elem: &codec.Type{Kind: codec.Array, Len: 1 << 24, Elem: flag}},
	} {
		assert.ErrorContains(t, bad.Validate(), want)
	}
}
