package campaign_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// One seed in driftEvery plays a drift. Whatever a client holds of a rock must be exactly the
// server's rounded state of one tick, which is no earlier than that of what it held before.
const driftEvery = 10

func driftFeatures() []string {
	return []string{
		"a bounce", "a teleport", "a stop", "a despawn and a respawn", "a time out of view", "a resumed watcher", "a rock that lags",
		"a residual from 0 baselines on a bad link", "a residual from 1 baselines on a bad link", "a residual from 2 baselines on a bad link",
		"a residual of a number on a bad link", "a converged watcher at revision 1", "a converged watcher at revision 2",
	}
}

// drift is one seed's match of the drift game, and its model.
type drift struct {
	trial
	rocks []*rock
	// byID keeps the rocks that have despawned too.
	byID     map[components.NetID]*rock
	watchers []*watcher
}

// watcher is a client in a drift.
type watcher struct {
	*matchtest.Client
	d                 *drift
	revision, resumes int
	// perfect is set for the one whose link has no faults.
	perfect bool
	// served is set once the server has written to the present connection.
	served    bool
	residuals int
	// reached is, for each rock, the oldest of its states that the client can still have.
	reached map[*rock]int
}

func playDrift(t *testing.T, seed uint64, y *tally) {
	d := &drift{trial: newTrial(t, seed, y.counts), byID: map[components.NetID]*rock{}}
	var log bytes.Buffer
	sendRate := drawRates(t, seed, driftSchema)
	d.match = matchtest.NewWith(t, d.game(), matchtest.Config{Server: tickwire.ServerConfig{
		Seed: seed, ResumeGrace: time.Second, Limits: tickwire.Limits{Timeout: time.Second, Loading: 10 * time.Second},
		SendRate: sendRate,
		Logger:   slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})),
	}})
	for range rocks {
		d.rocks = append(d.rocks, d.spawn())
	}
	for _, revision := range []int{2, 1, 2, 2} {
		d.join(revision)
	}
	for range chaosTicks {
		d.actOnLinks()
		d.step()
	}
	d.heal()
	longestInterval := d.world.TickRate() / lowestRate(sendRate, driftSchema)
	d.check(d.watchers[0].residuals > rocks*chaosTicks/4/longestInterval, "only %d poses came as residuals on the perfect link", d.watchers[0].residuals)
	d.check(log.Len() == 0, "the engine logged:\n%s", &log)
}

func (d *drift) game() tickwire.Game {
	return tickwire.Game{Schema: driftSchema, Server: d.setUpServer}
}

func (d *drift) join(revision int) {
	c := &watcher{d: d, revision: revision, perfect: len(d.watchers) == 0, reached: map[*rock]int{}}
	c.Client = d.match.Connect(d.game(), tickwire.ClientConfig{Revision: revision, Setup: c.setUp, Timeout: 1500 * time.Millisecond})
	d.watchers = append(d.watchers, c)
	c.watchLink()
}

// setUp checks in callbacks too, which see the states that come and go within one step.
func (c *watcher) setUp(client *tickwire.Client) error {
	w := client.World
	for _, kind := range rockKinds {
		kind.OnSpawn(w, func(e ecs.Entity) { c.checkRock(e) })
		kind.OnDespawn(w, func(e ecs.Entity, _ replica.DespawnReason) { c.checkRock(e) })
	}
	dents.OnChange(w, func(e ecs.Entity, _, _ Dents) { c.checkRock(e) })
	client.OnResume(func() error { c.d.count("a resumed watcher"); return nil })
	client.OnDisconnect(func(why *netsys.Disconnect) {
		// A baseline that the client lacks would end the connection as malformed.
		expected := why.Reason == netsys.MatchEnded || !c.perfect && slices.Contains([]netsys.Reason{netsys.TimedOut, netsys.TooSlow, netsys.LinkFailed}, why.Reason)
		c.d.check(expected || c.resumes > 0 && (why.Reason == netsys.Replaced || why.Reason == netsys.Unauthorized), "peer %d was sent away: %v", c.ID(), why)
	})
	return nil
}

func (c *watcher) watchLink() {
	link := c.Link
	if !c.perfect {
		link.Set(c.d.anyConditions())
	}
	link.Down.Tap(func(_ []byte, datagrams [][]byte) {
		c.served = c.served || link == c.Link
		for _, datagram := range datagrams {
			c.countResiduals(datagram)
		}
	})
}

// countResiduals reads the wire, since nothing else tells a residual from a plain record.
func (c *watcher) countResiduals(datagram []byte) {
	var f wire.Frame
	if c.revision == 1 {
		c.d.must(f.ParseDatagram(datagram))
	} else {
		c.d.must(new(wire.Packing).ParseDatagram(&f, datagram))
	}
	c.d.check(c.revision > 1 || len(f.Sections[wire.Motion]) == 0, "peer %d was sent Motion at revision 1", c.ID())
	var byBaselines [3]int
	items := motion.Read(f.Sections[wire.Motion])
	for item := new(motion.Item); items.Next(item); {
		byBaselines[min(item.Newer, 1)+min(item.Older, 1)]++
		if len(item.Numbers) > 0 && item.Numbers[0].Baselines == 2 && !c.perfect {
			c.d.count("a residual of a number on a bad link")
		}
	}
	c.d.must(items.Err())
	c.residuals += byBaselines[2]
	for baselines, n := range byBaselines {
		if n > 0 && !c.perfect {
			c.d.counts[fmt.Sprintf("a residual from %d baselines on a bad link", baselines)] += n
		}
	}
}

func (d *drift) actOnLinks() {
	switch c, n := pick(d, d.watchers[1:]), d.below(100); {
	case n < 10 && c.Disconnected() == nil:
		d.spoilLink(c.Client)
	case c.ID() == 0 || c.resumes == 3:
	case c.Disconnected() != nil && n < 20, n == 20 && c.served:
		d.tell("peer %d resumes", c.ID())
		c.resumes++
		c.Resume()
		c.served = false
		c.watchLink()
	}
}

// step returns something in which a connected client is behind the server, or "".
func (d *drift) step() (behind string) {
	d.stepMatch()
	for _, c := range d.watchers {
		current := 0
		for _, e := range c.replicas() {
			if c.checkRock(e) {
				current++
			}
		}
		if c.Disconnected() == nil && (current != rocks || len(c.replicas()) != rocks || !c.served) {
			behind = fmt.Sprintf("peer %d has %d rocks, and %d as the server has them", c.ID(), len(c.replicas()), current)
		}
	}
	return behind
}

func (c *watcher) replicas() (all []ecs.Entity) {
	if c.World == nil {
		return nil
	}
	for _, kind := range rockKinds {
		all = slices.AppendSeq(all, kind.All(c.World))
	}
	return all
}

// checkRock reports whether the client has the rock as it is now.
func (c *watcher) checkRock(e ecs.Entity) (current bool) {
	d, w := c.d, c.World
	id := replica.IDOf(w, e)
	k, has := d.byID[id], rockState{*transformOf(w, e), valueOf[Course](w, e), valueOf[Dents](w, e)}
	if k.kind.interpolated {
		has.Transform, _ = replica.LatestTransform(w, e)
	}
	from := c.reached[k]
	at := slices.Index(k.states[from:], has)
	if at < 0 {
		d.failf("lossless, whole entity: peer %d at revision %d has rock %d as\n%v\nand from tick %d on the server had\n%v",
			c.ID(), c.revision, id, has, int(k.bornAt)+from, k.states[from:])
	}
	c.reached[k] = from + at
	current = has == k.states[len(k.states)-1] && d.world.Alive(k.handle)
	if !current {
		d.count("a rock that lags")
	}
	return current
}

// heal stops the rocks, mends the links, and requires every client to come to equal the server.
func (d *drift) heal() {
	const calmTicks = 8
	d.healing = true
	d.tell("the links heal")
	for _, c := range d.watchers {
		mendLink(c.Client)
	}
	for ticks, calm := 0, 0; calm < calmTicks; ticks++ {
		calm++
		if behind := d.step(); behind != "" {
			d.check(ticks < healingTicks, "convergence: %s", behind)
			calm = 0
		}
	}
	for _, c := range d.watchers {
		if c.Disconnected() == nil {
			d.count(fmt.Sprint("a converged watcher at revision ", c.revision))
		}
	}
	d.check(d.match.Finish(), "convergence: the engine's digests differ, though every client equals the server")
}
