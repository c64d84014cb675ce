package prediction_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAClientsOnlyInputArrivesAfterItsCopiesWereLost(t *testing.T) {
	s := play(t, clean)
	s.player.Link.Up.LoseDatagrams(true)
	require.NoError(t, steer.Set(s.player.World, s.own(), Steer{X: 1}))
	s.Step(20)
	s.player.Link.Up.LoseDatagrams(false)
	s.Step(20)
	assert.Positive(t, s.Server.Stats().Inputs, "the server runs the step function, as the client does")
}
