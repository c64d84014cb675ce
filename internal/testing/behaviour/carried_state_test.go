package behaviour_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAPeerPaysForTheStateThatItsReliableCallsTakeAlong(t *testing.T) {
	s := schema.New("signs")
	replica.Declare[Cargo](s, "Cargo", replica.OwnerWrites)
	sign, point := replica.DeclareKind(s, "Sign"), rpc.Relay[struct{}](s, "Point", rpc.Reliable)
	m := matchtest.New(t, tickwire.Game{Schema: s})
	sender, witness := m.Join(), m.Join()
	point.Handle(witness.World, func(rpc.Call, struct{}) error { return nil })
	witness.Link.Set(netsys.Conditions{Latency: 50 * time.Millisecond, Bandwidth: 64 << 10})
	for range 25 {
		sign.Spawn(m.Server.World, components.OwnedBy(sender.ID()), ecs.With(Cargo{}))
	}

	for tick := range 450 {
		for e := range sign.Mine(sender.World) {
			ecs.Set(sender.World, e, Cargo{append(make([]byte, 999), byte(tick))})
			require.NoError(t, point.Call(sender.World, e, rpc.Others, struct{}{}))
		}
		m.Step(1)
	}

	assert.Len(t, m.Server.Peers(), 2)
	assert.Positive(t, m.Server.Stats().Calls["Point"].Dropped[netsys.DropOverLimit])
	assert.True(t, m.Finish())
}
