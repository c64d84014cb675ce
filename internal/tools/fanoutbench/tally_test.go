package fanoutbench_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestOnlyIntactArgumentsCountAsExecuted(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	good := fanoutbench.NewArgs(r, 7, 0)
	swapped := good
	swapped.X, swapped.Y = good.Y, good.X
	otherTick, otherEntity := fanoutbench.NewArgs(r, 6, 0), fanoutbench.NewArgs(r, 7, 3)

	var tally fanoutbench.Tally
	for _, args := range []fanoutbench.Args{good, swapped, otherTick, otherEntity, {}} {
		require.NoError(t, tally.Handler(fanoutbench.Same)(rpc.Call{Tick: 7}, args))
	}
	assert.Equal(t, fanoutbench.Tally{Executed: 1, Wrong: 4, Newest: 7}, tally)
}
