package csharp_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/csharpgen"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// hostileNames would each break the build, if it got out of its string or comment.
var hostileNames = []string{
	"class", "int", "this", "to", "value", "Value", "r", "", "_", "9lives", "a b", "A.B", "aB", "AB2", "get_X", "X", "HasX", "SetX", "CmdX", "X.Y", "XLevelHash", "Y",
	"ClassClient", "ClassEntity", "ClassGame", "Wire", "Client", "Settings", "Dictionary", "Action", "method0", "codec1", "X_Codec",
	"ToString", "Equals", "GetType", "Finalize", "größe", "ß", "名前", "😀", "\u202eevil", "%s%[1]d", "{0}", "}\n", "\n;\n", strings.Repeat("long", 30),
	"\"); injected(); //", "\\\"; injected", "*/ injected /*", "\n#error injected\n", "\r#error injected", "\u2028#error injected", "\u0085#error injected",
	"</summary><injected", "&bad;", "\\u000a#error injected", "\x00",
}

// awkwardNames adds each name of the library's that a generated one could hide.
func awkwardNames() []string {
	names := slices.Clone(hostileNames)
	types := regexp.MustCompile(`(?m)^    public [\w ]*(?:class|struct|enum|interface) (\w+)`)
	members := regexp.MustCompile(`(?m)^ +(?:public|protected) [^=({;\n]* (\w+)(?:[(;\n]| [{=])`)
	for _, path := range must(filepath.Glob(library + "/Runtime/*/*.cs")) {
		source := string(must(os.ReadFile(path)))
		found := types.FindAllStringSubmatch(source, -1)
		if strings.HasPrefix(filepath.Base(path), "Network") {
			found = append(found, members.FindAllStringSubmatch(source, -1)...)
		}
		for _, match := range found {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// awkwardManifest uses each name for a kind, its level's hash, a component, a field and a method, and the hostile ones for an input too.
func awkwardManifest() []byte {
	trial := must(manifest.Parse(proto.Manifest()))
	m := manifest.Manifest{Format: 1, Game: "class", Version: hostileNames[len(hostileNames)-2], Components: trial.Components[:1]}
	kinds := []manifest.MethodKind{manifest.Server, manifest.Relay, manifest.Message, manifest.Request, manifest.Client, manifest.Multicast}
	notInIdentifiers := regexp.MustCompile(`[^\pL\d_]`)
	for i, name := range awkwardNames() {
		typ := &codec.Type{Kind: "struct"}
		// A field's name is always a Go identifier. These two come to the same in C#.
		for _, prefix := range []string{"_", "__"} {
			typ.Fields = append(typ.Fields, codec.Field{Name: prefix + notInIdentifiers.ReplaceAllString(name, ""), Type: &codec.Type{Kind: "bool"}})
		}
		m.Kinds = append(m.Kinds, manifest.Kind{Name: name, Transform: trial.Kinds[0].Transform, Level: name})
		m.Components = append(m.Components, manifest.Component{Name: name, Type: typ, Audience: manifest.Everyone})
		kind := kinds[i%len(kinds)]
		if slices.Contains(hostileNames, name) {
			m.Inputs = append(m.Inputs, manifest.Input{Name: name, Type: typ})
			kind = manifest.Relay // its fields become parameters
		}
		m.Methods = append(m.Methods, manifest.Method{Name: name, Kind: kind, Args: typ, Reply: typ})
	}
	return must(json.Marshal(m))
}

func TestAwkwardNamesCompileAndStayText(t *testing.T) {
	require.Subset(t, awkwardNames(), []string{"TakeControl", "OnTick", "Position", "Vec3"})
	var want []string
	for _, name := range awkwardNames() {
		want = append(want, slices.Repeat([]string{hex.EncodeToString([]byte(name))}, 3)...)
		if slices.Contains(hostileNames, name) {
			want = append(want, want[len(want)-1])
		}
	}
	assert.ElementsMatch(t, want, strings.Split(strings.TrimSuffix(string(must(dotnet.command(t, "names").Output())), "\n"), "\n"))
}

func TestTheSamplesGeneratedFilesAreCurrent(t *testing.T) {
	const remedy = "make it again with schema --csharp"
	assert.Equal(t, string(must(csharpgen.Generate(arena.Game().Schema.Manifest()))), string(must(os.ReadFile(library+"/Samples~/Arena/Arena.g.cs"))), remedy)
	if testing.Short() {
		t.Skip("building tag is slow")
	}
	assert.Equal(t, string(must(exec.Command(must(buildTag()), "schema", "--csharp").Output())), string(must(os.ReadFile(library+"/Samples~/Tag/Tag.g.cs"))), remedy)
}

func TestAStaleFileIsRefusedByName(t *testing.T) {
	newer := schema.New("trial")
	replica.Declare[struct{ HP, Shield int32 }](newer, "Health")
	replica.DeclareKind(newer, "Drone", replica.Precision(0.5, 0))
	rpc.Server[int8](newer, "Pawn.Take", rpc.Reliable, rpc.Alias("Pawn.Aim"))
	m := &table{Match: matchtest.New(t, tickwire.Game{Schema: newer}), t: t}
	p := m.connect(dotnet)
	m.await(p, "disconnected")
	for _, part := range []string{
		"disconnected schema_mismatch: ",
		"component Health is {HP int32; Shield int32} on the server but {HP int32} on the client",
		"input Move is missing on the server", "kind Drone is {X float32 step=0.5", "the type of the settings is missing",
		"method Pawn.Take is reliable server int8 on the server but reliable server bool on the client", "schema --csharp",
	} {
		assert.Contains(t, p.events[0], part)
	}
	m.step(5)
	assert.EqualValues(t, 1, m.Server.Stats().Disconnects["schema_mismatch"])
}

func TestAFileWithOtherMethodsStillPlays(t *testing.T) {
	newer := schema.New("trial")
	replica.DeclareSettings(newer, Rules{Laps: 9})
	replica.Declare[Health](newer, "Health")
	replica.Declare[Secret](newer, "Secret", replica.OwnerOnly)
	replica.Declare[Badge](newer, "Badge", replica.SpawnOnly)
	replica.Declare[Stance](newer, "Stance")
	replica.Declare[Heat](newer, "Heat")
	replica.Declare[Bag](newer, "Bag")
	replica.Declare[Gauges](newer, "Gauges")
	replica.Declare[Ground](newer, "Ground")
	replica.Declare[Emote](newer, "Emote", replica.OwnerWrites)
	replica.DeclareInput[Move](newer, "Move")
	replica.DeclareKind(newer, "Pawn", replica.Predicted(replica.Declare[Fuel](newer, "Fuel"), replica.Declare[Zeal](newer, "zeal")), smooth, replica.Attachable)
	replica.DeclareKind(newer, "Rocket", replica.PredictedSpawn, replica.Predicted())
	replica.DeclareKind(newer, "Hat", replica.Attachable)
	replica.DeclareKind(newer, "Cloud", replica.Precision(0.05, 5000))
	replica.DeclareKind(newer, "Crate", replica.Shared(0))
	replica.DeclareKind(newer, "Cursor", replica.OwnerMoves)
	replica.DeclareKind(newer, "Platform")
	bird := replica.DeclareKind(newer, "Drone")
	added := rpc.Message[bool](newer, "Added", rpc.Reliable)
	talk := rpc.Message[string](newer, "Talk", rpc.Reliable, rpc.Alias("Chat"))

	match := matchtest.New(t, tickwire.Game{Schema: newer})
	m := &table{Match: match, t: t, w: match.Server.World}
	bird.Spawn(m.w, components.Server())
	talk.Handle(m.w, func(_ rpc.Call, text string) error {
		require.NoError(t, added.Broadcast(m.w, true))
		return talk.Broadcast(m.w, text)
	})
	p := m.join(dotnet)
	assert.False(t, p.is("price rope 10"))
	assert.True(t, p.is("chat hello"))
	m.await(p, "chat hello")
	assert.Equal(t, []string{"tickwire: Price dropped: unknown_method", "tickwire: Added dropped: unknown_method"}, p.heard("tickwire"))
	m.finish()
}
