package rpc_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestQuantisedArgumentsArriveWithinHalfAStep(t *testing.T) {
	type aim struct {
		Whole  components.Vec3 `net:"step=1"`
		Tenth  components.Vec3 `net:"step=0.1"`
		Fine   components.Vec3 `net:"step=0.01,range=100"`
		Odd    components.Vec3 `net:"step=0.375"`
		Unit   components.Vec3 `net:"unit"`
		Facing components.Quat
	}
	s, tank, _ := newGame()
	show := rpc.Multicast[aim](s, "Show", rpc.Unreliable)
	var got []aim
	m := fixture.New(t, s, func(w *ecs.World) {
		show.Handle(w, func(_ rpc.Call, a aim) error { got = append(got, a); return nil })
	})
	e := m.Spawn(tank, components.Nobody())
	within := func(step float64, want, got components.Vec3) {
		assert.InDeltaSlice(t, []float32{want.X, want.Y, want.Z}, []float32{got.X, got.Y, got.Z}, step/2*1.01)
		assert.NotEqual(t, want, got, "a step of %v rounds", step)
	}
	for i := range 20 {
		angle := float64(i) + 0.123
		sin, cos := float32(math.Sin(angle)), float32(math.Cos(angle))
		v, unit := components.Vec3{X: 97 * sin, Y: 13 * cos, Z: sin}, components.Vec3{X: sin, Z: cos}
		got = nil
		require.NoError(t, show.Call(m.World, e, aim{v, v, v, v, unit, components.Quat{Y: sin, W: cos}}))
		m.Step(1)
		require.Len(t, got, 4)
		local, remote := got[0], got[1]
		assert.Equal(t, remote, local, "the caller's own handler sees what comes off the wire")
		within(1, v, remote.Whole)
		within(0.1, v, remote.Tenth)
		within(0.01, v, remote.Fine)
		within(0.375, v, remote.Odd)
		within(1.0/32767, unit, remote.Unit)
		assert.InDelta(t, 1, math.Abs(float64(remote.Facing.Y*sin+remote.Facing.W*cos)), 1e-5)
	}

	got = nil
	for _, bad := range []float64{100.01, -1e9, math.NaN(), math.Inf(1)} {
		detail := requireDrop(t, netsys.DropUnencodable, show.Call(m.World, e, aim{Fine: components.Vec3{Y: float32(bad)}}))
		assert.Contains(t, detail, "Fine")
	}
	m.Settle()
	assert.Empty(t, got)
}

func TestADirectionTakesSixBytesAndARotationFour(t *testing.T) {
	type direction struct {
		V components.Vec3 `net:"unit"`
	}
	s, _, _ := newGame()
	empty, point := rpc.Message[struct{}](s, "Empty", rpc.Reliable), rpc.Message[direction](s, "Point", rpc.Reliable)
	turn := rpc.Message[components.Quat](s, "Turn", rpc.Reliable)
	m := fixture.New(t, s, nil)
	w := m.A.World
	require.NoError(t, errors.Join(empty.Send(w, struct{}{}), point.Send(w, direction{components.Vec3{X: 1}}), turn.Send(w, components.Quat{W: 1})))
	m.Step(1)
	stats := m.A.Stats().Calls
	assert.Equal(t, stats["Empty"].Bytes+6, stats["Point"].Bytes)
	assert.Equal(t, stats["Empty"].Bytes+4, stats["Turn"].Bytes)
}

func TestACallIsAsLargeAsItsDeliveryAllows(t *testing.T) {
	type blob struct {
		Data []byte `net:"len=1000000"`
	}
	for _, c := range []struct {
		delivery rpc.Delivery
		most     int // the limit, less the bytes of the length
		problem  string
	}{
		{rpc.Unreliable, 1024 - 2, "1025 bytes and an unreliable call holds 1024 (declare it rpc.Reliable to allow more)"},
		{rpc.Reliable, 256<<10 - 3, "262145 bytes and a call holds 262144 (split it)"},
	} {
		s, _, j := newGame()
		upload := rpc.Message[blob](s, "Upload", c.delivery)
		sent := bytes.Repeat([]byte("tickwire"), c.most)[:c.most]
		m := fixture.New(t, s, func(w *ecs.World) {
			upload.Handle(w, func(_ rpc.Call, b blob) error { j.Note(w, bytes.Equal(sent, b.Data)); return nil })
		})
		err := upload.Send(m.A.World, blob{make([]byte, c.most+1)})
		requireDrop(t, netsys.DropTooLarge, err)
		assert.EqualError(t, err, "rpc: Upload from peer 1 dropped: its arguments take "+c.problem)
		assert.Len(t, m.Lines("Upload"), 1)

		require.NoError(t, errors.Join(upload.SendTo(m.World, blob{sent}, m.B.ID()), upload.Send(m.A.World, blob{sent})))
		m.Settle()
		assert.Equal(t, "B true, server true", j.Take())
	}
}

func TestAHandlerOwnsItsSlices(t *testing.T) {
	s, tank, j := newGame()
	deal := rpc.Multicast[[]byte](s, "Deal", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) {
		deal.Handle(w, func(_ rpc.Call, cards []byte) error { j.Note(w, cards); clear(cards); return nil })
	})
	cards := []byte{1, 2}
	require.NoError(t, deal.Call(m.World, m.Spawn(tank, components.Nobody()), cards))
	assert.Equal(t, []byte{1, 2}, cards)
	cards[0] = 9
	m.Settle()
	assert.Equal(t, "server [1 2], A [1 2], B [1 2], C [1 2]", j.Take())
}

func TestAMethodIsCalledByNameWithJSON(t *testing.T) {
	type order struct {
		Item  string
		Count uint8
	}
	s, tank, j := newGame()
	buy := rpc.Server[order](s, "Shop.Buy", rpc.Reliable, rpc.Alias("Buy"))
	chat, wave := rpc.Message[string](s, "Chat", rpc.Reliable), rpc.Relay[int](s, "Wave", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) {
		chat.Handle(w, fixture.Record[string](j))
		wave.Handle(w, fixture.Record[int](j))
	})
	buy.Handle(m.World, fixture.Record[order](j))
	e := m.Spawn(tank, fixture.Owner(m.A))
	call := func(name, args string) error { return rpc.CallByName(m.A.World, m.A.Replica(e), name, []byte(args)) }

	require.NoError(t, errors.Join(call("Shop.Buy", `{"Item":"tea","Count":2}`), call("Buy", `["jam",3]`), call("Chat", `"hi"`), call("Wave", `4`)))
	m.Settle()
	assert.Equal(t, "A 4, server {tea 2}, server {jam 3}, server hi, server 4, B 4, C 4", j.Take())

	for _, bad := range [][2]string{
		{"Shop.Bye", `["tea",2]`}, {"Shop.Buy", `["tea"]`}, {"Shop.Buy", `["tea",2,3]`}, {"Shop.Buy", `[2,"tea"]`},
		{"Shop.Buy", `["tea",256]`}, {"Shop.Buy", `{"Item":"tea","Amount":2}`}, {"Shop.Buy", `{`}, {"tickwire.Ready", `{}`},
	} {
		err := call(bad[0], bad[1])
		require.Error(t, err, bad)
		assert.Regexp(t, `Shop\.Buy\(.*Item string.*Count uint8.*\)`, err.Error())
	}
	requireDrop(t, netsys.DropNotOwner, rpc.CallByName(m.B.World, m.B.Replica(e), "Buy", []byte(`["tea",1]`)))
	m.Settle()
	assert.Empty(t, j.Take())
}
