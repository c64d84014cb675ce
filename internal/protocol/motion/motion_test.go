package motion_test

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

// coded is a pose with what it is coded against.
type coded struct {
	id       components.NetID
	pose     motion.Pose
	from     motion.Baselines
	steering bool
}

func (c coded) code() motion.Code {
	switch {
	case c.from.Newer == 0:
		return motion.Absolute(c.pose)
	case c.steering:
		return motion.Steering(c.pose, &c.from)
	default:
		return motion.Steady(c.pose, &c.from)
	}
}

func write(t *testing.T, items []coded) []byte {
	t.Helper()
	var w motion.Writer
	w.Reset()
	for _, it := range items {
		code := it.code()
		require.True(t, code.Fits())
		w.Add(it.id, &code, nil)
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
		require.Equal(t, want, coded{item.ID, pose, motion.Baselines{Ages: item.Ages, NewerPose: want.from.NewerPose, OlderPose: want.from.OlderPose}, item.Form != 0})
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
		{1, motion.Pose{Position: [3]int32{-70_000, 5, 4096}, Rotation: word(0, 1, 2, 3)}, motion.Baselines{}, false},
		{2, motion.Pose{Position: [3]int32{220, -265, 1}, Rotation: word(3, 511, 689, 511)}, two, false},
		{3, motion.Pose{Position: [3]int32{900, -264, 0}, Rotation: newer.Rotation}, two, false},
		{300, motion.Pose{Position: [3]int32{220, -264, 0}, Rotation: word(1, 511, 511, 1000)}, two, false},
		{7, motion.Pose{Position: [3]int32{181, -243, -2}, Rotation: word(3, 512, 660, 511)}, motion.Baselines{Ages: motion.Ages{Newer: 23}, NewerPose: newer}, false},
		{8, motion.Pose{Position: [3]int32{230, -290, 0}, Rotation: word(1, 511, 511, 900)}, two, true},
		{9, motion.Pose{Position: [3]int32{220, -264, 0}, Rotation: word(3, 511, 655, 511)}, two, true},
		{10, motion.Pose{Position: [3]int32{9000, 0, 3}, Rotation: word(3, 500, 680, 513)}, two, true},
		{11, motion.Pose{Position: [3]int32{220, -264, 1}, Rotation: word(0, 500, 680, 513)}, two, true},
		{12, motion.Pose{Position: [3]int32{220, -264, 0}, Rotation: newer.Rotation}, two, true},
	}
}

func TestEveryPoseComesBackExactly(t *testing.T) {
	const seed = 1
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	pose := func() (p motion.Pose) {
		for i := range p.Position {
			p.Position[i] = (random.Int32N(1<<24) - 1<<23) >> random.IntN(24)
		}
		// Rotations about an axis, and near to each other, have codes of their own.
		axis, n := random.IntN(3), random.Uint32N(1024)
		p.Rotation = []uint32{
			random.Uint32(), word(uint32(axis), 511, 511, n), word(3, 511, 511, 511)&^(1023<<(2+10*axis)) | n<<(2+10*axis), word(2, n>>3, n>>4, n>>7),
		}[random.IntN(4)]
		return p
	}
	var items []coded
	for range 100_000 {
		newer := uint8(random.IntN(motion.MaxAge))
		from := motion.Baselines{Ages: motion.Ages{Newer: newer}, NewerPose: pose(), OlderPose: pose()}
		if newer != 0 && random.IntN(4) != 0 {
			from.Older = newer + 1 + uint8(random.IntN(int(motion.MaxAge-newer)))
		}
		it := coded{components.NetID(random.Uint32() >> random.IntN(32)), pose(), from, newer != 0 && random.IntN(2) == 0}
		if code := it.code(); code.Fits() {
			items = append(items, it)
		}
	}
	require.Greater(t, len(items), 5000)
	requireRoundTrip(t, write(t, items), items)
}

func TestASectionThatIsCutShortGivesNoWrongItem(t *testing.T) {
	section, errors := write(t, sample()), 0
	for size := 1; size < len(section); size++ {
		var item motion.Item
		r := motion.Read(section[:size])
		for i := 0; r.Next(&item); i++ {
			pose, _ := item.Pose(&sample()[i].from)
			require.Equal(t, sample()[i].pose, pose, "%d bytes", size)
		}
		if r.Err() != nil {
			errors++
		}
	}
	require.GreaterOrEqual(t, errors, len(section)-len(sample()), "all but the cuts between items are errors")
}

func FuzzSection(f *testing.F) {
	f.Add(readHex(f, "testdata/revision2/motion.hex"))
	f.Add(readHex(f, "testdata/revision2/numbers.hex"))
	f.Fuzz(func(t *testing.T, section []byte) {
		var item motion.Item
		var items []coded
		for r := motion.Read(section); r.Next(&item); {
			require.LessOrEqual(t, len(item.Numbers), motion.MaxNumbers)
			from := sample()[1].from
			from.Ages = item.Ages
			pose, ok := item.Pose(&from)
			it := coded{item.ID, pose, from, item.Newer != 0 && item.Form != 0}
			if code := it.code(); ok && code.Fits() {
				items = append(items, it)
			}
		}
		requireRoundTrip(t, write(t, items), items)
	})
}

// sampleNumbers has a scalar with each count of baselines, and a vector whose sums wrap round.
func sampleNumbers() (numbers []motion.Number, values, newer, older []codec.Numbers) {
	return []motion.Number{{Part: 4}, {Part: 5, Baselines: 1}, {Part: 9, Baselines: 2}, {Part: motion.MaxPart, Baselines: 2, Vector: true}},
		[]codec.Numbers{{-70_000}, {12}, {1003}, {math.MinInt32, math.MaxInt32, -7}},
		[]codec.Numbers{{}, {10}, {1000}, {math.MaxInt32, 0, -5}},
		[]codec.Numbers{{}, {}, {993}, {math.MaxInt32 - 9, 1, -2}}
}

func TestNumbersComeBackExactly(t *testing.T) {
	pose := sample()[1]
	numbers, values, newer, older := sampleNumbers()
	codes, last := []motion.Code{}, uint32(motion.FirstNumber-1)
	for i, n := range numbers {
		codes, last = append(codes, n.Code(values[i], last, pose.from.Ages, &newer[i], &older[i])), n.Part
	}
	var w motion.Writer
	w.Reset()
	w.Add(pose.id, new(pose.code()), codes)
	section := w.AppendTo(nil)

	var item motion.Item
	r := motion.Read(section)
	require.True(t, r.Next(&item), r.Err())
	require.Len(t, item.Numbers, len(numbers))
	for i, n := range item.Numbers {
		require.Equal(t, numbers[i].Part, n.Part)
		require.Equal(t, values[i], n.Value(item.Ages, &newer[i], &older[i]))
	}
}

func readHex(tb testing.TB, path string) []byte {
	text, err := os.ReadFile(path)
	require.NoError(tb, err)
	b, err := hex.DecodeString(strings.TrimSpace(string(text)))
	require.NoError(tb, err)
	return b
}
