package campaign_test

import (
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/wstest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// One seed in laneEvery plays over WebSocket, while UDP fails in every way. Nobody may be sent
// away, every replica must converge, and the lane and its full rate must come back once the network has healed.
const laneEvery = 25

func TestTheUDPLaneComesAndGoesUnderSeededFaults(t *testing.T) {
	features := []string{"a blocked direction", "a changed port", "a replayed packet", "a stalled WebSocket", "a stopped lane"}
	runSeeds(t, laneEvery, features, func(t *testing.T, seed uint64, y *tally) {
		synctest.Test(t, func(t *testing.T) { playLane(newTrial(t, seed, y.counts)) })
	})
}

// nat gives the clients' packets other ports, and keeps one of them for a replay.
type nat struct {
	sync.Mutex
	shift uint16
	kept  wstest.Packet
}

const natPorts = 100

func (n *nat) translate(p wstest.Packet) (_ wstest.Packet, mapped bool) {
	n.Lock()
	defer n.Unlock()
	if p.To == wstest.ServerAddr {
		p.From = netip.AddrPortFrom(p.From.Addr(), p.From.Port()+n.shift)
		n.kept = p
		return p, true
	}
	p.To = netip.AddrPortFrom(p.To.Addr(), p.To.Port()-n.shift)
	return p, p.To.Port() >= wstest.ClientAddr(0).Port()
}

func playLane(r trial) {
	m, router := wstest.New(r.t, wsnet.ServerConfig{}).NewMatch(1+r.below(100)), &nat{}
	m.Moving = true
	link := m.Impair(r.anyConditions(), r.seed)
	m.Intercept(func(p wstest.Packet) {
		if p, mapped := router.translate(p); mapped {
			link.Carry(p)
		}
	})
	var streams []*wstest.Stream
	for range 2 {
		streams = append(streams, m.DialTCP())
		m.Join(wsnet.ClientConfig{Conn: streams[len(streams)-1]})
	}
	for range 12 {
		wasUp := m.Players[0].Conn.OnUDP()
		disturbLane(&r, m, link, router, pick(&r, streams))
		if wasUp && !m.Players[0].Conn.OnUDP() {
			r.count("a stopped lane")
		}
	}
	link.Set(netsys.Conditions{}, netsys.Conditions{})
	m.Play(90)
	for _, p := range m.Players {
		require.NoError(r.t, p.Err, "seed %d", r.seed)
		require.True(r.t, p.Conn.OnUDP(), "seed %d: the lane did not come back", r.seed)
	}
	// A rate that has been cut to its floor grows slowly until the controller forgets the cut, after 20 s.
	for _, p := range m.Players {
		for seconds := 0; m.Share(p, 30) < 0.99; seconds++ {
			require.Less(r.t, seconds, 25, "seed %d: the full rate did not come back", r.seed)
		}
	}
	m.Finish()
}

func disturbLane(r *trial, m *wstest.Match, link *wstest.Link, router *nat, stream *wstest.Stream) {
	ways := [2]netsys.Conditions{r.anyConditions(), r.anyConditions()}
	router.Lock()
	replay := router.kept
	switch r.below(5) {
	case 0, 1:
		ways[r.below(2)].Loss = 1
		r.count("a blocked direction")
	case 2:
		router.shift += natPorts
		r.count("a changed port")
	case 3:
		defer stream.Stall()()
		r.count("a stalled WebSocket")
	}
	router.Unlock()
	if r.chance(2) {
		replay.From = wstest.ClientAddr(natPorts - 1)
		m.Deliver(replay)
		r.count("a replayed packet")
	}
	link.Set(ways[0], ways[1])
	m.Play(5 + r.below(60))
}
