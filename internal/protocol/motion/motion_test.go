package motion_test

import (
	"encoding/hex"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

// coded is a pose with what it is coded against.
type coded struct {
	id   components.NetID
	pose motion.Pose
	from motion.Baselines
}

func write(t *testing.T, items []coded) []byte {
	t.Helper()
	var w motion.Writer
	for _, it := range items {
		code := motion.Encode(it.pose, &it.from)
		require.True(t, code.Fits())
		w.Add(it.id, it.from.Ages, &code)
	}
	return w.AppendTo(nil)
}

func requireRoundTrip(t *testing.T, section []byte, items []coded) {
	t.Helper()
	var item motion.Item
	r := motion.Read(section)
	for _, want := range items {
		require.True(t, r.Next(&item), r.Err())
		pose, ok := item.Pose(&want.from)
		require.True(t, ok)
		require.Equal(t, want, coded{item.ID, pose, motion.Baselines{Ages: item.Ages, NewerPose: want.from.NewerPose, OlderPose: want.from.OlderPose}})
	}
	require.False(t, r.Next(&item))
	require.NoError(t, r.Err())
}

func word(largest, a, b, c uint32) uint32 { return largest | a<<2 | b<<12 | c<<22 }

// sample has an item of each form.
func sample() []coded {
	older := motion.Pose{Position: [3]int32{100, -200, 0}, Rotation: word(3, 511, 600, 511)}
	newer := motion.Pose{Position: [3]int32{180, -243, 0}, Rotation: word(3, 511, 660, 511)}
	two := motion.Baselines{Ages: motion.Ages{Newer: 4, Older: 12}, NewerPose: newer, OlderPose: older}
	return []coded{
		{1, motion.Pose{Position: [3]int32{-70_000, 5, 4096}, Rotation: word(0, 1, 2, 3)}, motion.Baselines{}},
		{2, motion.Pose{Position: [3]int32{220, -265, 1}, Rotation: word(3, 511, 689, 511)}, two},
		{3, motion.Pose{Position: [3]int32{900, -264, 0}, Rotation: newer.Rotation}, two},
		{300, motion.Pose{Position: [3]int32{220, -264, 0}, Rotation: word(1, 511, 511, 1000)}, two},
		{7, motion.Pose{Position: [3]int32{181, -243, -2}, Rotation: word(3, 512, 660, 511)}, motion.Baselines{Ages: motion.Ages{Newer: 23}, NewerPose: newer}},
	}
}

func TestTheSectionHasItsGoldenBytes(t *testing.T) {
	text, err := os.ReadFile("testdata/revision2/motion.hex")
	require.NoError(t, err)
	golden, err := hex.DecodeString(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	require.Equal(t, hex.EncodeToString(golden), hex.EncodeToString(write(t, sample())))
	requireRoundTrip(t, golden, sample())
}

func TestEveryPoseComesBackExactly(t *testing.T) {
	const seed = 1
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	pose := func() (p motion.Pose) {
		for i := range p.Position {
			p.Position[i] = (random.Int32N(1<<24) - 1<<23) >> random.IntN(24)
		}
		p.Rotation = random.Uint32()
		return p
	}
	var items []coded
	for range 100_000 {
		newer := uint8(random.IntN(motion.MaxAge))
		from := motion.Baselines{Ages: motion.Ages{Newer: newer}, NewerPose: pose(), OlderPose: pose()}
		if newer != 0 && random.IntN(4) != 0 {
			from.Older = newer + 1 + uint8(random.IntN(int(motion.MaxAge-newer)))
		}
		it := coded{components.NetID(random.Uint32() >> random.IntN(32)), pose(), from}
		if code := motion.Encode(it.pose, &from); code.Fits() {
			items = append(items, it)
		}
	}
	require.Greater(t, len(items), 5000)
	requireRoundTrip(t, write(t, items), items)
}

func TestASectionThatIsCutShortIsAnError(t *testing.T) {
	section := write(t, sample())
	for size := 1; size < len(section); size++ {
		r := motion.Read(section[:size])
		for r.Next(new(motion.Item)) {
		}
		require.Error(t, r.Err(), "%d bytes", size)
	}
}

func FuzzSection(f *testing.F) {
	text, err := os.ReadFile("testdata/revision2/motion.hex")
	require.NoError(f, err)
	golden, _ := hex.DecodeString(strings.TrimSpace(string(text)))
	f.Add(golden)
	f.Fuzz(func(t *testing.T, section []byte) {
		var item motion.Item
		var items []coded
		for r := motion.Read(section); r.Next(&item); {
			from := sample()[1].from
			from.Ages = item.Ages
			pose, ok := item.Pose(&from)
			if code := motion.Encode(pose, &from); ok && code.Fits() {
				items = append(items, coded{item.ID, pose, from})
			}
		}
		requireRoundTrip(t, write(t, items), items)
	})
}
