package csharp_test

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	revision1 = root + "/web/testdata/v1/"
	wire      = root + "/internal/protocol/wire/testdata/revision2/"
	motion    = root + "/internal/protocol/motion/testdata/revision2/"
)

type session struct {
	Heard []string
	Down  []struct{ Stream string }
}

func readSession(name string) (s session) {
	must(0, json.Unmarshal(must(os.ReadFile(revision1+name)), &s))
	return s
}

// recordedManifest is the one in the recorded sessions' welcome.
func recordedManifest() []byte {
	var stream []byte
	for _, step := range readSession("session_clean.json").Down {
		stream = append(stream, must(hex.DecodeString(step.Stream))...)
	}
	length, n := binary.Uvarint(stream)
	var welcome struct{ Manifest json.RawMessage }
	must(0, json.Unmarshal(stream[n+1:n+int(length)], &welcome))
	return welcome.Manifest
}

func TestGoldenFiles(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		assert.Equal(t, []string{"176 of 176"}, r.run(t, "values", revision1+"values.json"))
		for _, name := range []string{"session_clean.json", "session_lossy.json"} {
			assert.Equal(t, append(readSession(name).Heard, "match_ended, converged True"), r.run(t, "session", revision1+name))
		}
		for name, counts := range map[string]string{
			"checks": "2 valid, 2 malformed", "corners": "2 valid, 5 malformed", "exact": "2 valid, 3 malformed", "remaining": "3 valid, 2 malformed",
		} {
			assert.Equal(t, []string{counts}, r.run(t, "sections", wire+name+".json"))
		}
		assert.Equal(t, []string{
			"seq 5000 stamp 5010 gate 0 seen 4970 ack 4998 missing 0 timing 4999 state 09021007", "1 tracks, 3 entries, 1 checks",
		}, r.run(t, "packed", wire))
		assert.Equal(t, []string{"fits ticks 2 to 5"}, r.run(t, "patch", root+"/internal/protocol/patch/testdata/revision2/patch.hex"))
		assert.Equal(t, []string{
			"1 from 0,0 at -70000,5,4096 00c02004", "2 from 4,12", "3 from 4,12", "300 from 4,12", "7 from 23,0",
			"8 from 4,12", "9 from 4,12", "10 from 4,12", "11 from 4,12", "12 from 4,12",
		}, r.run(t, "motion", motion+"motion.hex"))
		assert.Equal(t, []string{"2 from 4,12 part 4/0=-70000 part 5/1=2 part 9/2=0 part 255/2=-3,2147483647,-1"}, r.run(t, "motion", motion+"numbers.hex"))
		packets := map[runtime]string{dotnet: "12 packets", mono: "6 packets"} // Mono has no GCM
		assert.Equal(t, []string{packets[r]}, r.run(t, "lane", root+"/internal/transport/lane/testdata/packets.txt"))
	})
}

func TestTheVectorsOfRFC9605(t *testing.T) {
	path := os.Getenv("TICKWIRE_SFRAME_VECTORS")
	if path == "" {
		t.Skip("TICKWIRE_SFRAME_VECTORS names no file of the working group's vectors")
	}
	onBoth(t, func(t *testing.T, r runtime) {
		assert.Regexp(t, `^[1-9]\d* headers, `+map[runtime]string{dotnet: "2", mono: "1"}[r]+" suites$", r.run(t, "sframe", path)[0])
	})
}
