package replica_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAnAssumedValueHoldsUntilTheServerHasHandledTheCall(t *testing.T) {
	type stance struct {
		Aiming bool
		Breath int
	}
	for _, c := range []struct {
		name          string
		refuses       bool
		wants         []bool
		owner, others []bool
	}{
		{"granted", false, []bool{true}, []bool{true}, []bool{false, true}},
		{"refused", true, []bool{true}, []bool{true, false}, []bool{false}},
		{"toggled within a round trip", false, []bool{true, false, true}, []bool{true, false, true}, []bool{false, true, false, true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := schema.New("test")
			soldier, stances := replica.DeclareKind(s, "Soldier"), replica.Declare[stance](s, "Stance")
			aim := rpc.Server[bool](s, "Aim", rpc.Reliable)
			m := fixture.NewWith(t, s, nil, fixture.Slow())
			e := m.Spawn(soldier, fixture.Owner(m.A), ecs.With(stance{}))
			aim.Handle(m.World, func(_ rpc.Call, on bool) error {
				if c.refuses {
					return rpc.Refuse("stunned")
				}
				fixture.Get[stance](t, m.World, e).Aiming = on
				return nil
			})
			var owner, others []bool
			for tick := range 40 {
				if tick < len(c.wants) {
					require.NoError(t, aim.Call(m.A.World, m.A.Replica(e), c.wants[tick]))
					require.NoError(t, stances.Assume(m.A.World, m.A.Replica(e), stance{Aiming: c.wants[tick]}))
					latest, _ := stances.Latest(m.A.World, m.A.Replica(e))
					assert.False(t, latest.Aiming)
				}
				owner, others = append(owner, fixture.Seen[stance](t, m.A, e).Aiming), append(others, fixture.Seen[stance](t, m.B, e).Aiming)
				fixture.Get[stance](t, m.World, e).Breath++ // older state keeps arriving meanwhile
				m.Step(1)
			}
			assert.Equal(t, c.owner, slices.Compact(owner))
			assert.Equal(t, c.others, slices.Compact(others))
			assert.Equal(t, fixture.Seen[stance](t, m.B, e), fixture.Seen[stance](t, m.A, e), "the owner follows the server again")
		})
	}
}
