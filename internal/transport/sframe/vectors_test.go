package sframe

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// vectorsVariable names the working group's test-vectors.json, from github.com/sframe-wg/sframe.
const vectorsVariable = "TICKWIRE_SFRAME_VECTORS"

type hexBytes []byte

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.DecodeString(string(text))
	return err
}

type vector struct {
	Suite                                      Suite `json:"cipher_suite"`
	KID, CTR                                   uint64
	BaseKey                                    hexBytes `json:"base_key"`
	Encoded, Key, Nonce, AAD, Metadata, PT, CT hexBytes
}

// vectors returns those of a section that concern this package's suites.
func vectors(t *testing.T, section string) (ours []vector) {
	path := os.Getenv(vectorsVariable)
	if path == "" {
		t.Skip("set " + vectorsVariable + " to the SFrame working group's file of test vectors")
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var file map[string][]vector
	require.NoError(t, json.Unmarshal(text, &file))
	for _, v := range file[section] {
		if v.Suite == 0 || v.Suite.Known() {
			ours = append(ours, v)
		}
	}
	require.NotEmpty(t, ours)
	t.Log(len(ours), "vectors")
	return ours
}

func TestHeadersMatchTheVectors(t *testing.T) {
	for _, v := range vectors(t, "header") {
		want := Header{v.KID, v.CTR}
		assert.EqualValues(t, v.Encoded, want.Append(nil))
		got, size := ParseHeader(v.Encoded)
		assert.Equal(t, want, got)
		assert.Len(t, v.Encoded, size)
	}
}

func TestCTRWithHMACMatchesTheVectors(t *testing.T) {
	for _, v := range vectors(t, "aes_ctr_hmac") {
		a, err := newAEAD(v.Suite, v.Key)
		require.NoError(t, err)
		assert.EqualValues(t, v.CT, a.Seal(nil, v.Nonce, v.PT, v.AAD))
		opened, err := a.Open(nil, v.Nonce, v.CT, v.AAD)
		require.NoError(t, err)
		assert.EqualValues(t, v.PT, opened)
	}
}

func TestFramesMatchTheVectors(t *testing.T) {
	for _, v := range vectors(t, "sframe") {
		key, err := NewKey(v.Suite, v.BaseKey, v.KID)
		require.NoError(t, err)
		assert.EqualValues(t, v.CT, key.Seal(nil, v.CTR, v.PT, v.Metadata))
		opened, ok := key.Open(v.CT, v.Metadata)
		require.True(t, ok)
		assert.EqualValues(t, v.PT, opened)
	}
}

func TestAFrameWithAnyBitChangedOrCutShortDoesNotOpen(t *testing.T) {
	for _, suite := range []Suite{CTRWithHMAC, GCM} {
		key, err := NewKey(suite, []byte("a base key of some length"), 300)
		require.NoError(t, err)
		frame := func() []byte { return key.Seal(nil, 70_000, []byte("a datagram"), nil) }
		opened, ok := key.Open(frame(), nil)
		require.True(t, ok)
		require.Equal(t, "a datagram", string(opened))
		for bit := range 8 * len(frame()) {
			spoiled := frame()
			spoiled[bit/8] ^= 1 << (bit % 8)
			_, changedOpens := key.Open(spoiled, nil)
			_, cutOpens := key.Open(frame()[:bit/8], nil)
			require.False(t, changedOpens || cutOpens, "suite %d, bit %d", suite, bit)
		}
	}
}
