package behaviour_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/testing/collections"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestASmallEditOfALargeComponentCostsFewBytes(t *testing.T) {
	for name, c := range map[string]struct {
		edit collections.Edit
		most int
	}{
		"a slot of 200":        {collections.ChangeSlot, 120},
		"a key of 100":         {collections.ChangeKey, 120},
		"a deleted key of 100": {collections.DeleteKey, 120},
		"a line of 100":        {collections.Scroll, 400},
	} {
		for _, still := range []bool{false, true} {
			down, up := collections.Scene{RoundTrip: 100 * time.Millisecond, Still: still}.Cost(t, c.edit)
			assert.Positive(t, down, name)
			assert.LessOrEqual(t, down+up, c.most, "%s, on an entity that is still: %v", name, still)
		}
	}
}

func TestAChangingListDoesNotHoldUpItsEntitysMovement(t *testing.T) {
	for _, roundTrip := range []time.Duration{100 * time.Millisecond, 200 * time.Millisecond} {
		scene := collections.Scene{RoundTrip: roundTrip}
		assert.GreaterOrEqual(t, scene.Moves(t, collections.Trade), 0.97, roundTrip)
		assert.Less(t, scene.Moves(t, collections.Rewrite), 0.5, "a rewritten list keeps its entity whole")
		scene.Options = []replica.ComponentOption{replica.Streamed}
		assert.GreaterOrEqual(t, scene.Moves(t, collections.Rewrite), 0.97, roundTrip)
	}
}

func TestPatchesGiveWholeEntitiesBesideResiduals(t *testing.T) {
	for seed := range uint64(4) {
		t.Logf("seed %d", seed)
		random := rand.New(rand.NewPCG(seed, 0))
		m, w := yardOn(t, tickwire.ServerConfig{Seed: seed}, netsys.Conditions{})
		// On a perfect link, a client of revision 1 has every tick's state before the other can.
		witness, watcher := m.Connect(yardGame(), tickwire.ClientConfig{Revision: 1}), m.Join()
		m.Await(witness)
		watcher.Link.Set(netsys.Conditions{Latency: time.Duration(40+seed*60) * time.Millisecond, Jitter: 100 * time.Millisecond, Loss: 0.1, Duplicate: 0.05})
		flock(t, m, watcher, random)
		for e := range crate.All(w) {
			ecs.Set(w, e, Bag{make([]int32, 30)})
		}
		read := func(c *matchtest.Client, e ecs.Entity) string {
			transform, _ := replica.LatestTransform(c.World, e)
			bag, _ := ecs.Get[Bag](c.World, e)
			return fmt.Sprint(replica.IDOf(c.World, e), transform, bag)
		}
		had := map[string]bool{}
		for range 150 {
			for e := range crate.All(w) {
				bag := valueOf[Bag](w, e)
				switch at := random.IntN(len(bag.Items)); random.IntN(12) {
				case 0:
					bag.Items[at]++
				case 1:
					bag.Items = append(slices.Delete(bag.Items, at, at+1), random.Int32())
				}
			}
			m.Step(1)
			for e := range crate.All(witness.World) {
				had[read(witness, e)] = true
			}
			for e := range crate.All(watcher.World) {
				require.True(t, had[read(watcher, e)], "the server never had this state")
			}
		}
		if seed == 0 { // on the slower links, repeats outweigh the saving
			assert.Less(t, watcher.Stats().Traffic.BytesReceived, witness.Stats().Traffic.BytesReceived, "it gets patches")
		}
		assert.True(t, m.Finish())
	}
}

func TestARecordThatDoesNotFitWhatTheClientHoldsIsAnError(t *testing.T) {
	// The Bag's list is part 4. The client holds it from tick 2, and the record is of tick 9.
	for want, body := range map[string][]byte{
		"the Bag of entity 1: its patch is refused: it names a baseline that the client lacks": {0, 4, 6, 0},
		"the Bag of entity 1: its patch is refused: it does not fit the value":                 {0, 4, 7, 2, 0, 1, 0, 0, 0},
		"entity 1 has a patch for a part that takes none":                                      {0, 3, 7, 0},
		"entity 1 has a part of Bag twice":                                                     {0, 4, 7, 0, 4, 7, 0},
	} {
		ours, theirs := pipe.New()
		c, err := tickwire.NewClient(yardGame(), theirs, tickwire.ClientConfig{Logger: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		r := registry.Of(yard)
		bag := r.ComponentOf(reflect.TypeFor[Bag]())
		spawn := wire.Sections{wire.Entities: wire.AppendEntity(nil, &wire.Entity{ID: 1, Components: []wire.Component{
			{Bytes: r.Kinds[0].Transform.Neutral}, {Index: uint32(bag.Index), Bytes: bag.Neutral},
		}})}
		stream := wire.AppendWelcome(nil, wire.Welcome{Peer: 1, Tick: 1, TickRate: 30, Settings: yardSettingsBytes(t), Revision: 2})
		require.NoError(t, ours.Send(wire.AppendCommit(stream, wire.Header{Stamp: 2}, &spawn), nil))
		require.NoError(t, c.Step())

		var state wire.StateWriter
		state.Add(wire.Record{ID: 1, Body: body}, 9)
		require.NoError(t, ours.Send(nil, [][]byte{new(wire.Packing).AppendDatagram(nil, wire.Header{Seq: 1, Stamp: 9, Gate: 2}, &wire.Sections{wire.State: state.Bytes})}))
		assert.ErrorContains(t, c.Step(), "malformed: tick 9: "+want)
	}
}

func TestAPeerPaysOnlyForWhatItsCallsChangeInALargeComponent(t *testing.T) {
	refused := func(revision int, edit collections.Edit) uint64 {
		s := schema.New("shop")
		replica.Declare[collections.Belongings](s, "Belongings")
		hero, buy := replica.DeclareKind(s, "Hero"), rpc.Server[int](s, "Buy", rpc.Reliable)
		game := tickwire.Game{Schema: s}
		m := matchtest.New(t, game)
		buyer, witness := m.Join(), m.Connect(game, tickwire.ClientConfig{Revision: revision})
		witness.Link.Set(netsys.Conditions{Latency: 50 * time.Millisecond, Bandwidth: 64 << 10})
		e := hero.Spawn(m.Server.World, components.OwnedBy(buyer.ID()), ecs.With(collections.Full()))
		buy.Handle(m.Server.World, func(c rpc.Call, n int) error {
			edit(valueOf[collections.Belongings](c.World, c.Entity), n)
			return nil
		})
		m.Await(witness)
		for n := range 150 {
			require.NoError(t, buy.Call(buyer.World, buyer.Replica(e), n))
			m.Step(1)
		}
		return m.Server.Stats().Calls["Buy"].Dropped[netsys.DropOverLimit]
	}
	assert.Zero(t, refused(2, collections.Trade))
	assert.Positive(t, refused(2, collections.Rewrite))
	assert.Positive(t, refused(1, collections.Trade), "that witness is sent the whole list")
}
