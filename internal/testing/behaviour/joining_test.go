package behaviour_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/simnet"
)

func TestEachRefusalIsOneClearLine(t *testing.T) {
	for line, game := range map[string]*schema.Schema{
		`wrong_game: the server runs "yard" and the client "chess"`:   schema.New("chess"),
		`wrong_version: the server has version "" and the client "2"`: schema.New("yard", schema.Version("2")),
	} {
		m, w := openYard(t)
		assert.EqualError(t, awaitGoodbye(m, m.Connect(tickwire.Game{Schema: game}, tickwire.ClientConfig{})), line)
		assert.Equal(t, 1, strings.Count(m.Log(), "\n"))
		assert.Empty(t, diaryOf(w).read())
	}

	m, _ := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{Peers: 2}})
	refusal := func(game tickwire.Game, c tickwire.ClientConfig) error { return awaitGoodbye(m, m.Connect(game, c)) }
	assert.EqualError(t, refusal(yardGame(), tickwire.ClientConfig{Spectator: true}), "unauthorized: the server allows no spectators")
	assert.Regexp(t, `^schema_mismatch: component Bag is .* on the server but missing on the client; .*; and \d+ more$`,
		refusal(tickwire.Game{Schema: schema.New("yard")}, tickwire.ClientConfig{}).Error())
	assert.Regexp(t, `^over_limit: .*the limit is 16384$`, refusal(yardGame(), tickwire.ClientConfig{Token: strings.Repeat("x", 20_000)}).Error())
	first, _ := m.Join(), m.Join()
	assert.EqualError(t, refusal(yardGame(), tickwire.ClientConfig{}), "full: the server has its 2 peers")
	first.Close()
	m.Step(1)
	m.Join().Frozen = true
	m.Server.End("time")
	m.Step(1)
	assert.EqualError(t, refusal(yardGame(), tickwire.ClientConfig{}), "match_ended: the match is over")
	assert.Equal(t, map[netsys.Reason]uint64{
		netsys.Unauthorized: 1, netsys.SchemaMismatch: 1, netsys.OverLimit: 1, netsys.Full: 1, netsys.Left: 1, netsys.MatchEnded: 1,
	}, m.Server.Stats().Disconnects)
}

func TestAConnectionThatIsNotTheProtocolIsTurnedAway(t *testing.T) {
	m, _ := openYard(t)
	future := yardHello()
	future.Protocol++
	assert.Equal(t, wire.Goodbye{Reason: netsys.WrongVersion, Detail: "the server speaks protocol 1 and the client 2"},
		knock(t, m, wire.AppendHello(nil, future)).goodbye)
	assert.Equal(t, netsys.Malformed, knock(t, m, []byte{2, byte(wire.TypeHello), '?'}).goodbye.Reason)
	assert.Equal(t, netsys.Malformed, knock(t, m, wire.AppendCommit(nil, wire.Header{Stamp: 1}, &wire.Sections{})).goodbye.Reason)
	silent := knock(t, m, nil)
	m.Step(5 * 30)
	silent.listen()
	assert.Equal(t, wire.Goodbye{Reason: netsys.TimedOut, Detail: "no hello came within 5 s"}, silent.goodbye)
}

func TestAuthDecidesOffTheTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gaveUp := false
		auth := func(ctx context.Context, r tickwire.JoinRequest) (string, error) {
			switch r.Token {
			case "good":
				return "account of " + r.Name, nil
			case "slow":
				<-ctx.Done()
				gaveUp = true
				return "too late", nil
			case "panic":
				panic("the password is swordfish")
			}
			return "", errors.New("the token has expired")
		}
		m := matchtest.NewWith(t, yardGame(), matchtest.Config{Server: tickwire.ServerConfig{Auth: auth}, AllowFaults: true})
		connect := func(token string) *matchtest.Client {
			return m.Connect(yardGame(), tickwire.ClientConfig{Name: "Ada", Token: token})
		}
		slow, _, bad, fatal := connect("slow"), connect("good"), connect("bad"), connect("panic")
		m.Step(1)
		synctest.Wait()
		m.Step(3)
		assert.Equal(t, []tickwire.Peer{{ID: 1, Name: "Ada", Identity: "account of Ada", Ready: true}}, m.Server.Peers())
		assert.EqualError(t, bad.Disconnected(), "unauthorized: the token has expired")
		assert.EqualError(t, fatal.Disconnected(), "unauthorized: authentication failed on the server")
		assert.Nil(t, slow.Disconnected())
		m.Step(5 * 30)
		synctest.Wait()
		assert.EqualError(t, slow.Disconnected(), "unauthorized: authentication took more than 5 s")
		assert.True(t, gaveUp)
	})
}

func TestANameIsCutAndCannotForgeALine(t *testing.T) {
	m, _ := openYard(t)
	m.Await(m.Connect(yardGame(), tickwire.ClientConfig{Name: "a\nb\x1b" + strings.Repeat("é", 100)}))
	assert.Equal(t, "a b "+strings.Repeat("é", 30), m.Server.Peers()[0].Name)
}

func TestTheMatchWaitsUntilEnoughPlayersHaveLoaded(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{WaitFor: 2, Spectators: true})
	first := m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Connect(yardGame(), tickwire.ClientConfig{Spectator: true})
	m.Step(400)
	assert.False(t, first.Ready())
	assert.Nil(t, first.Disconnected(), "waiting is not silence")
	var loaded func()
	m.Connect(yardGame(), tickwire.ClientConfig{Setup: func(c *tickwire.Client) error {
		c.OnLoad(func(_ string, done func()) { loaded = done })
		return nil
	}})
	m.Step(10)
	assert.True(t, first.Ready())
	assert.Zero(t, m.Server.Stats().Ticks)
	loaded()
	m.Step(2)
	first.Close()
	m.Step(4)
	assert.Equal(t, 5, m.Server.Stats().Ticks, "once started it goes on with fewer")
}

func TestSettingsAndTickRateReachTheClientBeforeItsSetUp(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{TickRate: 60, Settings: json.RawMessage(`{"Lives": 9}`)})
	var atSetUp yardRules
	c := m.Join(func(c *tickwire.Client) error {
		atSetUp = yardSettings.Get(c.World)
		return nil
	})
	assert.Equal(t, yardRules{Lives: 9, Map: "docks"}, atSetUp)
	assert.Equal(t, atSetUp, yardSettings.Get(w))
	assert.Equal(t, 60, c.World.TickRate())
}

func TestABadConfigurationNamesItsCause(t *testing.T) {
	for cause, c := range map[string]tickwire.ServerConfig{
		"tick rate is 241":             {TickRate: 241},
		"negative":                     {Limits: tickwire.Limits{Rewind: -1}},
		"for 3 peers and admit only 2": {WaitFor: 3, Limits: tickwire.Limits{Peers: 2}},
		"Livs":                         {Settings: json.RawMessage(`{"Livs": 9}`)},
		"Map":                          {Settings: json.RawMessage(`{"Map": 9}`)},
	} {
		_, err := tickwire.NewServer(yardGame(), simnet.New(1), c)
		assert.ErrorContains(t, err, cause)
	}
	_, err := tickwire.NewServer(tickwire.Game{}, simnet.New(1), tickwire.ServerConfig{})
	assert.ErrorContains(t, err, "no Schema")
	_, err = tickwire.NewServer(tickwire.Game{Schema: yard, Server: func(*tickwire.Server) error { return io.EOF }}, simnet.New(1), tickwire.ServerConfig{})
	assert.EqualError(t, err, "tickwire: Game.Server: EOF")
}

func TestAClientWhoseSetUpFailsSaysSoAndLeaves(t *testing.T) {
	m, _ := openYard(t)
	c, err := tickwire.NewClient(yardGame(), m.Server.LocalConn(), tickwire.ClientConfig{Setup: func(*tickwire.Client) error { return io.EOF }})
	require.NoError(t, err)
	m.Step(1)
	assert.EqualError(t, c.Step(), "tickwire: ClientConfig.Setup: EOF")
	m.Step(1)
	assert.Zero(t, m.Server.Stats().Peers)
}

func TestASpectatorSeesTheWholeWorldAndTakesNoPart(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Spectators: true})
	spectator := m.Connect(yardGame(), tickwire.ClientConfig{Spectator: true})
	m.Await(spectator)
	player := m.Join()
	e := ghost.Spawn(w, components.OwnedBy(player.ID()), ecs.With(Orders{"hide"}))
	require.NoError(t, ring.Call(w, e, 1))
	_ = say.Send(spectator.World, 1) // either side may be the one to refuse
	m.Step(2)
	assert.Equal(t, upTo(1), ran(spectator.World, "ring"))
	assert.False(t, ecs.Has[Orders](spectator.World, spectator.Replica(e)), "it is not the owner")
	assert.Equal(t, []string{"join 2"}, diaryOf(w).read())
	assert.Len(t, m.Server.Peers(), 1)
	assert.Equal(t, player.ID(), replica.Master(w))
	assert.Error(t, replica.SetOwner(w, e, components.OwnedBy(spectator.ID())))
	assert.True(t, m.Finish())
}

func TestTheHostsOwnClientSeesWhatARemoteOneDoes(t *testing.T) {
	m, w := openYard(t)
	host, err := tickwire.NewClient(yardGame(), m.Server.LocalConn(), tickwire.ClientConfig{})
	require.NoError(t, err)
	remote := m.Join()
	step := func() {
		for range 4 {
			m.Step(1)
			_ = host.Step() // its goodbye is in the diary
		}
	}
	step()
	e := spawnCrate(w, 3)
	require.NoError(t, errors.Join(ring.Call(w, e, 1), blink.Call(w, e, 2), say.Send(host.World, 3)))
	step()
	m.Server.End("time")
	step()
	assert.Equal(t, []string{"spawn #1 hp=3", "ring 1 hp=3", "blink 2 hp=3", "bye match_ended: time", "disconnected #1 hp=3"}, diaryOf(host.World).lines)
	assert.Equal(t, diaryOf(remote.World).lines, diaryOf(host.World).lines)
	assert.Equal(t, []int32{3}, ran(w, "say"))
	assert.True(t, host.Converged())

	late, err := tickwire.NewClient(yardGame(), m.Server.LocalConn(), tickwire.ClientConfig{})
	require.NoError(t, err)
	assert.EqualError(t, late.Step(), "match_ended: time")
}
