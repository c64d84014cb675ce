package campaign_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"hash"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
)

// quickSeeds takes about ten seconds, and is enough for every feature to come up.
const quickSeeds = 150

// shortSeeds is for -short, and so for the race detector. It is enough for each test to play.
const shortSeeds = 25

var (
	seeds   = flag.Uint64("seeds", quickSeeds, "the last seed to run")
	from    = flag.Uint64("from", 1, "the first seed to run")
	oneSeed = flag.Uint64("seed", 0, "run only this seed, and tell its story under -v")
)

func TestEveryGuaranteeHoldsUnderSeededFaults(t *testing.T) {
	runSeeds(t, 1, features(), func(t *testing.T, seed uint64, y *tally) {
		sent := play(t, seed, y.counts, false)
		if seed%10 == 0 {
			require.Equal(t, sent, play(t, seed, map[string]int{}, true), "same seed, same match: seed %d sent other bytes the second time, with its inputs recorded", seed)
		}
	})
}

func TestFairnessHoldsAgainstAGreedyPeer(t *testing.T) {
	runSeeds(t, 10, greedyFeatures(), playGreedy)
}

func TestPredictionAndAttachmentHoldUnderSeededFaults(t *testing.T) {
	runSeeds(t, rallyEvery, rallyFeatures(), playRally)
}

func TestAMatchResimulatesUnderSeededFaults(t *testing.T) {
	runSeeds(t, fairEvery, fairFeatures(), playFair)
}

func TestResidualsAreLosslessUnderSeededFaults(t *testing.T) {
	runSeeds(t, driftEvery, driftFeatures(), playDrift)
}

// maxFailedSeeds is where a test stops. One rare failure should not hide the seeds after it, and a
// common one should not fill the log.
const maxFailedSeeds = 10

// runSeeds plays one seed in every so many, and requires each feature to have come up.
func runSeeds(t *testing.T, every uint64, features []string, play func(*testing.T, uint64, *tally)) {
	y := newTally()
	defer y.logAges(t)
	if *oneSeed != 0 {
		play(t, *oneSeed, y)
		return
	}
	if testing.Short() {
		*seeds = min(*seeds, max(*from, shortSeeds))
	}
	require.True(t, 1 <= *from && *from <= *seeds, "-from is %d, and must be between 1 and -seeds, which is %d", *from, *seeds)
	failed := 0
	for seed := (*from + every - 1) / every * every; seed <= *seeds; seed += every {
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { play(t, seed, y) }) {
			failed++
		}
		if failed == maxFailedSeeds {
			t.Fatalf("stopped at seed %d, after %d failed seeds", seed, failed)
		}
	}
	for _, feature := range features {
		t.Logf("%9d × %s", y.counts[feature], feature)
		assert.True(t, y.counts[feature] > 0 || *seeds-*from+1 < quickSeeds, "no seed came to %s", feature)
	}
}

// features is what a campaign must have seen take effect. Each is counted where it is checked.
func features() []string {
	list := []string{
		"a spawn", "a short life", "a despawn: destroyed", "a despawn: out of view", "a despawn: disconnected",
		"a state that lags", "an entity larger than a datagram", "a change of owner", "a change of holder",
		"an owner by request", "a release of ownership", "a group by request", "a move by an owner", "a move by a holder",
		"a write of Paint", "a write of Mural", "a refused write", "an input", "a guessed input", "a replayed input",
		"a buffered call for a later observer", "a relay on its caller", "a veto", "a mark on the wire",
		"a drop: despawned", "a drop: not_owner", "a drop: not_observer", "a drop: old_epoch", "a drop: no_budget",
		"a reply", "a request that timed out", "a request cut off", "a later scene", "a resume",
		"a leave: left", "a leave: kicked", "a leave: timed_out", "a last write", "a converged client",
		"a converged spectator", "a spectator's request", "a drop: wrong_side", "a group left",
		"a view from a viewpoint", "a view from a dead viewpoint", "an assumed value", "an assumption undone",
		"an input for an entity of an earlier scene", "a holder released by a scene", "a viewpoint reset by a scene",
		"a viewpoint that outlives a scene", "a client's request ended by a scene", "the server's request ended by a scene",
		"an entity that waits for its part", "an entity pulled in by a call", "an entity that died unsent",
		"an entity that left the view unsent", "a view in progress", "an identity from Auth", "a refusal by Auth",
		"a reply after work off the tick", "a reply for a connection that has ended",
		"a hook at revision 1", "a hook at revision 2",
	}
	for i, c := range declared {
		if i != badge {
			list = append(list, "a change of "+c.name)
		}
	}
	for _, method := range strings.Fields("Shout Murmur Gossip Engrave Tell Hint Pass Toss Pin Letter Flyer Riddle") {
		list = append(list, method+" on a client")
	}
	for _, method := range strings.Fields("Command Plead Retag Twitch Pass Toss Pin Letter Flyer Riddle") {
		list = append(list, method+" on the server")
	}
	for _, target := range targetNames {
		list = append(list, "a relay to "+target)
	}
	return append(list, sleepFeatures()...)
}

const (
	chaosTicks = 100
	// One seed in largeEvery has a large world.
	largeEvery = 10
	// healingTicks outlasts every time-out, the grace to resume, and the backlog of a capped link.
	healingTicks = 600
)

// run is one seed's match and its model.
type run struct {
	trial
	clients    []*client
	hasAuth    bool
	tokensSeen sync.Map
	marks      uint32
	sent       hash.Hash

	entities []*entity
	byID     map[components.NetID]*entity
	// scene counts the changes of scene, and so does the length of a scene's name.
	scene          int
	sceneName      string
	limitsDistance bool
	// large is set if the world is too large to be sent in one tick.
	large bool
	// ending is set once the match has been told to end.
	ending bool
	// lastSent is the last tick whose output has left. An unreliable call may leave up to sendInterval − 1 ticks later.
	lastSent, sendInterval components.Tick
	// outbox is this tick's calls, and order numbers all that the server has made or passed on.
	outbox []*call
	order  map[*call]int
	upward
	// questions is the requests whose callbacks have yet to run.
	questions []*question
	// lastWorked has each peer's newest answer that came from work off the tick.
	lastWorked map[components.PeerID]uint32
}

// play runs one seed, and returns a sum of the bytes that were sent.
func play(t *testing.T, seed uint64, counts map[string]int, recorded bool) []byte {
	r := &run{
		trial: newTrial(t, seed, counts), sent: sha256.New(),
		byID: map[components.NetID]*entity{}, order: map[*call]int{}, upward: newUpward(), lastWorked: map[components.PeerID]uint32{},
	}
	r.large, r.hasAuth = seed%largeEvery == 3, r.chance(2)
	var log bytes.Buffer
	config := tickwire.ServerConfig{
		Seed: seed, Spectators: true, ResumeGrace: time.Second, Limits: tickwire.Limits{Timeout: time.Second, Loading: 10 * time.Second},
		SendRate: drawRates(t, seed, proto),
		Logger:   slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})),
	}
	if r.hasAuth {
		config.Auth = r.auth
	}
	r.match = matchtest.NewWith(t, r.game(), matchtest.Config{Server: config})
	if recorded {
		recorder, err := replay.Record(r.match.Server, io.Discard, replay.About{Inputs: true})
		r.must(err)
		defer func() { assert.NoError(t, recorder.Close()) }()
	}
	r.sendInterval = components.Tick(r.world.TickRate() / config.SendRate)
	r.populate()
	for range 3 {
		r.join()
	}
	for range chaosTicks {
		r.disturb()
		r.step()
	}
	r.heal()
	r.check(log.Len() == 0, "the engine logged:\n%s", &log)
	return r.sent.Sum(nil)
}

func (r *run) game() tickwire.Game { return tickwire.Game{Schema: proto, Server: r.setUpServer} }

func (r *run) disturb() {
	if r.chance(4) {
		r.actOnServer()
	}
	for _, c := range r.clients {
		if c.Ready() && r.chance(2) {
			c.act()
		}
	}
	r.actOnLinks()
}

func (r *run) step() {
	r.stepMatch()
	for _, c := range r.clients {
		c.checkReplica()
	}
	r.checkQuestions()
	if witness := r.clients[0]; len(witness.conn.due) > 0 && witness.conn.due[0].tick <= r.world.Tick() || witness.Disconnected() != nil {
		r.failf("no stall: the client on the perfect link is behind by %v (%v)", witness.conn.due, witness.Disconnected())
	}
}

// now returns the tick whose output will hold what the server does now, in a tick or between two.
func (r *run) now() components.Tick { return r.lastSent + 1 }

func (r *run) newMark() mark {
	r.marks++
	return mark(binary.BigEndian.AppendUint32([]byte(markPrefix), r.marks))
}
