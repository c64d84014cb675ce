package campaign_test

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// mark is a value that is made once and can be recognised among the bytes sent.
type mark [8]byte

const markPrefix = "\xf1\xe2\xd3\xc4"

func (m mark) serial() uint32 { return binary.BigEndian.Uint32(m[4:]) }
func (m mark) text() string   { return string(m[:]) }

func marksIn(s string) iter.Seq[mark] {
	return func(yield func(mark) bool) {
		for {
			at := strings.Index(s, markPrefix)
			if at < 0 || len(s) < at+len(mark{}) || !yield(mark([]byte(s[at:at+len(mark{})]))) {
				return
			}
			s = s[at+len(mark{}):]
		}
	}
}

type (
	// Score has few values, so it often returns to an earlier one.
	Score struct{ Home, Away uint8 }
	Trail struct{ Marks []mark }

	marked struct{ Mark mark }
	Tag    marked
	Stash  marked
	Rumour marked
	Badge  marked
	Paint  marked

	padded struct{ Bytes []byte }
	Bulk   padded
	Mural  padded

	// Note is the arguments of every call.
	Note struct {
		Mark    mark
		Padding []byte
	}
	Stride struct {
		For   components.Tick
		From  components.PeerID
		Scene uint8
		By    int8
	}
)

// The components, by their place in a state.
const (
	score = iota
	trail
	tag
	stash
	rumour
	badge
	paint
	bulk
	mural
	componentCount
)

// The kinds.
const (
	prop = iota
	relic
	ball
	spy
	beacon
	runner
	// A pilgrim is a runner, and an idol a ball, that outlives a scene.
	pilgrim
	idol
	kindCount
)

func outlivesScene(kind int) bool { return kind == relic || kind == pilgrim || kind == idol }
func isShared(kind int) bool      { return kind == ball || kind == idol }

var (
	proto = schema.New("campaign")

	declared = [componentCount]component{
		score: declare("Score", func(s Score) string { return string([]byte{s.Home, s.Away}) }, func(s string) Score { return Score{s[0], s[1]} }),
		trail: declare("Trail", joinTrail, func(s string) Trail { return Trail{slices.Collect(marksIn(s))} }),

		tag:    declareMarked[Tag]("Tag"),
		stash:  declareMarked[Stash]("Stash", replica.OwnerOnly),
		rumour: declareMarked[Rumour]("Rumour", replica.SkipOwner),
		badge:  declareMarked[Badge]("Badge", replica.SpawnOnly),
		paint:  declareMarked[Paint]("Paint", replica.OwnerWrites),
		bulk:   declarePadded[Bulk]("Bulk"),
		mural:  declarePadded[Mural]("Mural", replica.OwnerWrites, replica.OwnerOnly),
	}

	whole = replica.Precision(1, 0)
	kinds = [kindCount]*replica.Kind{
		prop:    replica.DeclareKind(proto, "Prop", whole, replica.FreeToTake, replica.Interpolated),
		relic:   replica.DeclareKind(proto, "Relic", whole, replica.FreeToTake, replica.OwnerMoves, replica.OutlivesOwner, replica.OutlivesScene),
		ball:    replica.DeclareKind(proto, "Ball", whole, replica.Shared(20), replica.Interpolated),
		spy:     replica.DeclareKind(proto, "Spy", whole, replica.Private),
		beacon:  replica.DeclareKind(proto, "Beacon", whole, replica.AlwaysVisible),
		runner:  replica.DeclareKind(proto, "Runner", whole, replica.Predicted(), replica.Interpolated),
		pilgrim: replica.DeclareKind(proto, "Pilgrim", whole, replica.Predicted(), replica.OutlivesScene),
		idol:    replica.DeclareKind(proto, "Idol", whole, replica.Shared(0), replica.OutlivesScene),
	}

	stride = replica.DeclareInput[Stride](proto, "Stride")

	shout   = rpc.Multicast[Note](proto, "Shout", rpc.Reliable)
	murmur  = rpc.Multicast[Note](proto, "Murmur", rpc.Unreliable)
	gossip  = rpc.Multicast[Note](proto, "Gossip", rpc.Reliable, rpc.SkipOwner)
	engrave = rpc.Multicast[Note](proto, "Engrave", rpc.Reliable, rpc.Buffered)
	tell    = rpc.Client[Note](proto, "Tell", rpc.Reliable)
	hint    = rpc.Client[Note](proto, "Hint", rpc.Unreliable)
	command = rpc.Server[Note](proto, "Command", rpc.Reliable)
	plead   = rpc.Server[Note](proto, "Plead", rpc.Reliable, rpc.AnyCaller)
	twitch  = rpc.Server[Note](proto, "Twitch", rpc.Unreliable)
	pass    = rpc.Relay[Note](proto, "Pass", rpc.Reliable, rpc.AnyCaller)
	toss    = rpc.Relay[Note](proto, "Toss", rpc.Unreliable, rpc.AnyCaller)
	pin     = rpc.Relay[Note](proto, "Pin", rpc.Reliable, rpc.Buffered)
	retag   = rpc.Server[Note](proto, "Retag", rpc.Reliable, rpc.AnyCaller)
	letter  = rpc.Message[Note](proto, "Letter", rpc.Reliable)
	flyer   = rpc.Message[Note](proto, "Flyer", rpc.Unreliable)
	riddle  = rpc.Request[Note, Note](proto, "Riddle")
)

// component shows one of any type as a string, which is empty if the entity lacks it.
type component struct {
	name string
	// shown is what the game sees, and latest the server's last value.
	shown, latest   func(*ecs.World, ecs.Entity) string
	set             func(*ecs.World, ecs.Entity, string)
	assume          func(*ecs.World, ecs.Entity, string) error
	onAdd, onRemove func(*ecs.World, func(ecs.Entity, string))
	onChange        func(*ecs.World, func(ecs.Entity))
	validate        func(*ecs.World, func(replica.Write[string]) error)
}

func declare[T any](name string, text func(T) string, parse func(string) T, options ...replica.ComponentOption) component {
	decl := replica.Declare[T](proto, name, options...)
	return component{
		name: name,
		shown: func(w *ecs.World, e ecs.Entity) string {
			if v, ok := ecs.Get[T](w, e); ok {
				return text(*v)
			}
			return ""
		},
		latest: func(w *ecs.World, e ecs.Entity) string {
			if v, ok := decl.Latest(w, e); ok {
				return text(v)
			}
			return ""
		},
		set: func(w *ecs.World, e ecs.Entity, s string) {
			if s == "" {
				ecs.Remove[T](w, e)
			} else {
				ecs.Set(w, e, parse(s))
			}
		},
		assume: func(w *ecs.World, e ecs.Entity, s string) error { return decl.Assume(w, e, parse(s)) },
		onAdd: func(w *ecs.World, f func(ecs.Entity, string)) {
			ecs.OnAdd(w, func(e ecs.Entity, v *T) { f(e, text(*v)) })
		},
		onRemove: func(w *ecs.World, f func(ecs.Entity, string)) {
			ecs.OnRemove(w, func(e ecs.Entity, v *T) { f(e, text(*v)) })
		},
		onChange: func(w *ecs.World, f func(ecs.Entity)) { decl.OnChange(w, func(e ecs.Entity, _, _ T) { f(e) }) },
		validate: func(w *ecs.World, f func(replica.Write[string]) error) {
			decl.Validate(w, func(x replica.Write[T]) error {
				return f(replica.Write[string]{Entity: x.Entity, From: x.From, Was: text(x.Was), Now: text(x.Now)})
			})
		},
	}
}

func declareMarked[T ~struct{ Mark mark }](name string, options ...replica.ComponentOption) component {
	return declare(name, func(v T) string { return marked(v).Mark.text() }, func(s string) T { return T{mark([]byte(s))} }, options...)
}

func declarePadded[T ~struct{ Bytes []byte }](name string, options ...replica.ComponentOption) component {
	return declare(name, func(v T) string { return string(padded(v).Bytes) }, func(s string) T { return T{[]byte(s)} }, options...)
}

func joinTrail(t Trail) string {
	var b []byte
	for _, m := range t.Marks {
		b = append(b, m[:]...)
	}
	return string(b)
}

// The world is a line of this length, so that distances are whole numbers.
const (
	lineLength   = 60
	viewDistance = 15
)

func onLine(x int) int { return min(max(x, 0), lineLength) }

func transformOf(w *ecs.World, e ecs.Entity) *components.Transform {
	t, _ := ecs.Get[components.Transform](w, e)
	return t
}

// readState returns what the game sees of an entity or, with latest, what the server last sent.
func readState(w *ecs.World, e ecs.Entity, latest bool) state {
	s := state{owner: replica.OwnerOf(w, e), x: int(transformOf(w, e).Position.X)}
	s.holder, _ = replica.HolderOf(w, e)
	if latest {
		t, _ := replica.LatestTransform(w, e)
		s.x = int(t.Position.X)
	}
	for i := range declared {
		if latest {
			s.values[i] = declared[i].latest(w, e)
		} else {
			s.values[i] = declared[i].shown(w, e)
		}
	}
	return s
}
