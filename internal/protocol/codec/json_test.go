package codec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
)

func TestJSONIsShortAndExact(t *testing.T) {
	c, v := compile[everything](t), sample()
	v.Fine = 0.3
	b := encode(t, c, v)
	text, rest, err := c.Type().AppendJSON([]byte("> "), append(b, 7))
	require.NoError(t, err)
	assert.Equal(t, []byte{7}, rest)
	assert.Equal(t, `> {"stats":{"HP":-3,"Alive":true},"Hot":{"X":1,"Y":-2,"Z":0.1,"N":7},"Big":18446744073709551615,`+
		`"Count":-300,"Wide":1e-300,"Fine":0.3,"Target":{"X":1.23,"Y":0,"Z":-100},"Aim":{"X":0,"Y":-1,"Z":0},`+
		`"Pose":{"Position":{"X":4,"Y":0,"Z":0},"Rotation":{"X":0,"Y":0,"Z":0,"W":1}},"Exact":{"X":3,"Y":0,"Z":0,"W":0},`+
		`"Entity":300,"Owner":4,"Name":"é\"\u003c\n","Blob":"AP8=","Grid":[[1,-1],[2,-2]],"Path":[[0.5,-8],[]],`+
		`"Scores":{"aa":[],"b":[{"HP":200,"Alive":false}]},"Seen":{"-5":{},"1":{},"256":{}}}`, string(text))
	back, err := c.Type().FromJSON([]byte("> "), text[2:])
	require.NoError(t, err)
	assert.Equal(t, append([]byte("> "), b...), back)
}

func TestJSONTakesFieldsByNameOrPosition(t *testing.T) {
	type order struct {
		To    components.Vec3
		Seed  int64
		Costs map[uint8]bool
	}
	c := compile[order](t)
	want := encode(t, c, order{components.Vec3{X: 1, Y: 2, Z: 3}, 1<<53 + 1, map[uint8]bool{10: true, 9: false}})
	for _, text := range []string{
		`[[1,2,3], 9007199254740993, {"9":false,"10":true}]`,
		` {"Costs":{"10":true,"9":false}, "Seed":"9007199254740993", "To":{"Z":3,"X":1,"Y":2e0}} `,
	} {
		got, err := c.Type().FromJSON(nil, []byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestBadJSONSaysWhatWasExpected(t *testing.T) {
	for _, tc := range []struct {
		value           any
		tag, text, want string
	}{
		{stats{}, "", `[{"HP":1}]`, "field V: missing field Alive: expected (HP, Alive)"},
		{stats{}, "", `[{"hp":1}]`, `unknown field "hp": expected (HP, Alive)`},
		{stats{}, "", `[{"HP":1,"HP":2}]`, "HP is given twice"},
		{stats{}, "", `[[1]]`, "expected 2 values (HP, Alive), got 1"},
		{stats{}, "", `[[1,true,3]]`, "got more"},
		{stats{}, "", `[null]`, "expected an object or array of (HP, Alive), got null"},
		{[]stats{}, "", `[[[1,true],[1.5,true]]]`, "field V[1].HP: expected an integer from -10 to 200, got 1.5"},
		{uint8(0), "", `[256]`, "256 is outside the range 0 to 255"},
		{false, "", `[1]`, "expected true or false, got 1"},
		{float32(0), "", `[1e39]`, "fits float32"},
		{float32(0), "", `["NaN"]`, "expected a number"},
		{components.Vec3{}, "step=1,range=5", `[[0,6,0]]`, "field V.Y: 6 is outside"},
		{components.Owner{}, "", `[0]`, `expected "nobody", "server" or a peer's id`},
		{"", "", `[{}]`, "expected a string, got an object"},
		{"", "", "[\"\xff\"]", "not UTF-8"},
		{[]byte{}, "", `["!"]`, "base64"},
		{[2]int{}, "", `[[1]]`, "expected 2 elements, got 1"},
		{[]int{}, "len=1", `[[1,2]]`, "over the limit of 1"},
		{map[int]int{}, "", `[{"1":1,"01":2}]`, "field V[1]: the key is given twice"},
		{map[int]int{}, "", `[{"x":1}]`, "field V[key]: expected an integer"},
		{0, "", `[1] 2`, "more follows"},
		{0, "", `[1`, "invalid JSON"},
		{0, "", `[1}`, "invalid JSON"},
		{0, "", ``, "invalid JSON"},
	} {
		c, _ := tagged(t, tc.value, tc.tag)
		b, err := c.Type().FromJSON([]byte("kept"), []byte(tc.text))
		assert.ErrorContains(t, err, tc.want, tc.text)
		assert.Equal(t, "kept", string(b))
	}
}

func TestJSONOfAWordyTypeIsBounded(t *testing.T) {
	elem := &codec.Type{Kind: codec.Bool}
	for range 30 {
		elem = &codec.Type{Kind: codec.Struct, Fields: []codec.Field{{Name: strings.Repeat("n", 128), Type: elem}}}
	}
	wordy := &codec.Type{Kind: codec.Array, Len: 1 << 15, Elem: elem}
	require.NoError(t, wordy.Validate())
	out, _, err := wordy.AppendJSON(make([]byte, 0, 65<<20), make([]byte, wordy.Len))
	assert.ErrorContains(t, err, "JSON is over the limit")
	assert.Empty(t, out)
}
