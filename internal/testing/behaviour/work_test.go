package behaviour_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// errand is a game whose server answers a request with work off the tick.
type errand struct {
	*fixture.Stage
	schema  *schema.Schema
	ask     *rpc.RequestMethod[int, int]
	replies []string
}

func newErrand(t *testing.T, c matchtest.Config) *errand {
	s := schema.New("errand")
	e := &errand{schema: s, ask: rpc.Request[int, int](s, "Double")}
	e.Stage = fixture.NewWith(t, s, nil, c)
	e.ask.HandleLater(e.World, func(call rpc.Call, n int, reply func(int, error)) error {
		if n == 0 {
			return rpc.Refuse("at once")
		}
		return tickwire.Go(call.World, "", func(context.Context) (int, error) {
			switch n {
			case -1:
				return 0, rpc.Refuse("later")
			case -2:
				panic("the disk is gone")
			}
			return 2 * n, nil
		}, reply)
	})
	return e
}

func (e *errand) put(t *testing.T, c *matchtest.Client, n int) {
	require.NoError(t, e.ask.Ask(c.World, n, 1000, func(reply int, err error) { e.replies = append(e.replies, fmt.Sprint(n, ": ", reply, " ", err)) }))
}

func TestARequestIsAnsweredWhenItsWorkIsDone(t *testing.T) {
	e := newErrand(t, matchtest.Config{AllowFaults: true})
	e.DelayWork(10)
	for _, n := range []int{21, 0, -1, -2} {
		e.put(t, e.A, n)
	}
	e.Step(12)
	assert.Equal(t, []string{"0: 0 refused: at once"}, e.replies)
	e.Step(1)
	assert.Equal(t, []string{"21: 42 <nil>", "-1: 0 refused: later", "-2: 0 rpc: the other side failed to answer the request"}, e.replies[1:])
	assert.Contains(t, e.Log(), "the disk is gone")
}

func TestALateReplyDoesNotReachTheNextClientInThatSeat(t *testing.T) {
	e := newErrand(t, matchtest.Config{Server: tickwire.ServerConfig{
		OneSeatPerIdentity: true, Auth: func(_ context.Context, r tickwire.JoinRequest) (string, error) { return r.Token, nil },
	}})
	game := tickwire.Game{Schema: e.schema}
	first := e.Connect(game, tickwire.ClientConfig{Token: "ada"})
	e.Await(first)
	e.DelayWork(30)
	e.put(t, first, 1)
	e.Step(2)
	second := e.Connect(game, tickwire.ClientConfig{Token: "ada"})
	e.Await(second)
	e.replies = nil
	e.put(t, second, 2) // with the same id
	e.Step(40)
	assert.Equal(t, []string{"2: 4 <nil>"}, e.replies)
}

func TestOneClientCannotUseUpTheServersWork(t *testing.T) {
	e := newErrand(t, matchtest.Config{})
	e.DelayWork(10)
	for range 65 {
		e.put(t, e.A, 1)
	}
	e.put(t, e.B, 2)
	e.Step(5)
	assert.Equal(t, []string{"1: 0 refused: 64 of this client's requests are waiting for their replies"}, e.replies)
	e.Step(10)
	assert.Len(t, e.replies, 66)
	e.put(t, e.A, 3)
	e.Step(15)
	assert.Equal(t, "3: 6 <nil>", e.replies[66])
}

func TestWorkHasALimit(t *testing.T) {
	w := matchtest.New(t, tickwire.Game{Schema: schema.New("idle")}).Server.World
	started := 0
	for tickwire.Go(w, "", func(context.Context) (int, error) { return 0, nil }, nil) == nil {
		started++
	}
	assert.Equal(t, 16384, started)
}

// withClock runs a server without a simulated network, whose work therefore has goroutines, in virtual time.
func withClock(t *testing.T, test func(*testing.T, *tickwire.Server)) {
	synctest.Test(t, func(t *testing.T) {
		s, err := tickwire.NewServer(tickwire.Game{Schema: schema.New("clock")}, netsys.Combine(), tickwire.ServerConfig{Ticks: 60})
		require.NoError(t, err)
		test(t, s)
	})
}

func TestWorkHoldsUpOnlyWorkWithItsKeyAndIsFinishedAfterTheMatch(t *testing.T) {
	withClock(t, func(t *testing.T, s *tickwire.Server) {
		var delivered []string
		start, begun := time.Now(), map[string]*time.Time{}
		var work func(name, key string, takes time.Duration)
		work = func(name, key string, takes time.Duration) {
			begun[name] = new(time.Time)
			at := begun[name]
			require.NoError(t, tickwire.Go(s.World, key, func(ctx context.Context) (string, error) {
				*at = time.Now()
				select {
				case <-time.After(takes):
				case <-ctx.Done():
				}
				return name, ctx.Err()
			}, func(name string, err error) {
				delivered = append(delivered, fmt.Sprint(name, " ", err))
				if name == "stuck" {
					work("follow-up", "", time.Second)
				}
			}))
		}
		work("slow", "ada", time.Second)
		work("quick", "ada", 0)
		work("other", "bob", 0)
		work("stuck", "", time.Hour)

		outcome, err := s.Run(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 60, outcome.Ticks)
		assert.Zero(t, s.Stats().SkippedTicks)
		assert.Equal(t, []string{"other <nil>", "slow <nil>", "quick <nil>", "stuck context deadline exceeded", "follow-up <nil>"}, delivered)
		assert.Equal(t, time.Second, begun["quick"].Sub(start))
	})
}

func TestAClosingServerSaysWhatWorkItGaveUpOn(t *testing.T) {
	withClock(t, func(t *testing.T, s *tickwire.Server) {
		require.NoError(t, tickwire.Go(s.World, "", func(context.Context) (int, error) { <-t.Context().Done(); return 0, nil }, nil))
		assert.ErrorContains(t, s.Close(), "gave up waiting for its work, with 1 unfinished")
	})
}
