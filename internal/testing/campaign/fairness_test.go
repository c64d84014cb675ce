package campaign_test

import (
	"fmt"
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

const (
	// maxAge is the guarantee's bound: how much older than its link's latency a witness's state,
	// or the server's newest reliable call, may be.
	maxAge = 1000 * time.Second
	// greedyTicks outlasts the greedy peer's bursts, and the witnesses' time to apply a commit.
	greedyTicks = 240
)

// witnessRates is the caps of the witnesses' links, in bytes a second.
var witnessRates = []int{64 << 10, 128 << 10, 512 << 10}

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
		Server: tickwire.ServerConfig{Seed: seed, ResumeGrace: time.Minute, Limits: limits},
	})
	for _, rate := range witnessRates {
		c.addWitness(rate)
	}
	c.addGreedyPeer(limits)
	for range greedyTicks {
		require.NoError(t, c.greedy.spend(), c.story)
		c.match.Step(1)
		c.checkGreedyPeer()
		for _, w := range c.witnesses {
			c.checkWitness(w)
		}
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

// checkGreedyPeer shows that it stays inside its limits: only a resume may be refused.
func (c *contest) checkGreedyPeer() {
	peers := len(c.match.Server.Peers())
	for _, w := range c.witnesses {
		require.Nil(c.t, w.Disconnected(), "fairness: %s: the witness at %d bytes a second was disconnected", c.story, w.link.Bandwidth)
	}
	require.Equal(c.t, len(c.witnesses)+1, peers, "fairness: %s: a peer was sent away", c.story)
}

func (c *contest) checkWitness(w *witness) {
	server := c.match.Server.World
	oldest := server.Tick()
	for e := range avatar.All(w.World) {
		if replica.OwnerOf(w.World, e) != components.OwnedBy(c.greedy.ID()) {
			p, _ := pulse.Latest(w.World, e)
			oldest = min(oldest, p.Tick)
		}
	}
	for what, tick := range map[string]components.Tick{"state": oldest, "reliable calls": w.chimed} {
		age := time.Duration(server.Tick()-tick)*time.Second/time.Duration(server.TickRate()) - w.link.Latency
		c.tally.noteAge(fmt.Sprintf("%s at %d KiB/s", what, w.link.Bandwidth>>10), age, c.story)
		require.LessOrEqual(c.t, age, maxAge, "fairness: %s: the age of %s at %d bytes a second", c.story, what, w.link.Bandwidth)
	}
}
