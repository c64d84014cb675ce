package replica_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func ExampleOnSliceChange() {
	type Chat struct{ Lines []string }
	proto := schema.New("tavern")
	chat, room := replica.Declare[Chat](proto, "Chat"), replica.DeclareKind(proto, "Room")
	server, client, step := host(proto)

	replica.OnSliceChange(client, chat, func(c *Chat) []string { return c.Lines },
		func(_ ecs.Entity, c replica.ElementChange[int, string]) {
			fmt.Printf("%v %d: %q to %q\n", c.Op, c.Key, c.Was, c.Now)
		})

	e := room.Spawn(server, components.Nobody(), ecs.With(Chat{[]string{"hello", "who's there?", "a friend"}}))
	step()
	log, _ := ecs.Get[Chat](server, e)
	log.Lines = append(log.Lines[1:], "come in")
	step()
	// Output:
	// removed 0: "hello" to ""
	// added 2: "" to "come in"
}

type pack struct {
	Slots [6]int8
	Stock map[string][]int8
	Log   []int32
}

// packed is a match in which one client hears of a pack's elements.
type packed struct {
	*matchtest.Match
	client *matchtest.Client
	decl   *replica.Component[pack]
	entity ecs.Entity
}

func startPacked(t *testing.T, revision int) packed {
	proto := schema.New("packs")
	p, mule := packed{decl: replica.Declare[pack](proto, "Pack")}, replica.DeclareKind(proto, "Mule")
	game := tickwire.Game{Schema: proto}
	p.Match = matchtest.New(t, game)
	p.client, p.entity = p.Connect(game, tickwire.ClientConfig{Revision: revision}), mule.Spawn(p.Server.World, components.Nobody())
	p.Await(p.client)
	return p
}

func (p packed) set(v pack) {
	ecs.Set(p.Server.World, p.entity, v)
	p.Step(2)
}

func TestArraysReportByIndexAndMapsByKeyAtBothRevisions(t *testing.T) {
	for _, revision := range []int{1, 2} {
		p := startPacked(t, revision)
		var heard []string
		replica.OnArrayChange(p.client.World, p.decl, func(v *pack) []int8 { return v.Slots[:] },
			func(_ ecs.Entity, c replica.ElementChange[int, int8]) { heard = append(heard, fmt.Sprint(c)) })
		replica.OnMapChange(p.client.World, p.decl, func(v *pack) map[string][]int8 { return v.Stock },
			func(_ ecs.Entity, c replica.ElementChange[string, []int8]) { heard = append(heard, fmt.Sprint(c)) })

		p.set(pack{Slots: [6]int8{0, 1, 2, 3}, Stock: map[string][]int8{"axe": {1}, "bow": {2}, "rope": {3}}})
		assert.Equal(t, []string{
			"{changed 1 0 1}", "{changed 2 0 2}", "{changed 3 0 3}", "{added axe [] [1]}", "{added bow [] [2]}", "{added rope [] [3]}",
		}, heard, "a component that is added changes from its zero value")

		heard = nil
		p.set(pack{Slots: [6]int8{1, 2, 3}, Stock: map[string][]int8{"bow": {2}, "cap": nil, "rope": {3, 4}}})
		assert.Equal(t, []string{
			"{changed 0 0 1}", "{changed 1 1 2}", "{changed 2 2 3}", "{changed 3 3 0}",
			"{removed axe [1] []}", "{added cap [] []}", "{changed rope [3] [3 4]}",
		}, heard)
	}
}

func TestASlicesChangesInOrderKeepACopyInStep(t *testing.T) {
	const seed = 1
	t.Logf("seed %d", seed)
	random, p := rand.New(rand.NewPCG(seed, 0)), startPacked(t, 2)
	var log, mirror []int32
	replica.OnSliceChange(p.client.World, p.decl, func(v *pack) []int32 { return v.Log }, func(_ ecs.Entity, c replica.ElementChange[int, int32]) {
		if c.Op != replica.Added {
			assert.Equal(t, mirror[c.Key], c.Was)
			mirror = slices.Delete(mirror, c.Key, c.Key+1)
		}
		if c.Op != replica.Removed {
			mirror = slices.Insert(mirror, c.Key, c.Now)
		}
	})
	for range 300 {
		for range 1 + random.IntN(4) {
			at := random.IntN(len(log) + 1)
			log = slices.Replace(log, at, min(len(log), at+random.IntN(3)), random.Int32N(9), random.Int32N(9))
			log = log[random.IntN(2):]
		}
		p.set(pack{Log: log})
		require.Equal(t, log, mirror)
	}
}

func TestWhatASpawnOnViewTimeFindsIsNotReportedAgainAsAChange(t *testing.T) {
	proto := schema.New("packs")
	packs := replica.Declare[pack](proto, "Pack")
	mule := replica.DeclareKind(proto, "Mule", replica.Interpolated, replica.OnViewTime)
	s := fixture.NewWith(t, proto, nil, fixture.Slow())
	var mirror []int32
	mule.OnSpawn(s.A.World, func(e ecs.Entity) { mirror = slices.Clone(fixture.Get[pack](t, s.A.World, e).Log) })
	replica.OnSliceChange(s.A.World, packs, func(v *pack) []int32 { return v.Log },
		func(_ ecs.Entity, c replica.ElementChange[int, int32]) { mirror = append(mirror, c.Now) })
	s.Settle()
	v := fixture.Get[pack](t, s.World, mule.Spawn(s.World, components.Nobody(), ecs.With(pack{})))
	for i := range int32(10) {
		v.Log = append(v.Log, i)
		s.Step(1)
	}
	s.Settle()
	assert.Equal(t, v.Log, mirror)
}
