package rpc_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAThousandMethodsWorkInAnyOrderOfDeclaration(t *testing.T) {
	const count = 1000
	ran := map[string]int{}
	build := func(order func(int) int) (tickwire.Game, []*rpc.MessageMethod[int]) {
		s, methods := schema.New("test"), make([]*rpc.MessageMethod[int], count)
		for i := range count {
			methods[order(i)] = rpc.Message[int](s, fmt.Sprint("Method", order(i)), rpc.Reliable)
		}
		return fixture.Game(s, func(w *ecs.World) {
			for i, method := range methods {
				method.Handle(w, func(_ rpc.Call, n int) error {
					assert.Equal(t, i, n)
					ran[fixture.Side(w)]++
					return nil
				})
			}
		}), methods
	}
	forward, ofServer := build(func(i int) int { return i })
	backward, ofClient := build(func(i int) int { return count - 1 - i })
	require.Equal(t, forward.Schema.Manifest(), backward.Schema.Manifest())

	m := matchtest.New(t, forward)
	c := m.Connect(backward, tickwire.ClientConfig{})
	m.Await(c)
	for i := range count {
		require.NoError(t, errors.Join(ofServer[i].Broadcast(m.Server.World, i), ofClient[i].Send(c.World, i)))
	}
	m.Step(2)
	assert.Equal(t, map[string]int{"server": count, "A": count}, ran)
	assert.LessOrEqual(t, c.Stats().Calls["Method999"].Bytes, uint64(len("Method999")-1), "an index travels, not the name")
}

// messages returns a build with reliable messages of these names. After a colon comes an alias.
func messages(j *fixture.Journal, names ...string) (tickwire.Game, map[string]*rpc.MessageMethod[int]) {
	s, methods := schema.New("test"), map[string]*rpc.MessageMethod[int]{}
	for _, name := range names {
		var options []rpc.Option
		name, former, renamed := strings.Cut(name, ":")
		if renamed {
			options = append(options, rpc.Alias(former))
		}
		methods[name] = rpc.Message[int](s, name, rpc.Reliable, options...)
	}
	return fixture.Game(s, func(w *ecs.World) {
		for name, method := range methods {
			method.Handle(w, func(rpc.Call, int) error { j.Note(w, name); return nil })
		}
	}), methods
}

func TestAMethodThatOneBuildLacksIsSkippedAndCounted(t *testing.T) {
	j := new(fixture.Journal)
	serverBuild, ofServer := messages(j, "Added", "Also", "Kept")
	clientBuild, ofClient := messages(j, "Kept", "Removed")
	m := matchtest.New(t, serverBuild)
	c := m.Connect(clientBuild, tickwire.ClientConfig{})
	m.Await(c)

	require.NoError(t, errors.Join(ofServer["Added"].Broadcast(m.Server.World, 1), ofServer["Kept"].Broadcast(m.Server.World, 1)))
	requireDrop(t, netsys.DropUnknownMethod, ofClient["Removed"].Send(c.World, 1))
	require.NoError(t, ofClient["Kept"].Send(c.World, 1))
	m.Step(2)
	assert.Equal(t, "A Kept, server Kept", j.Take())
	assert.EqualValues(t, 1, c.Stats().UnknownCalls)
	assert.EqualValues(t, 1, c.Stats().Calls["Removed"].Dropped[netsys.DropUnknownMethod])
	assert.Contains(t, m.Log(), `method=Added entity=0 from="the server" reason=unknown_method`)
}

func TestARenamedMethodStillMatchesByItsAlias(t *testing.T) {
	for _, names := range [][2]string{{"Shoot:Fire", "Fire"}, {"Fire", "Shoot:Fire"}} {
		j := new(fixture.Journal)
		serverBuild, _ := messages(j, names[0], "Jump")
		clientBuild, _ := messages(j, names[1], "Jump")
		m := matchtest.New(t, serverBuild)
		c := m.Connect(clientBuild, tickwire.ClientConfig{})
		m.Await(c)
		for _, w := range []*ecs.World{m.Server.World, c.World} {
			require.NoError(t, rpc.CallByName(w, ecs.Entity{}, "Fire", []byte("1")))
		}
		m.Step(2)
		assert.Equal(t, fmt.Sprintf("A %s, server %s", strings.TrimSuffix(names[1], ":Fire"), strings.TrimSuffix(names[0], ":Fire")), j.Take())
	}
}

func TestDifferingArgumentsRefuseTheJoin(t *testing.T) {
	serverBuild, clientBuild := schema.New("test"), schema.New("test")
	rpc.Server[int32](serverBuild, "Fire", rpc.Reliable)
	rpc.Server[float32](clientBuild, "Fire", rpc.Reliable)
	m := matchtest.New(t, tickwire.Game{Schema: serverBuild})
	c := m.Connect(tickwire.Game{Schema: clientBuild}, tickwire.ClientConfig{})
	m.Step(5)
	require.NotNil(t, c.Disconnected())
	assert.Equal(t, netsys.SchemaMismatch, c.Disconnected().Reason)
	assert.Contains(t, c.Disconnected().Detail, "method Fire is reliable server int32 on the server but reliable server float32 on the client")
	assert.Zero(t, m.Server.Stats().Joined)
}
