package replay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

func ExampleResimulate() {
	file, err := os.Open("testdata/inputs1.twr")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	r, err := replay.Resimulate(file, mill(nil), quiet)
	if err != nil {
		panic(err)
	}
	fmt.Println(r.RunTo(30), grain(r.Server.World))
	fmt.Println(r.RunTo(0), r.Divergence() == nil)
	// Output:
	// <nil> [1024 -978]
	// <nil> true
}

func TestTheSampleWithInputsOpensWholeAndNamesItsBuild(t *testing.T) {
	file, err := os.ReadFile("testdata/inputs1.twr")
	require.NoError(t, err)
	_, err = play(file)
	require.NoError(t, err)
	r := resimulate(t, file, mill(nil))
	require.NoError(t, r.RunTo(0))
	assert.Contains(t, r.Warnings()[0], "another build")
}

func TestAResimulationStopsAtATickAndStepsOn(t *testing.T) {
	g := startMill(t, nil)
	g.join("ada")
	g.Step(50)
	want := grain(g.Server.World)
	g.Step(5)
	r := resimulate(t, g.recording(), mill(nil))
	require.NoError(t, r.RunTo(50))
	assert.Equal(t, want, grain(r.Server.World))
	assert.Equal(t, "ada", r.Server.Peers()[0].Identity)
	require.ErrorContains(t, r.RunTo(56), "the last is 55")
	require.ErrorIs(t, r.Step(), replay.ErrCut)
	require.NoError(t, r.Server.Step(), "the server goes on with silent clients")
}

func TestARecordingHoldsNoHelloTokenOrSecret(t *testing.T) {
	g := startMill(t, nil)
	var sent []byte
	carol := g.join("carol")
	carol.Link.Down.Tap(func(stream []byte, _ [][]byte) { sent = append(sent, stream...) })
	g.Step(20)
	carol.Resume()
	g.play()
	var unpacked string
	for _, b := range split(t, g.recording()) {
		unpacked += string(b.body)
	}
	assert.Contains(t, unpacked, "closing time")
	secret := regexp.MustCompile(`"resume":"(\w+)"`).FindSubmatch(sent)
	require.NotNil(t, secret)
	for _, hidden := range []string{tokenPrefix, string(secret[1]), `"token"`, `"resume"`, "mallory"} {
		assert.NotContains(t, unpacked, hidden)
	}
}

func TestADivergenceNamesItsTickEntityAndComponent(t *testing.T) {
	file := recordMill(t)
	second := func(w *ecs.World) ecs.Entity { e, _ := replica.Resolve(w, 2); return e }
	for want, rule := range map[string]func(*tickwire.Server){
		`35: component Sack of entity 2 \(Miller\) was {"Grain":-?\d+}, and is now {"Grain":5}`: func(s *tickwire.Server) { ecs.Set(s.World, second(s.World), sack{5}) },
		`35: component Sack of entity 2 .* is now absent`:                                       func(s *tickwire.Server) { ecs.Remove[sack](s.World, second(s.World)) },
		`35: entity 2 \(Miller\) was alive, and is now destroyed`:                               func(s *tickwire.Server) { s.World.Despawn(second(s.World)) },
		`35: entity 3 \(Miller\) was absent, and is now destroyed`:                              func(s *tickwire.Server) { s.World.Despawn(millers.Spawn(s.World, components.Nobody())) },
		`36: the match was going on, and is now over`:                                           func(s *tickwire.Server) { s.End("early"); s.Kick(1, ""); s.Kick(2, "") },
	} {
		r := resimulate(t, file, mill(at(35, rule)))
		err := r.RunTo(0)
		require.ErrorIs(t, err, r.Divergence())
		assert.Regexp(t, want, err.Error())
		assert.NoError(t, r.RunTo(0), "it goes on to the end")
	}

	scored := resimulate(t, file, mill(at(35, func(s *tickwire.Server) {
		s.Standings(func() []tickwire.Standing { return []tickwire.Standing{{Peer: 1, Score: 99}} })
	})))
	assert.ErrorContains(t, scored.RunTo(0), "the match was scored [], and is now scored [peer 1: 99]")
	assert.ErrorContains(t, scored.RunTo(5), "tick 5 is past")

	g := startMill(t, at(35, func(s *tickwire.Server) { millers.Spawn(s.World, components.Nobody()) }))
	g.play()
	r := resimulate(t, g.recording(), mill(nil))
	assert.ErrorContains(t, r.RunTo(0), "tick 35: entity 3 (Miller) was alive, and is now absent")
	assert.Equal(t, []string{`the match had a system "once", which the Game does not add`}, r.Warnings())
}

func TestClientsOutlastARuleThatSendsLess(t *testing.T) {
	g := startMill(t, func(s *tickwire.Server) {
		s.World.AddSystem("chaff", func(w *ecs.World) error {
			w.Despawn(millers.Spawn(w, components.Nobody()))
			return nil
		})
	})
	g.join("ada")
	g.Step(60)
	r := resimulate(t, g.recording(), mill(nil))
	require.Error(t, r.RunTo(60))
	require.NoError(t, r.RunTo(60))
	assert.Len(t, r.Server.Peers(), 1, "its acknowledgements of what was not sent this time are no fault")
}

func TestAPanicInTheLastTickHappensAgain(t *testing.T) {
	bug := at(25, func(s *tickwire.Server) { panic(fmt.Sprint("the stone broke at ", grain(s.World))) })
	g := startMill(t, bug)
	g.join("ada")
	g.Step(24)
	failure := g.Server.Step()
	require.Error(t, failure)
	require.NoError(t, g.Server.Close())

	r := resimulate(t, g.recording(), mill(bug))
	err := r.RunTo(0)
	require.ErrorContains(t, err, "tick 25: "+failure.Error())
	require.ErrorAs(t, err, new(*ecs.PanicError))
	require.NoError(t, r.RunTo(0))
	assert.ErrorIs(t, r.Step(), io.EOF)
}

func TestAGameThatClosesItsServerResimulates(t *testing.T) {
	closer := at(25, func(s *tickwire.Server) { s.Close() })
	g := startMill(t, closer)
	g.join("ada")
	g.Step(30)
	want, _ := g.Server.Outcome()
	r := resimulate(t, g.recording(), mill(closer))
	require.NoError(t, r.RunTo(0))
	assert.Equal(t, want.StateHash, r.StateHash())
}

func TestWhatCannotBeRepeatedIsNamed(t *testing.T) {
	type hidden struct{ gold int }
	lossy := at(3, func(s *tickwire.Server) {
		assert.NoError(t, tickwire.Go(s.World, "", func(context.Context) (hidden, error) { return hidden{1}, nil }, nil))
		assert.NoError(t, tickwire.Go(s.World, "", func(context.Context) (int, error) { return 0, context.DeadlineExceeded }, func(_ int, err error) {
			_, _ = errors.AsType[net.Error](err)
		}))
		assert.NoError(t, tickwire.Go(s.World, "", func(context.Context) (float64, error) { return math.NaN(), nil }, nil))
		assert.NoError(t, tickwire.Go(s.World, "", func(context.Context) (unmarshallable, error) { return 0, nil }, nil))
	})
	var file []byte
	synctest.Test(t, func(t *testing.T) {
		g := startMill(t, lossy)
		g.Step(5)
		go func() { assert.NoError(t, g.Server.Do(t.Context(), func(*ecs.World) error { return nil })) }()
		synctest.Wait()
		g.Step(1)
		g.Server.ChangeScene("loft", nil)
		require.NoError(t, tickwire.Go(g.Server.World, "", func(context.Context) (int, error) { return 0, nil }, nil))
		g.Step(2)
		file = g.recording()
	})
	r := resimulate(t, file, mill(lossy))
	require.NoError(t, r.RunTo(0))
	warnings := strings.Join(r.Warnings(), "\n")
	for _, want := range []string{`replay_test.hidden, .*tick 4`, `float64, .*tick 4`, `unmarshallable, `, `errors.As looked for a net.Error`, `Server.Do.*tick 6`, `ChangeScene.*tick 7`, `tickwire.Go.*tick 7`} {
		assert.Regexp(t, want, warnings)
	}
}

type unmarshallable int

func (unmarshallable) MarshalJSON() ([]byte, error) { panic("not today") }

// backedUp is a connection that stops taking anything.
type backedUp struct {
	netsys.Conn
	sends int
}

func (c *backedUp) Send(stream []byte, datagrams [][]byte) error {
	if c.sends++; c.sends > 10 {
		return &netsys.Disconnect{Reason: netsys.TooSlow, Detail: "it is full"}
	}
	return c.Conn.Send(stream, datagrams)
}

type backingUp struct{ netsys.Transport }

func (t backingUp) Accept() (netsys.Conn, bool) {
	conn, ok := t.Transport.Accept()
	return &backedUp{Conn: conn}, ok
}

func TestARefusedSendHappensAgain(t *testing.T) {
	m := matchtest.New(t, mill(nil))
	server, err := tickwire.NewServer(mill(nil), backingUp{m.Network}, tickwire.ServerConfig{Logger: quiet})
	require.NoError(t, err)
	var file bytes.Buffer
	recorder, err := replay.Record(server, &file, replay.About{Inputs: true})
	require.NoError(t, err)
	m.Server = server
	m.Connect(mill(nil), tickwire.ClientConfig{Setup: pourer})
	m.Until(func() bool { return server.Stats().Disconnects[netsys.TooSlow] > 0 })
	require.NoError(t, server.Close())
	require.NoError(t, recorder.Close())

	r := resimulate(t, file.Bytes(), mill(nil))
	require.NoError(t, r.RunTo(0))
	assert.Equal(t, server.Stats().Disconnects, r.Server.Stats().Disconnects)
}

func TestInputsAreRecordedOnlyFromTheFirstTick(t *testing.T) {
	m := matchtest.New(t, mill(nil))
	m.Step(1)
	_, err := replay.Record(m.Server, io.Discard, replay.About{Inputs: true})
	assert.ErrorContains(t, err, "only from the first tick")
}

func TestALinksFiguresGoOnAfterTheRecordingHasEnded(t *testing.T) {
	g := startMill(t, nil)
	ada := g.join("ada")
	g.Step(20)
	g.recording()
	before, _ := g.Server.PeerStats(ada.ID())
	g.Step(20)
	after, _ := g.Server.PeerStats(ada.ID())
	assert.Greater(t, after.BytesReceived, before.BytesReceived)
}
