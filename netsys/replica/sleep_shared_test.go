package replica_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
)

func TestEachChangeOfASleepersHolderSendsItsState(t *testing.T) {
	for name, letGo := range map[string]func(yard){
		"release": func(y yard) { require.NoError(y.t, replica.ReleaseControl(y.A.World, y.A.Replica(y.crate))) },
		"idling":  func(y yard) { y.Until(func() bool { return y.holder() == 0 }) },
		"leaving": func(y yard) { y.A.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			idleTicks := 0
			if name == "idling" {
				idleTicks = 200
			}
			y := newYard(t, idleTicks)
			write := func(x float32) {
				was := *y.x(y.C)
				fixture.Get[components.Transform](t, y.World, y.crate).Position.X = x
				y.Settle()
				require.Equal(t, was, *y.x(y.C), "the write waits")
			}
			require.NoError(t, replica.Sleep(y.World, y.crate))
			y.Settle()

			write(3)
			y.take(y.A)
			y.Until(func() bool {
				holder, _ := replica.HolderOf(y.C.World, y.C.Replica(y.crate))
				return holder == y.A.ID()
			})
			assert.Equal(t, float32(3), *y.x(y.C))
			// A has had the crate where it saw it since it asked, and a holder's pose stands.
			y.assertEveryoneAt(0)
			assert.Equal(t, "server 1, A 1, B 1, C 1", y.holders.Take())
			*y.x(y.A) = 4
			y.assertEveryoneAt(4)

			write(5)
			letGo(y)
			y.assertEveryoneAt(5)
			assert.Contains(t, y.holders.Take(), "B 0, C 0")

			y.take(y.B)
			*y.x(y.B) = 6
			y.assertEveryoneAt(6)
			assert.Equal(t, y.B.ID(), y.holder())
			assert.True(t, replica.Asleep(y.World, y.crate))
		})
	}
}
