package campaign_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
)

// One seed in fairEvery also plays a fair, for fairTicks.
const fairEvery, fairTicks = 3, 200

func fairFeatures() []string {
	return []string{
		"a join at the fair", "a ready visitor", "a call at the fair", "work at the fair", "work after the fair", "a look at a link",
		"a new field", "a resume at the fair", "a spectator at the fair", "a forger at the fair", "a local client", "a seat taken again",
		"a leave from the fair: left", "a leave from the fair: kicked", "a leave from the fair: timed_out",
		"a leave from the fair: match_ended", "a leave from the fair: shutdown", "a fair cut short", "a changed rule",
	}
}

// fairRun is the match that is recorded.
type fairRun struct {
	trial
	game  *fair
	local *tickwire.Client
}

func fairAuth(ctx context.Context, join tickwire.JoinRequest) (string, error) {
	holder, good := strings.CutPrefix(join.Token, goodToken)
	if !good {
		return "", errForged
	}
	return "holder \xff" + holder, tickwire.SetPeerData(ctx, "data of "+holder)
}

func playFair(t *testing.T, seed uint64, y *tally) {
	r := &fairRun{trial: newTrial(t, seed, y.counts)}
	r.game = &fair{count: r.count}
	quiet := slog.New(slog.DiscardHandler)
	r.match = matchtest.NewWith(t, r.game.game(), matchtest.Config{Server: tickwire.ServerConfig{
		Seed: seed, Spectators: true, ResumeGrace: time.Second, Auth: fairAuth, OneSeatPerIdentity: true, WaitFor: r.below(3), Logger: quiet,
		SendRate: pick(r, []int{30, 15, 10}), Limits: tickwire.Limits{Timeout: time.Second, Loading: 2 * time.Second, Peers: 5},
	}})
	r.world = r.match.Server.World
	var file bytes.Buffer
	recorder, err := replay.Record(r.match.Server, &file, replay.About{Inputs: true})
	r.must(err)
	r.play()
	r.must(recorder.Close())

	again := &fair{count: func(string) {}}
	resim, err := replay.Resimulate(bytes.NewReader(file.Bytes()), again.game(), quiet)
	r.must(err)
	r.must(resim.RunTo(0))
	require.Equal(t, r.game.heard, again.heard, "seed %d", seed)
	want, _ := r.match.Server.Outcome()
	got, _ := resim.Server.Outcome()
	require.Equal(t, want, got, "seed %d", seed)
	r.check(again.worked.Load() == 0, "the resimulation ran work off the tick")
	r.check(len(resim.Warnings()) == 0, "the resimulation warned: %v", resim.Warnings())

	cheat := &fair{count: func(feature string) { r.counts[feature] += strings.Count(feature, "a changed rule") }, cheatAt: components.Tick(1 + r.below(fairTicks))}
	resim, err = replay.Resimulate(bytes.NewReader(file.Bytes()), cheat.game(), quiet)
	r.must(err)
	for !resim.Done() {
		_ = resim.Step() // the divergence is kept
	}
	if d := resim.Divergence(); strings.Contains(strings.Join(cheat.heard, ""), "a changed rule") {
		r.check(d != nil && d.Tick == cheat.cheatAt && d.Kind == "Till" && d.Component == "Tab", "a rule changed in tick %d, but: %v", cheat.cheatAt, d)
	} else {
		r.check(d == nil, "no rule changed, but: %v", d)
	}
}

func (r *fairRun) play() {
	server := r.match.Server
	for range 3 {
		r.join()
	}
	for range fairTicks {
		r.disturb()
		r.stepMatch()
		if r.local != nil && r.local.Step() != nil {
			r.local = nil
		}
	}
	switch r.below(3) {
	case 0:
		r.count("a fair cut short")
	case 1:
		r.must(server.Close())
	default:
		server.End("the fair is over")
		r.match.Until(func() bool { _, over := server.Outcome(); return over })
	}
}

func (r *fairRun) join() {
	n := len(r.match.Clients)
	config := tickwire.ClientConfig{Name: fmt.Sprint(n), Token: fmt.Sprint(goodToken, n), Revision: 1 + r.below(2), Setup: visitFair, Timeout: 1500 * time.Millisecond}
	switch kind := r.below(6); {
	case n < 3:
	case kind == 0:
		r.count("a spectator at the fair")
		config.Spectator = true
	case kind == 1:
		r.count("a forger at the fair")
		config.Token = forgedToken
	case kind == 2:
		r.count("a seat taken again")
		config.Token = fmt.Sprint(goodToken, r.below(n))
	case kind == 3 && r.local == nil:
		r.count("a local client")
		var err error
		config.Token, config.Logger = goodToken+"the host", slog.New(slog.DiscardHandler)
		r.local, err = tickwire.NewClient(r.game.game(), r.match.Server.LocalConn(), config)
		r.must(err)
		return
	}
	r.match.Connect(r.game.game(), config).Link.Set(r.anyConditions())
}

func (r *fairRun) disturb() {
	switch c, n := pick(r, r.match.Clients), r.below(200); {
	case n < 6:
		r.join()
	case n < 12:
		r.match.DelayWork(r.below(10))
	case n < 40:
		r.match.Server.Peers() // whoever else asks for the round trips must change nothing
	case c.ID() == 0:
	case n < 44 || c.Disconnected() != nil && n < 60:
		link := r.match.Network.Dial(r.anyConditions())
		if c.Client.Resume(link.Conn()) == nil {
			r.count("a resume at the fair")
			c.Link = link
		}
	case n < 70:
		r.spoilLink(c)
	case n == 70:
		r.match.Server.Kick(c.ID(), "bad luck")
	case n == 71:
		c.Close()
	}
}
