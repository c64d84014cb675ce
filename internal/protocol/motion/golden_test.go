package motion_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

// goldenItem is described in testdata/revision2/README.md.
type goldenItem struct {
	ID        components.NetID
	Baselines motion.Baselines
	Pose      motion.Pose
	Numbers   []struct {
		Part                uint32
		Value, Newer, Older codec.Numbers
	}
}

// The writer is free to choose other codes. What these mean is not.
func TestTheSamplesOfRevision2KeepTheirMeaning(t *testing.T) {
	for _, path := range []string{"testdata/revision2/motion", "testdata/revision2/numbers"} {
		text, err := os.ReadFile(path + ".json")
		require.NoError(t, err)
		var items []goldenItem
		require.NoError(t, json.Unmarshal(text, &items))

		var item motion.Item
		r := motion.Read(readHex(t, path+".hex"))
		for _, want := range items {
			require.True(t, r.Next(&item), r.Err())
			assert.Equal(t, want.ID, item.ID)
			assert.Equal(t, want.Baselines.Ages, item.Ages)
			pose, ok := item.Pose(&want.Baselines)
			assert.True(t, ok)
			assert.Equal(t, want.Pose, pose, "entity %d", want.ID)
			require.Len(t, item.Numbers, len(want.Numbers))
			for i, n := range want.Numbers {
				assert.Equal(t, n.Part, item.Numbers[i].Part)
				assert.Equal(t, n.Value, item.Numbers[i].Value(item.Ages, &n.Newer, &n.Older))
			}
		}
		assert.False(t, r.Next(&item))
		assert.NoError(t, r.Err())
	}
}
