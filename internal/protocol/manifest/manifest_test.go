package manifest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type (
	health struct{ HP int32 }
	shot   struct {
		Target components.Vec3 `net:"step=0.01,range=100"`
		Tags   map[string][]uint8
	}
)

// tanks returns the manifest of a build with some further declarations.
func tanks(more func(*schema.Schema)) []byte {
	s := schema.New("tanks")
	replica.DeclareSettings(s, struct{ Lives int }{3})
	replica.DeclareKind(s, "Tank", replica.Predicted(replica.Declare[health](s, "Health")))
	replica.DeclareInput[int8](s, "Steer")
	rpc.Request[shot, bool](s, "Aim", rpc.Alias("Point"))
	more(s)
	return s.Manifest()
}

func messages(names ...string) func(*schema.Schema) {
	return func(s *schema.Schema) {
		for _, name := range names {
			if now, former, renamed := strings.Cut(name, " was "); renamed {
				rpc.Message[bool](s, now, rpc.Reliable, rpc.Alias(former))
			} else {
				rpc.Message[bool](s, name, rpc.Reliable)
			}
		}
	}
}

func parse(t testing.TB, data []byte) *manifest.Manifest {
	t.Helper()
	m, err := manifest.Parse(data)
	require.NoError(t, err)
	return m
}

func TestMethodsPairByNameBeforeAlias(t *testing.T) {
	server := parse(t, tanks(messages("Boom was Fire", "Honk was Beep", "New")))
	client := parse(t, tanks(messages("Beep", "Boom", "Fire")))
	agreement, partners := manifest.Compare(server, client), map[string]string{}
	for s, c := range agreement.ToClient {
		if c != manifest.None && !strings.Contains(server.Methods[s].Name, ".") {
			partners[server.Methods[s].Name] = client.Methods[c].Name
		}
	}
	assert.Equal(t, map[string]string{"Aim": "Aim", "Boom": "Boom", "Honk": "Beep"}, partners)
	assert.Empty(t, agreement.Conflicts)
}

func TestAConflictNamesTheDeclarationAndBothLayouts(t *testing.T) {
	server := tanks(func(s *schema.Schema) {
		replica.Declare[struct{ N uint8 }](s, "Ammo", replica.OwnerOnly)
		rpc.Message[bool](s, "Honk", rpc.Unreliable)
	})
	assert.Equal(t, []string{
		"component Ammo is {N uint8} (for owner) on the server but missing on the client",
		"method Honk is unreliable message bool on the server but reliable message bool on the client",
	}, manifest.Compare(parse(t, server), parse(t, tanks(messages("Honk")))).Conflicts)
}

func TestABadManifestSaysWhatIsWrong(t *testing.T) {
	for data, cause := range map[string]string{
		`<html>`:        "not a manifest",
		`null`:          "no format",
		`{"format": 2}`: "format 2",
		`{"format": 1, "components": [{}, {"name": "Health"}]}`:                        `"Health" has no type`,
		`{"format": 1, "components": [{}], "inputs": [{"name": "Steer", "type": {}}]}`: `"Steer"`,
	} {
		_, err := manifest.Parse([]byte(data))
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnOversizedManifestIsRefusedBeforeItIsBuilt(t *testing.T) {
	const start = `{"format":1,"components":[{}],`
	for name, text := range map[string]string{
		"6 MB of methods": start + `"methods":[` + strings.Repeat("{},", 2_000_000) + `{}]}`,
		"nulls":           start + `"methods":[` + strings.Repeat("null,", 400_000) + `{}]}`,
		"a repeated key":  start + `"kinds":[` + strings.Repeat("0,", 400_000) + `0],"kinds":[]}`,
		"fields":          start + `"settings":{"fields":[` + strings.Repeat("{},", 2_000_000) + `{}]}}`,
		"nested types":    start + `"inputs":[` + strings.Repeat(`{"type":`+strings.Repeat(`{"key":`, 999)+"{"+strings.Repeat("}", 1001)+",", 600) + `{}]}`,
	} {
		var before, after runtime.MemStats
		data := []byte(text)
		runtime.ReadMemStats(&before)
		_, err := manifest.Parse(data)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "too large", name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(data)), name)
	}
}

func TestAManifestOfThousandsOfMethodsIsRead(t *testing.T) {
	s := schema.New("large")
	for i := range 5000 {
		rpc.Message[struct{ A, B, C, D, E, F, G, H, I, J string }](s, fmt.Sprint("Method", i), rpc.Reliable)
	}
	assert.GreaterOrEqual(t, len(parse(t, s.Manifest()).Methods), 5000)
}

func TestAnErrorQuotesOnlyTheStartOfAName(t *testing.T) {
	_, err := manifest.Parse([]byte(`{"format":1,"components":[{},{"name":"` + strings.Repeat("x", 10_000) + `"}]}`))
	require.Error(t, err)
	assert.Less(t, len(err.Error()), 200)
}

func FuzzParseAndCompare(f *testing.F) {
	data := tanks(messages("Honk was Beep"))
	ours := parse(f, data)
	f.Add(data)
	f.Add(schema.New("empty").Manifest())
	f.Add([]byte(`{"format":1,"components":[{}],"methods":[{"name":"Beep","aliases":["Aim"],"args":{"kind":"bool"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		theirs, err := manifest.Parse(data)
		if err != nil {
			return
		}
		for _, a := range []manifest.Agreement{manifest.Compare(ours, theirs), manifest.Compare(theirs, ours)} {
			for s, c := range a.ToClient {
				require.True(t, c == manifest.None || a.ToServer[c] == s, "methods pair one to one")
			}
		}
	})
}
