package compat_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// sampleGame declares one of each thing, as it did when testdata/manifest-v1.json was written.
func sampleGame[HP any]() *schema.Schema {
	type cargo struct {
		Name   string          `net:"len=16"`
		Level  int             `net:"min=-5,max=100"`
		Angle  float32         `net:"step=0.01,range=4"`
		Target components.Vec3 `net:"step=0.5,range=100"`
		Facing components.Quat
		By     components.NetID
		Sealed bool
		Mass   float64
		Slots  [2]uint8
		Route  []int32
		Prices map[string]uint16
	}
	s := schema.New("sample", schema.Version("1"))
	replica.DeclareSettings(s, struct{ Size uint8 }{9})
	health := replica.Declare[struct{ HP HP }](s, "Health")
	replica.Declare[struct{ Team uint8 }](s, "Crew", replica.SpawnOnly)
	replica.Declare[cargo](s, "Cargo", replica.OwnerOnly)
	replica.DeclareKind(s, "Ship", replica.Predicted(health), replica.Interpolated, replica.Look{Shape: replica.Turret, Size: 2})
	replica.DeclareKind(s, "Crate", replica.Shared(30), replica.Precision(0.1, 1000))
	replica.DeclareInput[struct{ Turn int8 }](s, "Steer")
	rpc.Server[cargo](s, "Ship.Load", rpc.Reliable, rpc.Alias("Ship.Fill"))
	rpc.Client[uint8](s, "Ship.OnHit", rpc.Reliable)
	rpc.Multicast[bool](s, "Ship.Lights", rpc.Reliable, rpc.Buffered)
	rpc.Relay[float32](s, "Ship.Wave", rpc.Unreliable)
	rpc.Message[string](s, "Chat", rpc.Reliable)
	rpc.Request[uint16, int64](s, "Price")
	return s
}

func TestAVersion1ManifestStillAgreesWithItsGame(t *testing.T) {
	released, err := os.ReadFile("testdata/manifest-v1.json")
	require.NoError(t, err)

	breaks, err := sampleGame[int32]().Check(released)
	require.NoError(t, err)
	assert.Empty(t, breaks)

	breaks, err = sampleGame[float32]().Check(released)
	require.NoError(t, err)
	assert.NotEmpty(t, breaks, "a changed type must not agree")
}

// laterGame uses each key that format 1 gained with revision 2, as it did when
// testdata/manifest-v1-revision2.json was written.
func laterGame(levelFile string) *schema.Schema {
	type buttons struct{ Jump replica.Press }
	s := schema.New("later")
	replica.DeclareInput[struct {
		Fire    replica.Press
		Buttons buttons
	}](s, "Move")
	level.Declare(s, "Yard", level.Must(level.LoadFile("../../../level/testdata/"+levelFile)), 1)
	replica.DeclareKind(s, "Rider", replica.Predicted(), replica.Attachable)
	replica.DeclareKind(s, "Rocket", replica.PredictedSpawn, replica.Interpolated, replica.OnViewTime)
	return s
}

func TestAManifestWithTheKeysOfRevision2StillAgreesWithItsGame(t *testing.T) {
	released, err := os.ReadFile("testdata/manifest-v1-revision2.json")
	require.NoError(t, err)
	game := laterGame("blender/yard.glb")
	breaks, err := game.Check(released)
	require.NoError(t, err)
	assert.Empty(t, breaks)
	// Clients read keys that Check does not compare.
	for _, key := range []string{`"presses":["Move.Fire","Move.Buttons.Jump"]`, `"attachable":true`, `"predicted_spawn":true`, `"on_view_time":true`} {
		assert.Contains(t, string(released), key)
		assert.Contains(t, strings.Join(strings.Fields(string(game.Manifest())), ""), key)
	}

	breaks, err = laterGame("blender/statue.glb").Check(released)
	require.NoError(t, err)
	assert.Len(t, breaks, 1, "another level must not agree")
}

// The hash ties a tournament's folder and its workers to the game, and bots were written against the manifest.
func TestTheArenasManifestIsTheReleasedOne(t *testing.T) {
	assert.Equal(t, "cd9487350f86679d", manifest.Hash(arena.Game().Schema.Manifest()))
}
