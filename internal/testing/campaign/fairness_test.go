package campaign_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// Fairness gets a match of its own, in which a greedy peer is the only fault. Whatever its
// witnesses suffer is then the greedy peer's doing.

// The guarantee's bounds. An age is counted beyond the link's latency.
const (
	maxStateAge = time.Second / 2
	// Reliable calls queue behind the greedy peer's bursts, one for each of its methods. They may be
	// late by the time that the link takes for burstBytes. After twice that time the bursts have
	// drained, and maxCallAge holds.
	burstBytes = 1 << 20
	maxCallAge = 2 * time.Second
)

// greedyTicks is long enough to pass the bound on a burst on every link. It shows the bursts
// draining on all but the link of 40 KiB/s, where that takes over a minute.
const greedyTicks = 900

// witnessRates is the choices of caps for the witnesses' links, in bytes a second. The slowest link
// sets the greedy peer's share.
var witnessRates = [][]int{{40 << 10, 128 << 10, 512 << 10}, {96 << 10, 512 << 10}}

// witness is an honest client on a capped link.
type witness struct {
	*matchtest.Client
	link netsys.Conditions
	// chimed is the tick of the last Chime that it ran.
	chimed components.Tick
}

// contest is one seed's match with a greedy peer.
type contest struct {
	t         *testing.T
	seed      uint64
	rand      *rand.Rand
	tally     *tally
	match     *matchtest.Match
	greedy    *greedyPeer
	witnesses []*witness
	ticks     int
	// story says what the greedy peer does.
	story string
}

func greedyFeatures() (list []string) {
	for _, t := range tactics {
		list = append(list, "greedy "+t.name)
	}
	return list
}

func playGreedy(t *testing.T, seed uint64, tally *tally) {
	c := &contest{t: t, seed: seed, rand: rand.New(rand.NewPCG(seed, 1)), tally: tally}
	limits := tickwire.Limits{CallsPerSecond: 2000, BytesPerSecond: 1 << 20, Timeout: 2 * time.Second}
	c.match = matchtest.NewWith(t, tickwire.Game{Schema: commons, Server: setUpCommons, Client: ignoreGreed}, matchtest.Config{
		Server: tickwire.ServerConfig{
			Seed: seed, SendRate: drawRates(t, seed, commons), ResumeGrace: time.Minute, Limits: limits, Logger: slog.New(slog.DiscardHandler),
		},
	})
	for _, rate := range witnessRates[c.rand.IntN(len(witnessRates))] {
		c.addWitness(rate)
	}
	c.addGreedyPeer(limits)
	for ; c.ticks < greedyTicks; c.ticks++ {
		require.NoError(t, c.greedy.spend(), c.story)
		c.match.Step(1)
		c.checkNobodyLeft()
		for _, w := range c.witnesses {
			c.checkWitness(w)
		}
	}
	for _, w := range c.witnesses {
		w.Link.Set(netsys.Conditions{})
	}
	require.True(t, c.match.Finish(), "convergence: %s", c.story)
}

func ignoreGreed(c *tickwire.Client) error {
	for _, handle := range []func(*ecs.World, func(rpc.Call, []byte) error){chat.Handle, voice.Handle, graffito.Handle, blast.Handle, spark.Handle} {
		handle(c.World, func(rpc.Call, []byte) error { return nil })
	}
	return nil
}

func (c *contest) addWitness(rate int) {
	w := &witness{link: netsys.Conditions{Latency: time.Duration(10+c.rand.IntN(90)) * time.Millisecond, Bandwidth: rate}}
	w.Client = c.match.Join(func(engine *tickwire.Client) error {
		chime.Handle(engine.World, func(_ rpc.Call, tick components.Tick) error { w.chimed = tick; return nil })
		return nil
	})
	w.Link.Set(w.link)
	c.witnesses = append(c.witnesses, w)
}

// addGreedyPeer gives it one tactic, or in half the seeds any number of them.
func (c *contest) addGreedyPeer(limits tickwire.Limits) {
	g := &greedyPeer{rand: c.rand, limits: limits}
	g.Client = c.match.Join(func(engine *tickwire.Client) error {
		chime.Handle(engine.World, func(rpc.Call, components.Tick) error { return nil })
		return nil
	})
	c.story = fmt.Sprintf("seed %d, a greedy peer with", c.seed)
	count := 1 + c.rand.IntN(2)*c.rand.IntN(len(tactics))
	for _, i := range c.rand.Perm(len(tactics))[:count] {
		t := tactics[i]
		size := t.sizes[c.rand.IntN(len(t.sizes))]
		g.tactics, g.payloads = append(g.tactics, t), append(g.payloads, make([]byte, size))
		c.story += fmt.Sprintf(" %s (%d bytes),", t.name, size)
		c.tally.counts["greedy "+t.name]++
	}
	burst := c.rand.IntN(5)
	c.story += fmt.Sprintf(" and a burst of %d s", burst)
	g.save(float64(burst))
	c.greedy = g
}

// checkNobodyLeft also shows that the greedy peer stays inside its limits.
func (c *contest) checkNobodyLeft() {
	peers := len(c.match.Server.Peers())
	for _, w := range c.witnesses {
		require.Nil(c.t, w.Disconnected(), "fairness: %s: the witness at %d bytes a second was disconnected", c.story, w.link.Bandwidth)
	}
	require.Equal(c.t, len(c.witnesses)+1, peers, "fairness: %s: a peer was sent away", c.story)
}

func (c *contest) checkWitness(w *witness) {
	oldest := c.match.Server.World.Tick()
	for e := range avatar.All(w.World) {
		if replica.OwnerOf(w.World, e) != components.OwnedBy(c.greedy.ID()) {
			p, _ := pulse.Latest(w.World, e)
			oldest = min(oldest, p.Tick)
		}
	}
	c.checkAge(w, "state", oldest, maxStateAge)
	burst := burstBytes * time.Second / time.Duration(w.link.Bandwidth)
	if c.duration(c.ticks) < 2*burst {
		c.checkAge(w, "reliable calls in the burst", w.chimed, burst)
	} else {
		c.checkAge(w, "reliable calls after the burst", w.chimed, maxCallAge)
	}
}

func (c *contest) duration(ticks int) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(c.match.Server.World.TickRate())
}

func (c *contest) checkAge(w *witness, of string, tick components.Tick, bound time.Duration) {
	age := c.duration(int(c.match.Server.World.Tick()-tick)) - w.link.Latency
	of = fmt.Sprintf("%s at %d KiB/s", of, w.link.Bandwidth>>10)
	c.tally.noteAge(of, age, c.story)
	require.LessOrEqual(c.t, age, bound, "fairness: %s: the age of %s", c.story, of)
}
