package behaviour_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// The yard is the game that these tests share. Each side keeps a diary of what its handlers and
// callbacks saw.

type (
	Health  struct{ HP int32 }
	Purse   struct{ Gold int32 }
	Vault   struct{ Gold int32 }
	Cargo   struct{ Bytes []byte }
	Orders  struct{ Text string }
	Dial    struct{ Setting int32 }
	Friends struct{ Near, Far components.NetID }
	Bag     struct{ Items []int32 }
	Heat    struct{ Degrees float32 }
	Brand   struct{ Mark int32 }
	Sketch  struct{ Bytes []byte }
)

type yardRules struct {
	Lives int32
	Map   string
}

var (
	yard         = schema.New("yard")
	yardSettings = replica.DeclareSettings(yard, yardRules{Lives: 3, Map: "docks"})

	health = replica.Declare[Health](yard, "Health")
	purse  = replica.Declare[Purse](yard, "Purse")
	vault  = replica.Declare[Vault](yard, "Vault")
	_      = replica.Declare[Cargo](yard, "Cargo")
	_      = replica.Declare[Orders](yard, "Orders", replica.OwnerOnly)
	dial   = replica.Declare[Dial](yard, "Dial", replica.OwnerWrites)
	_      = replica.Declare[Friends](yard, "Friends")
	_      = replica.Declare[Bag](yard, "Bag")
	_      = replica.Declare[Heat](yard, "Heat")
	_      = replica.Declare[Brand](yard, "Brand", replica.SpawnOnly)
	_      = replica.Declare[Sketch](yard, "Sketch", replica.OwnerWrites)

	crate    = replica.DeclareKind(yard, "Crate")
	statue   = replica.DeclareKind(yard, "Statue", replica.OutlivesOwner, replica.FreeToTake)
	ghost    = replica.DeclareKind(yard, "Ghost", replica.Private)
	signpost = replica.DeclareKind(yard, "Signpost", replica.AlwaysVisible)
	lantern  = replica.DeclareKind(yard, "Lantern", replica.OutlivesScene, replica.Shared(0))

	ring     = rpc.Multicast[int32](yard, "Ring", rpc.Reliable)
	blink    = rpc.Multicast[int32](yard, "Blink", rpc.Unreliable)
	parcel   = rpc.Multicast[Cargo](yard, "Parcel", rpc.Reliable)
	postcard = rpc.Multicast[Cargo](yard, "Postcard", rpc.Unreliable)
	whisper  = rpc.Client[Orders](yard, "Whisper", rpc.Reliable)
	poke     = rpc.Server[int32](yard, "Poke", rpc.Reliable)
	nudge    = rpc.Server[int32](yard, "Nudge", rpc.Unreliable)
	say      = rpc.Message[int32](yard, "Say", rpc.Reliable)
	upload   = rpc.Message[Cargo](yard, "Upload", rpc.Reliable)
	gossip   = rpc.Relay[Cargo](yard, "Gossip", rpc.Reliable)
	murmur   = rpc.Relay[Cargo](yard, "Murmur", rpc.Unreliable)
	notice   = rpc.Relay[int32](yard, "Notice", rpc.Reliable, rpc.Buffered, rpc.AnyCaller)
	riddle   = rpc.Request[int32, int32](yard, "Riddle")
)

// roughLink loses, reorders and duplicates.
var roughLink = netsys.Conditions{Latency: 40 * time.Millisecond, Jitter: 80 * time.Millisecond, Loss: 0.25, Duplicate: 0.2}

type diary struct {
	lines []string
	// numbers and cargo are the arguments of each method's calls, as they ran.
	numbers map[string][]int32
	cargo   [][]byte
	// onCall runs inside the handler of a call with a number.
	onCall func(rpc.Call, int32)
}

func diaryOf(w *ecs.World) *diary { return ecs.Resource[diary](w) }

func (d *diary) write(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

// read returns the lines since the last read.
func (d *diary) read() []string {
	lines := d.lines
	d.lines = nil
	return lines
}

func ran(w *ecs.World, method string) []int32 { return diaryOf(w).numbers[method] }

func healthNote(w *ecs.World, e ecs.Entity) string {
	if e.IsZero() || !ecs.Has[Health](w, e) {
		return ""
	}
	return fmt.Sprintf(" hp=%d", valueOf[Health](w, e).HP)
}

func noteCall(method string) func(rpc.Call, int32) error {
	return func(c rpc.Call, n int32) error {
		d := diaryOf(c.World)
		d.write("%s %d%s", method, n, healthNote(c.World, c.Entity))
		d.numbers[method] = append(d.numbers[method], n)
		if d.onCall != nil {
			d.onCall(c, n)
		}
		return nil
	}
}

func noteCargo(c rpc.Call, cargo Cargo) error {
	diaryOf(c.World).cargo = append(diaryOf(c.World).cargo, cargo.Bytes)
	return nil
}

func yardGame() tickwire.Game {
	return tickwire.Game{Schema: yard, Shared: yardShared, Server: yardServer, Client: yardClient}
}

func yardShared(w *ecs.World) error {
	diaryOf(w).numbers = map[string][]int32{}
	say.Handle(w, noteCall("say"))
	return nil
}

func yardServer(s *tickwire.Server) error {
	d := diaryOf(s.World)
	poke.Handle(s.World, noteCall("poke"))
	nudge.Handle(s.World, noteCall("nudge"))
	upload.Handle(s.World, noteCargo)
	s.OnJoin(func(p tickwire.Peer) error {
		d.write("join %d", p.ID)
		return nil
	})
	s.OnLeave(func(p tickwire.Peer, why *netsys.Disconnect) error {
		d.write("leave %d %s", p.ID, why.Reason)
		return nil
	})
	return nil
}

func yardClient(c *tickwire.Client) error {
	w, d := c.World, diaryOf(c.World)
	ring.Handle(w, noteCall("ring"))
	blink.Handle(w, noteCall("blink"))
	parcel.Handle(w, noteCargo)
	postcard.Handle(w, noteCargo)
	gossip.Handle(w, noteCargo)
	murmur.Handle(w, noteCargo)
	notice.Handle(w, noteCall("notice"))
	whisper.Handle(w, func(_ rpc.Call, o Orders) error {
		d.write("whisper %s", o.Text)
		return nil
	})
	for _, kind := range []*replica.Kind{crate, statue, ghost} {
		kind.OnSpawn(w, func(e ecs.Entity) { d.write("spawn #%d%s", replica.IDOf(w, e), healthNote(w, e)) })
		kind.OnDespawn(w, func(e ecs.Entity, why replica.DespawnReason) {
			d.write("%v #%d%s", why, replica.IDOf(w, e), healthNote(w, e))
		})
	}
	c.OnDisconnect(func(why *netsys.Disconnect) { d.write("bye %v", why) })
	return nil
}

// openYard starts a match on a perfect network, and returns it with the server's world.
func openYard(t *testing.T) (*matchtest.Match, *ecs.World) {
	t.Helper()
	return openYardWith(t, tickwire.ServerConfig{})
}

func openYardWith(t *testing.T, c tickwire.ServerConfig) (*matchtest.Match, *ecs.World) {
	t.Helper()
	m := matchtest.NewWith(t, yardGame(), matchtest.Config{Server: c})
	return m, m.Server.World
}

// onRoughLinks runs a story under several seeds, each a subtest.
func onRoughLinks(t *testing.T, story func(t *testing.T, m *matchtest.Match, w *ecs.World)) {
	t.Helper()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := matchtest.NewWith(t, yardGame(), matchtest.Config{Server: tickwire.ServerConfig{Seed: seed}, Link: roughLink})
			story(t, m, m.Server.World)
		})
	}
}

func spawnCrate(w *ecs.World, hp int32, more ...ecs.Value) ecs.Entity {
	return crate.Spawn(w, components.Nobody(), append(more, ecs.With(Health{hp}))...)
}

// valueOf panics if the entity lacks the component.
func valueOf[T any](w *ecs.World, e ecs.Entity) *T {
	v, ok := ecs.Get[T](w, e)
	if !ok {
		panic(fmt.Sprintf("%v has no %T", e, v))
	}
	return v
}

// seenBy returns a client's copy of a component of one of the server's entities.
func seenBy[T any](c *matchtest.Client, onServer ecs.Entity) *T {
	return valueOf[T](c.World, c.Replica(onServer))
}

func upTo(n int32) (numbers []int32) {
	for i := range n {
		numbers = append(numbers, i+1)
	}
	return numbers
}

// noise returns bytes that differ with the seed.
func noise(size int, seed byte) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

// recordPath returns a buffer that gathers every byte sent on a path.
func recordPath(p *simnet.Path) *bytes.Buffer {
	sent := new(bytes.Buffer)
	p.Tap(func(stream []byte, datagrams [][]byte) {
		sent.Write(stream)
		sent.Write(bytes.Join(datagrams, nil))
	})
	return sent
}

func awaitGoodbye(m *matchtest.Match, c *matchtest.Client) *netsys.Disconnect {
	m.Until(func() bool { return c.Disconnected() != nil })
	return c.Disconnected()
}
