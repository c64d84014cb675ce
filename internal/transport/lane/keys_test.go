package lane

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/congestion"
	"github.com/tickwire/tickwire/internal/transport/sframe"
)

// These tests reach inside, since no test could send the four million packets that wear out a key.

var suites = []sframe.Suite{sframe.CTRWithHMAC, sframe.GCM}

func sampleKeys(suite sframe.Suite) Keys {
	return Keys{Suite: suite, ID: 0x01020304, Up: [BaseKeySize]byte(bytes.Repeat([]byte{0xaa}, BaseKeySize)), Down: [BaseKeySize]byte(bytes.Repeat([]byte{0xbb}, BaseKeySize))}
}

func seal(d *direction, counter uint64, p *packet) []byte {
	return d.key(counter).Seal(nil, counter, p.append(nil), nil)
}

func open(o *opener, frame []byte) verdict {
	h, size := sframe.ParseHeader(frame)
	if size == 0 {
		return unreadable
	}
	_, v := o.open(h, frame)
	return v
}

func TestKeysChangeWithEachGenerationAndLatePacketsStillOpen(t *testing.T) {
	for _, suite := range suites {
		for _, d := range []direction{sampleKeys(suite).up(), sampleKeys(suite).down()} {
			o, ids := opener{direction: d}, map[uint64]bool{}
			for generation := uint64(1); generation <= 5; generation++ {
				edge := generation << generationBits
				assert.Equal(t, unknownKey, open(&o, seal(&d, edge+1<<generationBits, &packet{})), "two generations ahead")
				for _, counter := range []uint64{edge - 2, edge, edge - 1, edge + 1} {
					frame := seal(&d, counter, &packet{})
					h, _ := sframe.ParseHeader(frame)
					ids[h.KeyID] = true
					require.Equal(t, accepted, open(&o, frame))
				}
			}
			assert.Len(t, ids, 6)
		}
	}
}

func TestEachPacketOpensOnceInAnyOrder(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	random, d := rand.New(rand.NewPCG(seed, 0)), sampleKeys(sframe.GCM).up()
	o, opened, next := opener{direction: d}, map[uint64]bool{}, uint64(0)
	for range 50_000 {
		counter := uint64(max(0, int64(next)+random.Int64N(1500)>>random.IntN(12)-random.Int64N(1500)>>random.IntN(12)))
		frame, want := seal(&d, counter, &packet{}), accepted
		switch {
		case opened[counter] || counter+replayWindow < next:
			want = replayed
		case random.IntN(4) == 0:
			frame[len(frame)-1]++ // which must not move the window
			want = forged
		default:
			opened[counter], next = true, max(next, counter+1)
		}
		require.Equal(t, want, open(&o, frame), "counter %d after %d", counter, next)
	}
}

func samplePackets() []packet {
	return []packet{
		{flags: hasRequest},
		{flags: hasChallenge, token: token{1, 2, 3, 4, 5, 6, 7, 8}},
		{flags: hasDatagram | hasRequest | hasReport, report: congestion.Report{ID: 300, Received: 290, Delay: 12 * time.Millisecond}, datagram: []byte("datagram")},
	}
}

func TestPacketsKeepTheirBytes(t *testing.T) {
	const path = "testdata/packets.txt"
	text := fmt.Appendf(nil, "# The id is 16909060. The up key is 32 bytes of 0xaa, and the down key of 0xbb.\n# suite direction counter plaintext packet\n")
	for _, suite := range suites {
		for i, d := range []direction{sampleKeys(suite).up(), sampleKeys(suite).down()} {
			for j, p := range samplePackets() {
				counter := []uint64{0, 300, 1<<generationBits + 5}[j]
				text = fmt.Appendln(text, suite, []string{"up", "down"}[i], counter, hex.EncodeToString(p.append(nil)), hex.EncodeToString(seal(&d, counter, &p)))
			}
		}
	}
	golden, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(golden), string(text))
}

// FuzzPacket takes its input both as a packet from anyone, and as the plaintext of one from a client.
func FuzzPacket(f *testing.F) {
	for _, p := range samplePackets() {
		f.Add(p.append(nil))
		f.Add(append(sframe.Header{KeyID: 0x01020304, Counter: 9}.Append(nil), make([]byte, 20)...))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		for _, suite := range suites {
			o := opener{direction: sampleKeys(suite).up()}
			require.NotEqual(t, accepted, open(&o, bytes.Clone(b)))
			require.Zero(t, o.next)
		}
		var p, again packet
		if p.parse(b) {
			require.True(t, again.parse(p.append(nil)))
			require.Equal(t, p, again)
			require.LessOrEqual(t, len(p.append(nil)), maxPlaintext)
		}
	})
}
