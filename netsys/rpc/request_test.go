package rpc_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// doubling is a match in which every world doubles positive numbers on request.
type doubling struct {
	*fixture.Stage
	double  *rpc.RequestMethod[int, int]
	replies []int
	errs    []error
}

func newDoubling(t *testing.T) *doubling {
	s, _, _ := newGame()
	double := rpc.Request[int, int](s, "Double")
	return &doubling{double: double, Stage: fixture.NewWith(t, s, func(w *ecs.World) {
		double.Handle(w, func(_ rpc.Call, n int) (int, error) {
			switch n {
			case 0:
				return 0, rpc.Refuse("nothing to double")
			case -1:
				return 0, errors.New("a private matter")
			case -2:
				panic("a private matter")
			}
			return 2 * n, nil
		})
	}, matchtest.Config{AllowFaults: true})}
}

func (m *doubling) done(reply int, err error) {
	m.replies, m.errs = append(m.replies, reply), append(m.errs, err)
}

func TestEitherSideAsksAndGetsItsOwnReplyOnce(t *testing.T) {
	m := newDoubling(t)
	require.NoError(t, m.double.AskPeer(m.World, m.B.ID(), 1, 10, m.done))
	require.NoError(t, m.double.Ask(m.A.World, 2, 10, m.done))
	require.NoError(t, m.double.Ask(m.A.World, 3, 10, m.done))
	require.NoError(t, m.double.Ask(m.B.World, 4, 10, m.done))
	m.Settle()
	assert.Equal(t, []int{2, 4, 6, 8}, m.replies)
	assert.NoError(t, errors.Join(m.errs...))
}

func TestOnlyARefusalsReasonReachesTheAsker(t *testing.T) {
	m := newDoubling(t)
	for _, n := range []int{0, -1, -2} {
		require.NoError(t, m.double.Ask(m.A.World, n, 10, m.done))
	}
	m.Settle()
	require.Len(t, m.errs, 3)
	reason, refused := rpc.Refusal(m.errs[0])
	assert.True(t, refused)
	assert.Equal(t, "nothing to double", reason)
	for _, err := range m.errs[1:] {
		assert.EqualError(t, err, "rpc: the other side failed to answer the request")
		assert.False(t, rpc.TimedOut(err))
	}
}

func TestARequestTimesOutInTicksAndIgnoresTheLateReply(t *testing.T) {
	m := newDoubling(t)
	m.A.Link.Down.HoldStream()
	require.NoError(t, m.double.Ask(m.A.World, 1, 10, m.done))
	m.Step(9)
	require.Empty(t, m.errs)
	m.Step(1)
	require.Len(t, m.errs, 1)
	assert.True(t, rpc.TimedOut(m.errs[0]))
	m.A.Link.Down.ReleaseStream()
	m.Settle()
	assert.Len(t, m.errs, 1)
}

func TestADisconnectEndsTheRequestsOfBothSides(t *testing.T) {
	m := newDoubling(t)
	require.NoError(t, m.double.Ask(m.A.World, 1, 20, m.done))
	require.NoError(t, m.double.AskPeer(m.World, m.A.ID(), 1, 20, m.done))
	m.Server.Kick(m.A.ID(), "goodbye")
	m.Settle()
	require.Len(t, m.errs, 2)
	for _, err := range m.errs {
		assert.Equal(t, &netsys.Disconnect{Reason: netsys.Kicked, Detail: "goodbye"}, err)
	}
}

func TestARequestThatCannotLeaveReturnsItsErrorInstead(t *testing.T) {
	m := newDoubling(t)
	m.C.Close()
	requireDrop(t, netsys.DropNotReady, m.double.Ask(m.C.World, 1, 5, m.done))
	requireDrop(t, netsys.DropNotReady, m.double.AskPeer(m.World, 99, 1, 5, m.done))
	assert.Contains(t, requireDrop(t, netsys.DropMalformed, m.double.Ask(m.A.World, 1, 0, m.done)), "time-out")
	requireDrop(t, netsys.DropWrongSide, m.double.Ask(m.World, 1, 5, m.done))
	requireDrop(t, netsys.DropWrongSide, m.double.AskPeer(m.A.World, m.B.ID(), 1, 5, m.done))
	m.Settle()
	assert.Empty(t, m.errs)
}

func TestARequestWithNoHandlerFailsWithoutWaiting(t *testing.T) {
	s, _, j := newGame()
	ask := rpc.Request[int, int](s, "Ask")
	m := fixture.New(t, s, nil)
	require.NoError(t, ask.Ask(m.A.World, 1, 1000, func(_ int, err error) { j.Note(m.A.World, err) }))
	m.Step(2)
	assert.Equal(t, "A rpc: the other side failed to answer the request", j.Take())
}
