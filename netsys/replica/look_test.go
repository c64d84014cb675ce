package replica_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func manifestWith(look replica.Look) *manifest.Manifest {
	type tank struct {
		Fuel int `net:"min=0,max=50"`
		Laps int
	}
	s := schema.New("looks")
	replica.DeclareKind(s, "Car", look)
	replica.Declare[tank](s, "Tank")
	registry.Of(s).Seal()
	return registry.Of(s).Manifest
}

func TestALookIsInTheManifestAndNeverConflicts(t *testing.T) {
	drawn := manifestWith(replica.Look{Shape: replica.Square, Size: 2, Color: "#00ff7F", Gauge: "Tank.Fuel"})
	text, err := json.Marshal(drawn.Kinds[0].Look)
	require.NoError(t, err)
	assert.JSONEq(t, `{"shape":"square","size":2,"color":"#00ff7F","gauge":"Tank.Fuel"}`, string(text))
	assert.Empty(t, manifest.Compare(drawn, manifestWith(replica.Look{})).Conflicts)
}

func TestAMistakenLookPanics(t *testing.T) {
	for _, look := range []replica.Look{
		{Shape: "blob"}, {Size: -1}, {Size: math.NaN()}, {Size: math.Inf(1)},
		{Color: "red"}, {Color: "#fff"}, {Color: "00ff00"}, {Gauge: "Tank.Laps"}, {Gauge: "Fuel"},
	} {
		assert.Panics(t, func() { manifestWith(look) }, "%+v", look)
	}
}
