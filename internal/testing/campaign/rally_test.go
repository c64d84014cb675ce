package campaign_test

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
)

// One seed in rallyEvery plays a rally, and one in largeRallyEvery has a large world for it.
const (
	rallyEvery      = 5
	largeRallyEvery = 25
)

func rallyFeatures() []string {
	return []string{
		"a press that acted once", "a press in a guessed step", "a press at revision 1", "a press lost with its tenure",
		"a confirmed spawn", "a confirmed spawn of a salvo", "a confirmed spawn of a spawn", "a withdrawn spawn", "a refused spawn",
		"an own spawn that was not predicted", "a spawner that despawns", "a parent that despawns",
		"an attachment by the server", "a change of parent", "a detachment by the server", "a refused cycle",
		"an attachment in a step", "a detachment in a step", "a predicted boarding",
		"a child with its parent", "a child on its shown parent", "a grandchild on its shown parent",
		"a predicted addition", "a predicted removal", "a replayed step",
		"a reliable call on view time", "an unreliable call on view time", "a last call before a despawn",
		"an owner there and back", "a new owner", "a hidden entity", "a view distance", "a view in parts", "a new scene", "a resumed rider",
		"a converged rider at revision 1", "a converged rider at revision 2",
	}
}

// rally is one seed's match of the rally game, and its model.
type rally struct {
	trial
	riders []*rider
	large  bool
	// presses is what each owner has pressed and the server has acted on.
	presses map[tenure]*pressCounts
	// shots counts the presses of Fire by all riders.
	shots uint16
	// sharedShots has the numbers that label two presses on the server. A client repeats only its oldest
	// unacknowledged presses, so after a long outage a press can act with the input of a later one.
	sharedShots map[uint16]bool
	// poses is each attachable entity's parent and local pose at the end of its first tick.
	poses map[ecs.Entity]pose
	// everOn is all the parents that an entity has had, on the server or in a prediction.
	everOn map[components.NetID][]components.NetID
	// calls counts the calls so far, and bangs is this tick's reliable ones.
	calls uint32
	bangs []bangCall
	// lastBang is the call that was made on an entity just before its despawn.
	lastBang map[components.NetID]uint32
}

func playRally(t *testing.T, seed uint64, y *tally) {
	r := &rally{
		trial: newTrial(t, seed, y.counts), large: seed%largeRallyEvery == 0,
		presses: map[tenure]*pressCounts{}, poses: map[ecs.Entity]pose{}, lastBang: map[components.NetID]uint32{},
		everOn: map[components.NetID][]components.NetID{}, sharedShots: map[uint16]bool{},
	}
	var log bytes.Buffer
	r.match = matchtest.NewWith(t, r.game(), matchtest.Config{Server: tickwire.ServerConfig{
		Seed: seed, ResumeGrace: time.Second, Limits: tickwire.Limits{Timeout: time.Second, Loading: 10 * time.Second},
		SendRate: drawRates(t, seed, rallySchema),
		Logger:   slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})),
	}})
	r.populate()
	for range 3 {
		r.join()
	}
	for range chaosTicks {
		if r.chance(2) {
			r.actOnServer()
		}
		r.actOnLinks()
		r.step()
	}
	r.heal()
	r.check(log.Len() == 0, "the engine logged:\n%s", &log)
}

func (r *rally) game() tickwire.Game {
	return tickwire.Game{Schema: rallySchema, Server: r.setUpServer}
}

func (r *rally) step() {
	r.stepMatch()
	r.noteBangsDue()
	for _, c := range r.riders {
		if c.World != nil {
			c.checkReplica()
		}
	}
}

// The first rider keeps a perfect link. The others suffer.
func (r *rally) actOnLinks() {
	if len(r.riders) < 4 && r.chance(50) {
		r.join()
	}
	switch c, n := pick(r, r.riders[1:]), r.below(200); {
	case c.Disconnected() != nil:
		if n < 40 && c.ID() != 0 && c.resumes < 3 {
			c.resume()
		}
	case n < 20:
		r.spoilLink(c.Client)
	case n < 23 && c.ID() != 0 && c.served:
		if r.chance(2) {
			c.Link.Cut()
		}
		c.resume()
	case n == 23:
		r.tell("peer %d closes", c.ID())
		c.Close()
	}
}

func (r *rally) connected() []*rider {
	return slices.DeleteFunc(slices.Clone(r.riders), func(c *rider) bool { return c.Disconnected() != nil })
}

// heal stops the actions, mends the links, and requires every rider to come to equal the server.
func (r *rally) heal() {
	const calmTicks = 8
	r.healing = true
	r.tell("the links heal")
	for _, c := range r.riders {
		mendLink(c.Client)
	}
	for ticks, calm := 0, 0; calm < calmTicks; ticks++ {
		r.step()
		calm++
		if why := r.unsettled(); why != "" {
			r.check(ticks < healingTicks, "convergence: %s", why)
			calm = 0
		}
	}
	r.tallyPresses()
	for _, c := range r.connected() {
		r.count(fmt.Sprint("a converged rider at revision ", c.revision))
	}
	r.check(r.riders[0].Disconnected() == nil, "the rider on the perfect link is gone: %v", r.riders[0].Disconnected())
	r.check(r.match.Finish(), "convergence: the engine's digests differ, though every rider equals the server")
}

func (r *rally) unsettled() string {
	connected := r.connected()
	if len(connected) != r.match.Server.Stats().Peers {
		return "the server and the clients disagree on who is there"
	}
	for _, c := range connected {
		if !c.Ready() || !c.isServed() {
			return fmt.Sprintf("peer %d is not ready", c.ID())
		}
		if why := cmp.Or(c.difference(), c.pressOwed(), c.bangOwed()); why != "" {
			return fmt.Sprintf("peer %d %s", c.ID(), why)
		}
	}
	return ""
}
