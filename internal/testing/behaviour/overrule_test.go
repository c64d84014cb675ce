package behaviour_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestAHandlersWriteOverrulesTheOwnersThatArrivesInTheSameTick(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	e := statue.Spawn(w, components.OwnedBy(c.ID()), ecs.With(Dial{1}))
	m.Step(1)
	diaryOf(w).onCall = func(rpc.Call, int32) { valueOf[Dial](w, e).Setting = 0 }
	require.NoError(t, say.Send(c.World, 1))
	seenBy[Dial](c, e).Setting = 2
	m.Step(3)
	assert.Equal(t, Dial{0}, *valueOf[Dial](w, e))
	assert.Equal(t, Dial{0}, *seenBy[Dial](c, e))
}
