package session_test

import (
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	virtual "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/simnet"
)

const goodbyeTick = time.Second / 30

// slowLink takes over a minute to carry a full backlog.
var slowLink = netsys.Conditions{Latency: 20 * time.Millisecond, Bandwidth: 100_000}

type ends struct {
	client, server netsys.Conn
	step           func()
}

func slowSimnet(*testing.T) ends {
	n := simnet.New(1)
	client := n.Dial(slowLink).Conn()
	server, _ := n.Accept()
	return ends{client, server, func() { n.Advance(goodbyeTick) }}
}

func slowQUIC(t *testing.T) ends {
	router := &virtual.PerfectRouter{}
	socket := func(port int) net.PacketConn {
		return virtual.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, router)
	}
	l, err := quicnet.Listen("", quicnet.ServerConfig{Socket: socket(1)})
	require.NoError(t, err)
	client, err := quicnet.Dial(t.Context(), l.Addr().String(), quicnet.ClientConfig{Fingerprint: l.Fingerprint(), Socket: socket(2), Conditions: slowLink})
	require.NoError(t, err)
	t.Cleanup(func() { client.Close(); assert.NoError(t, l.Close()); <-client.Done() })
	e := ends{client: client, step: func() { time.Sleep(goodbyeTick); synctest.Wait() }}
	require.NoError(t, client.Send([]byte{0}, nil))
	for e.server == nil {
		e.step()
		e.server, _ = l.Accept()
	}
	e.server.ReadStream(nil)
	return e
}

func unreadPipe(*testing.T) ends {
	client, server := pipe.New()
	return ends{client, server, func() {}}
}

// onEveryTransport gives a test both sessions, and a function that runs one of them until it ends.
func onEveryTransport(t *testing.T, test func(t *testing.T, client, server *session.Session, hear func(*session.Session) netsys.Disconnect)) {
	for name, connect := range map[string]func(*testing.T) ends{"pipe": unreadPipe, "simnet": slowSimnet, "quicnet": slowQUIC} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, config := connect(t), session.NewConfig(30, 4<<20, 10*time.Second)
				client, server := session.New(e.client, config), session.New(e.server, config)
				server.Config.FromClient = true
				test(t, client, server, func(s *session.Session) netsys.Disconnect {
					for i := 0; s.Ended() == nil; i++ {
						require.Less(t, i, 5*30, "no end after five seconds")
						e.step()
						frames(s)
					}
					return *s.Ended()
				})
			})
		})
	}
}

func commit(s *session.Session, size int) {
	s.Begin(s.Committed()+1, new(session.Buffers))
	s.Commit(&wire.Sections{wire.Calls: make([]byte, size)})
	s.Flush()
}

func TestAPeerDroppedAsTooSlowIsToldSo(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, client, server *session.Session, hear func(*session.Session) netsys.Disconnect) {
		for range 7 {
			commit(server, 1<<20)
		}
		for server.Ended() == nil { // small commits leave no room for a goodbye
			commit(server, 20)
		}
		require.Equal(t, netsys.TooSlow, server.Ended().Reason)
		assert.Equal(t, *server.Ended(), hear(client))
	})
}

func TestAnyGoodbyeOvertakesABacklog(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, client, server *session.Session, hear func(*session.Session) netsys.Disconnect) {
		commit(server, 2<<20)
		server.Closef(netsys.Kicked, "rule 1: %s", strings.Repeat("é", 2000))
		why := hear(client)
		assert.Equal(t, netsys.Kicked, why.Reason)
		assert.Regexp(t, `^rule 1: é{400,}$`, why.Detail)
	})
}

func TestAClientsGoodbyeOvertakesItsBacklogButInventsNoReason(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, client, server *session.Session, hear func(*session.Session) netsys.Disconnect) {
		commit(client, 2<<20)
		client.Closef("bored", "bye")
		assert.Equal(t, netsys.Disconnect{Reason: netsys.Left, Detail: "bored: bye"}, hear(server))
	})
}

func TestAGoodbyeThatIsInTimeOvertakesNothing(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, client, server *session.Session, hear func(*session.Session) netsys.Disconnect) {
		commit(server, 50_000)
		server.Close(wire.Goodbye{Reason: netsys.MatchEnded, Digest: "abc"})
		assert.Equal(t, netsys.MatchEnded, hear(client).Reason)
		assert.Equal(t, components.Tick(1), client.Applied())
		assert.Equal(t, "abc", client.Digest())
	})
}
