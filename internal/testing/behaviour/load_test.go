package behaviour_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
)

func TestStateAndCallsOfAnySizeArriveWholeAndBlockNothing(t *testing.T) {
	m, w := openYard(t)
	e := spawnCrate(w, 0, ecs.With(Cargo{}))
	c := m.Join()
	sizes := []int{30_000}
	for size := 1000; size <= netsys.MaxDatagram+10; size++ {
		sizes = append(sizes, size)
	}
	for i, size := range sizes {
		cargo, d := Cargo{noise(size, byte(i))}, diaryOf(c.World)
		d.cargo, d.lines = nil, nil
		ecs.Set(w, e, cargo)
		require.NoError(t, blink.Call(w, e, 1))
		m.Step(2)
		require.Equal(t, cargo, *seenBy[Cargo](c, e), "%d bytes", size)

		want := [][]byte{cargo.Bytes}
		require.NoError(t, parcel.Call(w, e, cargo))
		if err := postcard.Call(w, e, cargo); size+2 <= 1024 {
			require.NoError(t, err)
			want = append(want, cargo.Bytes)
		} else {
			require.ErrorContains(t, err, "declare it rpc.Reliable")
		}
		require.NoError(t, ring.Call(w, e, 2))
		m.Step(1)
		require.Equal(t, want, d.cargo, "%d bytes", size)
		require.Equal(t, []string{"blink 1 hp=0", "ring 2 hp=0"}, d.lines)
	}
}

func TestStuckClientsAreDroppedWhileOthersGetTheFullRate(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{Timeout: time.Second}})
	e := spawnCrate(w, 0)
	healthy, mute, deaf := m.Join(), m.Join(), m.Join()
	mute.Link.Up.LoseDatagrams(true)
	deaf.Link.Down.HoldStream()
	for _, n := range upTo(120) {
		valueOf[Health](w, e).HP = n
		require.NoError(t, errors.Join(ring.Call(w, e, n), blink.Call(w, e, n)))
		m.Step(1)
		require.Equal(t, Health{n}, *seenBy[Health](healthy, e))
	}
	assert.Equal(t, upTo(120), ran(healthy.World, "blink"))
	assert.Equal(t, []string{"leave 2 timed_out", "leave 3 too_slow"}, diaryOf(w).read()[3:])
	assert.EqualError(t, mute.Disconnected(), "timed_out: nothing arrived for 1s")
	deaf.Link.Down.ReleaseStream()
	assert.EqualError(t, awaitGoodbye(m, deaf), "too_slow: no commit was applied for 3s")
	assert.Equal(t, upTo(int32(len(ran(deaf.World, "ring")))), ran(deaf.World, "ring"), "no gap")
}

func TestFiveThousandEntitiesInOneTickReachEveryone(t *testing.T) {
	m := matchtest.NewWith(t, yardGame(), matchtest.Config{Link: netsys.Conditions{Latency: 30 * time.Millisecond, Loss: 0.02, Bandwidth: 200_000}})
	early := m.Join()
	for _, hp := range upTo(5000) {
		spawnCrate(m.Server.World, hp)
	}
	late := m.Join()
	m.Step(30)
	for _, c := range []*matchtest.Client{early, late} {
		assert.Equal(t, 5000, c.Stats().Entities)
		assert.Nil(t, c.Disconnected())
	}
	assert.True(t, m.Finish())
}

func TestTheResultArrivesBeforeTheOneGoodbye(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		slow, dead := m.Join(), m.Join()
		slow.Frozen, dead.Frozen = true, true
		dead.Link.Cut()
		require.NoError(t, say.Broadcast(w, 42))
		require.NoError(t, m.Server.Close())
		m.Step(45)
		slow.Frozen = false
		m.Step(120)
		assert.Equal(t, []string{"say 42", "bye shutdown: the server was closed"}, diaryOf(slow.World).read())
	})
}

func TestATightLinkCarriesItsShareAndStarvesNoEntity(t *testing.T) {
	const bandwidth, seconds = 20_000, 5
	m, w := openYard(t)
	var crates []ecs.Entity
	for range 400 {
		crates = append(crates, spawnCrate(w, 0))
	}
	tight, wide := m.Join(), m.Join()
	tight.Link.Set(netsys.Conditions{Latency: 20 * time.Millisecond, Bandwidth: bandwidth})
	before := tight.Stats().Traffic.BytesReceived
	for _, n := range upTo(seconds * 30) {
		for i, e := range crates {
			valueOf[Health](w, e).HP = n
			require.NoError(t, blink.Call(w, e, int32(i)))
		}
		m.Step(1)
	}
	assert.InEpsilon(t, bandwidth*seconds, tight.Stats().Traffic.BytesReceived-before, 0.1)
	assert.Zero(t, m.Server.Stats().Traffic.PacketsLost, "the budget keeps the link's queue from overflowing")
	for _, e := range crates {
		require.Greater(t, seenBy[Health](tight, e).HP, int32((seconds-1)*30), "no entity is a second behind")
		require.Equal(t, valueOf[Health](w, e), seenBy[Health](wide, e))
	}
	require.True(t, m.Finish())
	blinks := m.Server.Stats().Calls["Blink"]
	assert.Positive(t, blinks.Dropped[netsys.DropNoBudget])
	assert.EqualValues(t, blinks.Expected-blinks.Dropped[netsys.DropNoBudget], len(ran(tight.World, "blink"))+len(ran(wide.World, "blink")))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ran(tight.World, "blink")))), len(crates), "the dropped calls take turns")
}
