package campaign_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The bazaar is a game of collections. One seed in bazaarEvery plays it.
const bazaarEvery = 10

type (
	Ware struct {
		Price int
		Tags  []uint16
	}
	// Stall has Serial raised by each edit, and so has Awning, so that every value names its tick.
	Stall struct {
		Serial uint32
		Slots  [24]uint8
		Log    []string
		Wares  map[int8]Ware
	}
	Awning struct {
		Serial  uint32
		Stripes []int32
	}
	Till  struct{ Coins []int32 }
	Chalk struct{ Lines []string }
)

var (
	bazaarSchema = schema.New("bazaar")
	stalls       = replica.Declare[Stall](bazaarSchema, "Stall")
	awnings      = replica.Declare[Awning](bazaarSchema, "Awning", replica.Streamed)
	_            = replica.Declare[Till](bazaarSchema, "Till", replica.OwnerOnly)
	chalks       = replica.Declare[Chalk](bazaarSchema, "Chalk", replica.OwnerWrites)
	traderKinds  = []*replica.Kind{
		replica.DeclareKind(bazaarSchema, "Trader", replica.Precision(1, 0), replica.OutlivesOwner),
		replica.DeclareKind(bazaarSchema, "Pedlar", replica.Precision(1, 0), replica.OutlivesOwner, replica.Interpolated, replica.OnViewTime),
	}
	// hawk has the Serials of its entity's Stall and Awning.
	hawk = rpc.Multicast[[2]uint32](bazaarSchema, "Hawk", rpc.Reliable)
)

func TestPatchesGiveOnlyTheServersValuesUnderSeededFaults(t *testing.T) {
	runSeeds(t, bazaarEvery, []string{
		"a whole trader at revision 1", "a whole trader at revision 2", "an awning from another tick", "a call on a trader",
		"a scrolled log", "a rewritten log", "a rewritten awning", "a written chalk", "a resumed shopper",
	}, playBazaar)
}

// bazaar is one seed's match of the bazaar game.
type bazaar struct {
	trial
	traders  []ecs.Entity
	shoppers []*shopper
	// had has each state that a trader has had at the end of a tick, without its Awning, and each Awning.
	had map[string]bool
}

type shopper struct {
	*matchtest.Client
	revision, resumes int
	// logs is each trader's log as the callbacks for elements give it.
	logs map[ecs.Entity][]string
}

func playBazaar(t *testing.T, seed uint64, y *tally) {
	b := &bazaar{trial: newTrial(t, seed, y.counts), had: map[string]bool{}}
	var log bytes.Buffer
	b.match = matchtest.NewWith(t, tickwire.Game{Schema: bazaarSchema}, matchtest.Config{Server: tickwire.ServerConfig{
		SendRate: drawRates(t, seed, bazaarSchema),
		Seed:     seed, ResumeGrace: time.Minute, Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})),
	}})
	b.world = b.match.Server.World
	for _, revision := range []int{2, 2, 2, 1} {
		b.join(revision)
	}
	for range 4 {
		b.traders = append(b.traders, b.spawn())
	}
	for range chaosTicks {
		for range b.below(4) {
			b.edit(pick(b, b.traders))
		}
		b.act(b.below(len(b.traders)), pick(b, b.shoppers))
		b.step()
	}
	for _, c := range b.shoppers {
		mendLink(c.Client)
	}
	for range 90 {
		b.step()
	}
	for _, c := range b.shoppers {
		b.check(c.Disconnected() == nil, "peer %d is gone: %v", c.ID(), c.Disconnected())
	}
	b.check(b.match.Finish(), "convergence: the digests differ")
	b.check(log.Len() == 0, "the engine logged:\n%s", &log)
}

func (b *bazaar) join(revision int) {
	c := &shopper{revision: revision, logs: map[ecs.Entity][]string{}}
	c.Client = b.match.Connect(tickwire.Game{Schema: bazaarSchema}, tickwire.ClientConfig{Revision: revision})
	b.match.Await(c.Client)
	c.Link.Set(b.anyConditions())
	b.shoppers = append(b.shoppers, c)
	w := c.World
	for _, kind := range traderKinds {
		kind.OnSpawn(w, func(e ecs.Entity) { c.logs[e] = slices.Clone(held[Stall](w, e).Log) })
	}
	replica.OnSliceChange(w, stalls, func(s *Stall) []string { return s.Log }, func(e ecs.Entity, change replica.ElementChange[int, string]) {
		if change.Op != replica.Added {
			c.logs[e] = slices.Delete(c.logs[e], change.Key, change.Key+1)
		}
		if change.Op != replica.Removed {
			c.logs[e] = slices.Insert(c.logs[e], change.Key, change.Now)
		}
	})
	stalls.OnChange(w, func(_ ecs.Entity, was, now Stall) { b.check(was.Serial < now.Serial, "a Stall went back") })
	awnings.OnChange(w, func(_ ecs.Entity, was, now Awning) { b.check(was.Serial < now.Serial, "an Awning went back") })
	hawk.Handle(w, func(call rpc.Call, serials [2]uint32) error {
		b.check(held[Stall](w, call.Entity).Serial >= serials[0] && held[Awning](w, call.Entity).Serial >= serials[1], "state before call")
		b.count("a call on a trader")
		return nil
	})
}

// held returns an entity's component, or nil.
func held[T any](w *ecs.World, e ecs.Entity) *T {
	v, _ := ecs.Get[T](w, e)
	return v
}

func (b *bazaar) line() string { return strings.Repeat(string(rune('a'+b.below(26))), b.below(60)) }

func (b *bazaar) number() int32 { return int32(b.below(1000)) }

func listOf[E any](n int, element func() E) (list []E) {
	for range n {
		list = append(list, element())
	}
	return list
}

// splice replaces up to two elements of a list with up to two others.
func splice[E any](b *bazaar, list []E, element func() E) []E {
	at := b.below(len(list) + 1)
	return slices.Replace(list, at, min(len(list), at+b.below(3)), listOf(b.below(3), element)...)
}

func (b *bazaar) spawn() ecs.Entity {
	return pick(b, traderKinds).Spawn(b.world, components.OwnedBy(pick(b, b.shoppers).ID()),
		ecs.With(Stall{Log: listOf(b.below(60), b.line), Wares: map[int8]Ware{}}), ecs.With(Awning{Stripes: listOf(b.below(400), b.number)}),
		ecs.With(Till{listOf(10, b.number)}), ecs.With(Chalk{listOf(5, b.line)}))
}

func (b *bazaar) edit(e ecs.Entity) {
	stall, awning := held[Stall](b.world, e), held[Awning](b.world, e)
	n, key := b.below(100), int8(b.below(12)-6)
	switch {
	case n < 2:
		awning.Stripes = listOf(400, b.number)
		b.count("a rewritten awning")
	case n < 20:
		awning.Stripes = splice(b, awning.Stripes, b.number)
	case n < 30:
		stall.Slots[b.below(len(stall.Slots))]++
	case n < 32:
		stall.Log = listOf(b.below(60), b.line)
		b.count("a rewritten log")
	case n < 45 && len(stall.Log) > 0:
		stall.Log = append(stall.Log[1:], b.line())
		b.count("a scrolled log")
	case n < 55:
		stall.Log = splice(b, stall.Log, b.line)
	case n < 60:
		delete(stall.Wares, key)
	case n < 80:
		tags := slices.Concat(stall.Wares[key].Tags, []uint16{1, 2, 3})
		stall.Wares[key] = Ware{b.below(2), splice(b, tags, func() uint16 { return uint16(b.below(9)) })}
	default:
		held[components.Transform](b.world, e).Position.X++
	}
	if n < 20 {
		awning.Serial++
		return
	}
	stall.Serial++
	if till := held[Till](b.world, e); till != nil {
		till.Coins = splice(b, till.Coins, b.number)
	}
}

func (b *bazaar) act(i int, c *shopper) {
	switch e, n := b.traders[i], b.below(100); {
	case n < 10:
		b.must(hawk.Call(b.world, e, [2]uint32{held[Stall](b.world, e).Serial, held[Awning](b.world, e).Serial}))
	case n < 13:
		b.must(replica.SetOwner(b.world, e, components.OwnedBy(c.ID())))
	case n < 16:
		b.must(replica.Hide(b.world, e, c.ID()))
	case n < 26:
		b.must(replica.Show(b.world, e, c.ID()))
	case n < 28:
		ecs.Remove[Till](b.world, e)
	case n < 32:
		ecs.Set(b.world, e, Till{listOf(10, b.number)})
	case n < 34:
		b.remember(e)
		b.world.Despawn(e)
		b.traders[i] = b.spawn()
	case n < 54:
		for _, kind := range traderKinds {
			for own := range kind.Mine(c.World) {
				chalk := held[Chalk](c.World, own)
				chalk.Lines = splice(b, chalk.Lines, b.line)
				b.count("a written chalk")
			}
		}
	case n < 64:
		b.spoilLink(c.Client)
	case n < 66 && c.resumes == 0:
		c.resumes++
		c.Resume()
		c.Link.Set(b.anyConditions())
		b.count("a resumed shopper")
	}
}

// describeTrader returns a trader as a side has it from the server: without its Awning, its Awning, and its Till with its Serial.
func describeTrader(w *ecs.World, e ecs.Entity) (rest, awning, till string) {
	id, stall := replica.IDOf(w, e), held[Stall](w, e)
	at, _ := replica.LatestTransform(w, e)
	chalk, _ := chalks.Latest(w, e)
	return fmt.Sprint(id, at.Position, *stall, chalk), fmt.Sprint(id, *held[Awning](w, e)), fmt.Sprint(id, stall.Serial, held[Till](w, e))
}

func (b *bazaar) remember(e ecs.Entity) {
	rest, awning, till := describeTrader(b.world, e)
	b.had[rest], b.had[awning], b.had[till], b.had[rest+awning] = true, true, true, true
}

func (b *bazaar) step() {
	b.stepMatch()
	for _, e := range b.traders {
		b.remember(e)
	}
	for _, c := range b.shoppers {
		for _, kind := range traderKinds {
			for e := range kind.All(c.World) {
				rest, awning, till := describeTrader(c.World, e)
				b.check(b.had[rest] && b.had[awning], "whole entity: peer %d has\n%s\n%s", c.ID(), rest, awning)
				b.check(b.had[till] || !ecs.Has[Till](c.World, e), "whole entity: peer %d has the Till %s", c.ID(), till)
				b.check(slices.Equal(c.logs[e], held[Stall](c.World, e).Log), "peer %d's callbacks gave another log", c.ID())
				b.count(fmt.Sprint("a whole trader at revision ", c.revision))
				if !b.had[rest+awning] {
					b.check(c.revision >= 2, "whole entity: peer %d has an Awning from another tick", c.ID())
					b.count("an awning from another tick")
				}
			}
		}
	}
}
