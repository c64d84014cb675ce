package patch_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/testing/fixture"
)

// subject is a value, its history, and its encoding in each tick from 1.
type subject[T any] struct {
	value   T
	codec   *codec.Codec
	shape   *patch.Shape
	differ  patch.Differ
	history *patch.History
	states  [][]byte
	changed components.Tick
}

func newSubject[T any](t testing.TB, first T) *subject[T] {
	c, err := codec.Compile(reflect.TypeFor[T]())
	require.NoError(t, err)
	s := &subject[T]{value: first, codec: c, shape: patch.For(c.Type()), changed: 1}
	s.states = [][]byte{nil, s.encode(t)}
	return s
}

func (s *subject[T]) encode(t testing.TB) []byte {
	b, err := s.codec.Append(nil, unsafe.Pointer(&s.value))
	require.NoError(t, err)
	return b
}

func (s *subject[T]) now() components.Tick { return components.Tick(len(s.states) - 1) }

// tick makes some edits in the next tick, and captures the value after each.
func (s *subject[T]) tick(t testing.TB, edits ...func(*T)) {
	s.states = append(s.states, s.states[s.now()])
	for _, edit := range edits {
		edit(&s.value)
		if was, now := s.states[s.now()], s.encode(t); !slices.Equal(was, now) {
			s.history = s.differ.Note(s.shape, s.history, patch.Change{Was: was, Now: now, Last: s.changed, Tick: s.now()})
			s.states[s.now()], s.changed = now, s.now()
		}
	}
}

func (s *subject[T]) patch(base components.Tick) ([]byte, bool) {
	return s.history.Append(nil, s.states[s.now()], base, s.now())
}

func (s *subject[T]) apply(b []byte, held components.Tick) (value, rest []byte, err error) {
	return new(patch.Applier).Apply(nil, s.shape, patch.Held{Value: s.states[held], Tick: held}, b, s.now())
}

type item struct {
	Name  string
	Count uint16
	Runes []int
}

// world has a member of every form, and every scalar whose size is not its Go type's.
type world struct {
	Slots [12]uint16
	Log   []string
	Bags  map[string][]item
	Marks map[int8]struct{}
	Pose  struct {
		Near   components.Vec3 `net:"step=0.1,range=100"`
		Far    components.Vec3 `net:"step=0.01"`
		Facing components.Vec3 `net:"unit"`
		Turn   components.Quat
		Raw    components.Quat `net:"raw"`
		Mass   float64         `net:"step=0.5"`
		Level  int32           `net:"min=0,max=70000"`
		Owner  components.Owner
		Target components.NetID
		Awake  bool
		Blob   []byte
	}
	Grid [3][]int16
}

func newWorld() (w world) {
	w.Bags, w.Marks = map[string][]item{}, map[int8]struct{}{}
	w.Pose.Facing.X, w.Pose.Turn.W, w.Pose.Raw.W = 1, 1, 1
	return w
}

func editList[E any](r *rand.Rand, list []E, fresh func() E, change func(*E)) []E {
	at := r.IntN(len(list) + 1)
	switch choice := r.IntN(40); {
	case choice == 0:
		return nil
	case choice == 1:
		slices.Reverse(list)
	case choice < 16 || at == len(list):
		return slices.Insert(list, at, fresh())
	case choice < 20:
		return slices.Delete(list, at, min(len(list), at+1+r.IntN(3)))
	case choice < 28:
		return append(list[1:], fresh())
	default:
		change(&list[at])
	}
	return list
}

func editWorld(r *rand.Rand, w *world) {
	word := func() string { return strings.Repeat(string(rune('a'+r.IntN(5))), r.IntN(12)) }
	number := func() int { return r.IntN(1 << r.IntN(15)) }
	switch key := fmt.Sprint("bag ", r.IntN(4)); r.IntN(10) {
	case 0:
		w.Slots[r.IntN(len(w.Slots))] = uint16(r.IntN(3))
	case 1, 2:
		w.Log = editList(r, w.Log, word, func(s *string) { *s = word() })
	case 3, 4, 5:
		w.Bags[key] = editList(r, w.Bags[key], func() item { return item{word(), 1, []int{1, 2, 3, 4, 5, 6, 7, 8}} }, func(it *item) {
			it.Count += uint16(r.IntN(2))
			it.Runes = editList(r, it.Runes, number, func(n *int) { *n = -number() })
		})
		if r.IntN(30) == 0 {
			delete(w.Bags, key)
		}
	case 6, 7:
		w.Marks[int8(r.IntN(40)-20)] = struct{}{}
		delete(w.Marks, int8(r.IntN(40)-20))
	case 8:
		w.Pose.Far.Y, w.Pose.Target, w.Pose.Mass = float32(number()), components.NetID(number()), float64(number())
		w.Pose.Owner, w.Pose.Blob = components.OwnedBy(components.PeerID(1+number())), []byte(word())
	default:
		row := &w.Grid[r.IntN(len(w.Grid))]
		*row = editList(r, *row, func() int16 { return int16(r.IntN(3)) }, func(n *int16) { *n++ })
	}
}

func TestAPatchFitsEveryStateFromItsBaselineOnAndGivesNoWrongValueFromAnEarlierOne(t *testing.T) {
	fixture.SkipIfShort(t)
	patched, refused := 0, 0
	for seed := range uint64(20) {
		t.Logf("seed %d", seed)
		random, s := rand.New(rand.NewPCG(seed, 0)), newSubject(t, newWorld())
		edit := func(w *world) {
			for range random.IntN(4) {
				editWorld(random, w)
			}
		}
		for range 400 {
			s.tick(t, slices.Repeat([]func(*world){edit}, random.IntN(3))...)
			base := s.now() - min(s.now()-1, components.Tick(1+random.IntN(1<<random.IntN(10))))
			b, ok := s.patch(base)
			if !ok {
				continue
			}
			patched++
			// The last of these is the patch applied twice.
			for held := base - min(base-1, 3); held <= s.now(); held++ {
				value, rest, err := s.apply(b, held)
				if err != nil && held < base {
					refused++
					continue
				}
				if err != nil || len(rest) > 0 || !slices.Equal(value, s.states[s.now()]) {
					require.FailNow(t, "a wrong value", "from tick %d to %d with the baseline %d: %v", held, s.now(), base, err)
				}
			}
		}
	}
	assert.Greater(t, patched, 6000)
	assert.Greater(t, refused, 6000)
}

func TestPastItsLimitsAHistoryGivesNoPatchForOlderBaselines(t *testing.T) {
	fixture.SkipIfShort(t)
	type numbers struct {
		List []int32 `net:"len=40000"`
	}
	scroll := func(n *numbers) { n.List = append(n.List[1:], n.List[len(n.List)-1]+1) }
	for name, c := range map[string]struct {
		ticks int
		edit  func(tick int, n *numbers)
	}{
		"age":     {1024, func(tick int, n *numbers) { n.List[tick]-- }},
		"splices": {128, func(_ int, n *numbers) { scroll(n) }},
		"stamps": {4, func(tick int, n *numbers) {
			for i := range 1024 {
				n.List[8*i+tick] = -1
			}
		}},
	} {
		var first numbers
		for i := range int32(9000) {
			first.List = append(first.List, i)
		}
		s := newSubject(t, first)
		usable := func(base components.Tick) bool {
			b, ok := s.patch(base)
			value, _, err := s.apply(b, base)
			// The struct around the list may still have a patch, with the list whole.
			return ok && err == nil && slices.Equal(value, s.states[s.now()]) && len(b) < 9000*4
		}
		for tick := range c.ticks {
			s.tick(t, func(n *numbers) { c.edit(tick, n) })
		}
		assert.True(t, usable(1), name)
		s.tick(t, func(n *numbers) { c.edit(c.ticks, n) })
		assert.False(t, usable(1), name)
		assert.True(t, usable(2), name)
	}
}

// ledger is the type of the golden sample.
type ledger struct {
	Slots [8]uint16
	Log   []string
	Stock map[string]struct{ Count, Price uint32 }
}

// sample has three ticks of edits after tick 2, which make every form of splice and member.
func sample(t testing.TB) *subject[ledger] {
	type entry = struct{ Count, Price uint32 }
	s := newSubject(t, ledger{
		Log:   []string{"the first line", "the second line", "the third line", "the fourth line"},
		Stock: map[string]entry{"axe": {1, 90}, "bow": {2, 40}, "rope": {3, 5}},
	})
	s.tick(t, func(l *ledger) { l.Slots[0] = 1 })
	s.tick(t, func(l *ledger) { l.Slots[5], l.Log = 0x1234, append(l.Log[1:], "five") })
	s.tick(t, func(l *ledger) { delete(l.Stock, "axe"); l.Stock["rope"] = entry{3, 6} })
	s.tick(t, func(l *ledger) { l.Log, l.Stock["cap"] = append(l.Log[1:], "six"), entry{7, 8} })
	return s
}

// golden returns the sample's lines: the values of ticks 2 to 5, and the patch of tick 5 for the baseline 2.
func golden(t testing.TB) (lines [][]byte) {
	text, err := os.ReadFile("testdata/revision2/patch.hex")
	require.NoError(t, err)
	for line := range strings.FieldsSeq(string(text)) {
		b, err := hex.DecodeString(line)
		require.NoError(t, err)
		lines = append(lines, b)
	}
	return lines
}

func TestAPatchHasItsGoldenBytes(t *testing.T) {
	s := sample(t)
	b, ok := s.patch(2)
	require.True(t, ok)
	require.Equal(t, golden(t), append(slices.Clone(s.states[2:]), b))
	for held := components.Tick(2); held <= 5; held++ {
		value, _, err := s.apply(b, held)
		require.NoError(t, err)
		assert.Equal(t, s.states[5], value)
	}
	_, _, err := s.apply(b, 1)
	assert.ErrorContains(t, err, "a baseline that the client lacks")
	for size := range len(b) {
		_, _, err := s.apply(b[:size], 2)
		assert.Error(t, err, "cut to %d bytes", size)
	}
}

func TestAPatchThatDoesNotFitIsAnError(t *testing.T) {
	s := sample(t)
	for name, b := range map[string][]byte{
		"a member past the end":         {3, 2, 3 << 1, 0},
		"a splice of a struct":          {3, 1, 1, 0, 0, 1, 0},
		"a splice past the end":         {3, 2, 1<<1 | 1, 1, 1, 0, 3, 2, 0},
		"an insertion that is not sent": {3, 2, 1<<1 | 1, 1, 1, 0, 0, 0, 1},
		"an edit of an insertion":       {3, 2, 2<<1 | 1, 3, 1, 0, 0, 0, 1, 1, 0},
		"an edit of a string":           {3, 2, 1<<1 | 1, 2, 1, 0},
	} {
		_, _, err := s.apply(b, 2)
		assert.ErrorContains(t, err, "does not fit", name)
	}
}

func FuzzApply(f *testing.F) {
	s, lines := sample(f), golden(f)
	f.Add(lines[len(lines)-1], uint8(1))
	f.Fuzz(func(t *testing.T, b []byte, held uint8) {
		tick := components.Tick(1 + held%5)
		value, rest, err := s.apply(b, tick)
		if err != nil {
			return
		}
		// A few bytes must not make a large value.
		require.LessOrEqual(t, len(value), len(s.states[tick])+len(b)-len(rest))
		if s.codec.Valid(value) {
			again, _, err := new(patch.Applier).Apply(nil, s.shape, patch.Held{Value: value, Tick: s.now()}, b, s.now())
			require.NoError(t, err)
			require.Equal(t, value, again)
		}
	})
}
