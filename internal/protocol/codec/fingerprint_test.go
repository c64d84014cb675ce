package codec_test

import (
	"fmt"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

func TestAFingerprintChangesWithEveryEditAndOnlyThen(t *testing.T) {
	type bag struct {
		Gold  int
		Blob  []byte
		Slots []int16
		Names [2]string
		Rows  [][1][]int16
		Stock map[string][]int16
	}
	c, err := codec.Compile(reflect.TypeFor[bag]())
	require.NoError(t, err)
	fresh := func() *bag {
		return &bag{1, []byte{1}, []int16{1, 2}, [2]string{"a", "b"}, [][1][]int16{{{1}}}, map[string][]int16{"a": {1}, "b": {2}, "c": nil}}
	}
	for name, edit := range map[string]func(*bag){
		"number":         func(b *bag) { b.Gold++ },
		"byte":           func(b *bag) { b.Blob[0]++ },
		"element":        func(b *bag) { b.Slots[1]++ },
		"length":         func(b *bag) { b.Slots = append(b.Slots, 0) },
		"border":         func(b *bag) { b.Names = [2]string{"ab", ""} },
		"nested":         func(b *bag) { b.Rows[0][0][0]++ },
		"value":          func(b *bag) { b.Stock["a"][0]++ },
		"swapped values": func(b *bag) { b.Stock["a"], b.Stock["b"] = b.Stock["b"], b.Stock["a"] },
		"deleted key":    func(b *bag) { delete(b.Stock, "c") },
		"renamed key":    func(b *bag) { delete(b.Stock, "c"); b.Stock["d"] = nil },
	} {
		b := fresh()
		before := c.Fingerprint(unsafe.Pointer(b))
		assert.Equal(t, before, c.Fingerprint(unsafe.Pointer(fresh())))
		edit(b)
		assert.NotEqual(t, before, c.Fingerprint(unsafe.Pointer(b)), name)
	}
}

// BenchmarkUnchangedMap is two ways to find that a map of 200 is as it was.
func BenchmarkUnchangedMap(b *testing.B) {
	stock := map[string]int32{}
	for i := range int32(200) {
		stock[fmt.Sprint("item", i)] = i
	}
	c, err := codec.Compile(reflect.TypeOf(stock))
	require.NoError(b, err)
	b.Run("encode", func(b *testing.B) {
		var out []byte
		for b.Loop() {
			out, err = c.Append(out[:0], unsafe.Pointer(&stock))
		}
		require.NoError(b, err)
	})
	b.Run("fingerprint", func(b *testing.B) {
		for b.Loop() {
			c.Fingerprint(unsafe.Pointer(&stock))
		}
	})
}
