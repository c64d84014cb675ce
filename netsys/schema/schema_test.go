package schema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// release is what differs between the builds of these tests. The zero value is the first one.
type release struct {
	version string
	fire    func(*schema.Schema)
	armour  bool
}

func (r release) build() *schema.Schema {
	type armour struct{ Plates uint8 }
	s := schema.New("tanks", schema.Version(r.version))
	replica.DeclareKind(s, "Tank")
	if r.armour {
		replica.Declare[armour](s, "Armour")
	}
	if r.fire == nil {
		r.fire = method[int32]("Fire", rpc.AnyCaller)
	}
	r.fire(s)
	return s
}

func method[T any](name string, options ...rpc.Option) func(*schema.Schema) {
	return func(s *schema.Schema) { rpc.Server[T](s, name, rpc.Reliable, options...) }
}

func TestAMethodsHashDependsOnItsNameAndLayoutOnly(t *testing.T) {
	type power int32
	hash := func(name string, r release) string {
		var manifest struct{ Methods []struct{ Name, Hash string } }
		require.NoError(t, json.Unmarshal(r.build().Manifest(), &manifest))
		require.Equal(t, name, manifest.Methods[0].Name)
		return manifest.Methods[0].Hash
	}
	first := hash("Fire", release{})
	assert.Equal(t, "aeb41af55b692727", first, "other builds and languages rely on it")
	assert.Equal(t, first, hash("Fire", release{version: "2", armour: true, fire: method[power]("Fire")}))
	assert.NotEqual(t, first, hash("Fire", release{fire: method[int64]("Fire")}))
	assert.NotEqual(t, first, hash("Shoot", release{fire: method[int32]("Shoot")}))
}

func TestCheckListsWhatWouldBreakOldClients(t *testing.T) {
	old := release{}.build().Manifest()
	for _, c := range []struct {
		now  release
		want string
	}{
		{release{}, "^$"},
		{release{fire: func(s *schema.Schema) { method[int32]("Fire", rpc.AnyCaller)(s); method[bool]("Jump")(s) }}, "^$"},
		{release{fire: method[int32]("Shoot", rpc.AnyCaller, rpc.Alias("Fire"))}, "^$"},
		{release{fire: method[int32]("Shoot", rpc.AnyCaller)}, `^method Fire is gone.*rpc.Alias\)$`},
		{release{fire: method[string]("Fire", rpc.AnyCaller)}, "^method Fire is .*string.* on the server but .*int32 on the client$"},
		{release{fire: method[int32]("Fire")}, "^method Fire is no longer open to any caller"},
		{release{fire: func(s *schema.Schema) {
			method[int32]("Fire", rpc.AnyCaller, rpc.BoundTo(replica.Declare[struct{ Rounds int }](s, "Gun")))(s)
		}}, "method Fire is now bound to Gun"},
		{release{armour: true}, "^component Armour is .* on the server but missing on the client$"},
		{release{version: "2"}, `^the version is "2" on the server but "" on the client$`},
	} {
		breaks, err := c.now.build().Check(old)
		require.NoError(t, err)
		assert.Regexp(t, c.want, strings.Join(breaks, "\n"))
	}
}

func TestCheckRefusesWhatIsNotThisGamesManifest(t *testing.T) {
	s := release{}.build()
	for _, text := range []string{"", "[]", "null", "{}", `{"format":1,"game":"tanks"}`, string(s.Manifest()[:50])} {
		_, err := s.Check([]byte(text))
		assert.ErrorContains(t, err, "manifest", text)
	}
	_, err := s.Check(schema.New("chess").Manifest())
	assert.EqualError(t, err, `the manifest is of the game "chess", not "tanks"`)
}

func TestAnotherGameOrVersionIsRefused(t *testing.T) {
	m := matchtest.New(t, tickwire.Game{Schema: release{}.build()})
	for reason, s := range map[netsys.Reason]*schema.Schema{
		netsys.WrongGame: schema.New("chess"), netsys.WrongVersion: release{version: "2"}.build(), netsys.SchemaMismatch: release{armour: true}.build(),
	} {
		c := m.Connect(tickwire.Game{Schema: s}, tickwire.ClientConfig{})
		m.Until(func() bool { return c.Disconnected() != nil })
		assert.Equal(t, reason, c.Disconnected().Reason)
	}
}

func TestManyMatchesSealOneSchemaAtOnce(t *testing.T) {
	for range 20 {
		s := release{}.build()
		ping := rpc.Message[int](s, "Ping", rpc.Reliable)
		var group sync.WaitGroup
		var refusal string
		manifests := make([][]byte, 4)
		for i := range manifests {
			group.Go(func() {
				server, err := tickwire.NewServer(tickwire.Game{Schema: s}, simnet.New(1), tickwire.ServerConfig{})
				if assert.NoError(t, err) {
					assert.NoError(t, errors.Join(ping.Broadcast(server.World, i), server.Step(), server.Close()))
				}
				manifests[i] = s.Manifest()
			})
		}
		group.Go(func() { refusal = fixture.Panic(func() { rpc.Message[int](s, "Latecomer", rpc.Reliable) }) })
		group.Wait()

		assert.Len(t, slices.CompactFunc(manifests, bytes.Equal), 1)
		assert.Equal(t, refusal == "", bytes.Contains(s.Manifest(), []byte("Latecomer")), "a racing declaration is in, or panics")
	}
}
