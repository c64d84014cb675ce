package wsnet_test

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/wstest"
	"github.com/tickwire/tickwire/internal/transport/sframe"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

var (
	usual   = netsys.Conditions{Latency: latency}
	blocked = netsys.Conditions{Loss: 1}
	// elsewhere is an address that belongs to no client.
	elsewhere = netip.MustParseAddrPort("203.0.113.9:5000")
)

// inMatch runs a test with one player who has yet to step.
func inMatch(t *testing.T, test func(*testing.T, *wstest.Match, *wstest.Player, *wstest.Link)) {
	synctest.Test(t, func(t *testing.T) {
		m := wstest.New(t, wsnet.ServerConfig{}).NewMatch(8)
		m.Moving = true
		link := m.Impair(usual, 1)
		test(t, m, m.Join(wsnet.ClientConfig{}), link)
		m.Finish()
	})
}

func TestAMatchPlaysOverTCPWhileUDPIsBlockedFromTheStart(t *testing.T) {
	for _, ways := range [][2]netsys.Conditions{{blocked, blocked}, {blocked, usual}, {usual, blocked}} {
		inMatch(t, func(t *testing.T, m *wstest.Match, p *wstest.Player, link *wstest.Link) {
			link.Set(ways[0], ways[1])
			m.Play(5)
			assert.InDelta(t, 1, m.Share(p, 10*second), 0.01)
			assert.False(t, p.Conn.OnUDP())
		})
	}
}

func TestTheLaneStopsWhenUDPIsBlockedAndStartsAgainWhenItIsBack(t *testing.T) {
	for _, ways := range [][2]netsys.Conditions{{blocked, blocked}, {blocked, usual}, {usual, blocked}} {
		inMatch(t, func(t *testing.T, m *wstest.Match, p *wstest.Player, link *wstest.Link) {
			for range 2 {
				m.Play(2 * second)
				require.True(t, p.Conn.OnUDP())
				require.NotEmpty(t, link.Queues())

				link.Set(ways[0], ways[1])
				m.Play(second)
				assert.InDelta(t, 1, m.Share(p, 20*second), 0.01)
				assert.False(t, p.Conn.OnUDP())
				assert.Less(t, len(link.Queues()), 100, "the server sends next to nothing that way")
				link.Set(usual, usual)
			}
		})
	}
}

func TestTheLaneFollowsAClientToAnotherPort(t *testing.T) {
	inMatch(t, func(t *testing.T, m *wstest.Match, p *wstest.Player, link *wstest.Link) {
		m.Play(2 * second)
		inside, toNew := wstest.ClientAddr(1), 0
		m.Intercept(func(packet wstest.Packet) {
			switch {
			case packet.From == inside:
				packet.From = elsewhere
			case packet.To == elsewhere:
				packet.To, toNew = inside, toNew+1
			default:
				return // the old mapping is gone
			}
			link.Carry(packet)
		})
		m.Play(2 * second)
		assert.InDelta(t, 1, m.Share(p, 5*second), 0.01)
		assert.True(t, p.Conn.OnUDP())
		assert.Greater(t, toNew, 5*second)
	})
}

// record keeps the client's packets, and counts those that the server sends elsewhere.
func record(m *wstest.Match, link *wstest.Link) (packets *[][]byte, answers *int) {
	packets, answers = new([][]byte), new(int)
	m.Intercept(func(packet wstest.Packet) {
		if packet.To == wstest.ServerAddr {
			*packets = append(*packets, packet.Bytes)
		}
		if packet.To == elsewhere {
			*answers++
		}
		link.Carry(packet)
	})
	return packets, answers
}

func TestPacketsThatAreReplayedForgedOrCutShortAreCountedAndNeverAnswered(t *testing.T) {
	inMatch(t, func(t *testing.T, m *wstest.Match, p *wstest.Player, link *wstest.Link) {
		packets, answers := record(m, link)
		m.Play(2 * second)
		heard := (*packets)[:len(*packets)-5]
		send := func(b []byte) { m.Deliver(wstest.Packet{From: elsewhere, To: wstest.ServerAddr, Bytes: b}) }
		for _, packet := range heard {
			send(packet)
			send(packet[:3])
			otherKey := bytes.Clone(packet)
			otherKey[2]++
			send(otherKey)
			// A counter that has not been used yet gets as far as the key.
			header, size := sframe.ParseHeader(packet)
			header.Counter += 100_000
			send(append(header.Append(nil), packet[size:]...))
			send(header.Append(nil))
		}
		assert.InDelta(t, 1, m.Share(p, 3*second), 0.01)
		n := uint64(len(heard))
		assert.Equal(t, wsnet.Ignored{Replayed: n, Unreadable: n, UnknownKey: n, Forged: 2 * n}, m.Listener.Ignored())
		assert.Zero(t, *answers)
		assert.True(t, p.Conn.OnUDP())
	})
}

func TestACopyThatOutrunsItsPacketEarnsOnlyRareChallenges(t *testing.T) {
	inMatch(t, func(t *testing.T, m *wstest.Match, p *wstest.Player, link *wstest.Link) {
		m.Play(2 * second)
		answers, longest := 0, 0
		m.Intercept(func(packet wstest.Packet) {
			if packet.To == wstest.ServerAddr {
				m.Deliver(wstest.Packet{From: elsewhere, To: packet.To, Bytes: packet.Bytes})
			}
			if packet.To == elsewhere {
				answers, longest = answers+1, max(longest, len(packet.Bytes))
			}
			link.Carry(packet)
		})
		assert.InDelta(t, 1, m.Share(p, 5*second), 0.01)
		assert.Positive(t, answers)
		assert.LessOrEqual(t, answers, 5*10)
		assert.Less(t, longest, 32)
	})
}

func TestNoiseDoesNotDisturbAMatch(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	inMatch(t, func(t *testing.T, m *wstest.Match, p *wstest.Player, link *wstest.Link) {
		_, answers := record(m, link)
		m.Play(2 * second)
		random := rand.NewChaCha8([32]byte{seed})
		for size := range 1500 {
			noise := make([]byte, size)
			_, _ = random.Read(noise)
			m.Deliver(wstest.Packet{From: elsewhere, To: wstest.ServerAddr, Bytes: noise})
			m.Deliver(wstest.Packet{From: wstest.ServerAddr, To: wstest.ClientAddr(1), Bytes: noise})
		}
		assert.InDelta(t, 1, m.Share(p, second), 0.01)
		ignored := m.Listener.Ignored()
		assert.EqualValues(t, 1500, ignored.Unreadable+ignored.UnknownKey)
		assert.Zero(t, *answers)
	})
}

func TestNoDatagramCanBeReadOnTheWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := wstest.New(t, wsnet.ServerConfig{})
		client, server := n.Connect(wsnet.ClientConfig{})
		n.Until(func() bool { return client.OnUDP() && server.OnUDP() }, client, server)
		var seen []byte
		n.Intercept(func(p wstest.Packet) {
			seen = append(seen, p.Bytes...)
			n.Deliver(p)
		})
		secret := [][]byte{[]byte("the treasure is under the mill")}
		require.NoError(t, client.Send(nil, secret))
		require.NoError(t, server.Send(nil, secret))
		n.Step()
		assert.Equal(t, [2][][]byte{secret, secret}, [2][][]byte{datagramsOf(client), datagramsOf(server)})
		assert.Greater(t, len(seen), 2*len(secret[0]))
		assert.NotContains(t, string(seen), "treasure")
	})
}
