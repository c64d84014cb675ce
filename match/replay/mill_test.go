package replay_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The mill is the game of testdata/inputs1.twr, so neither its declarations nor its rules may change.

type sack struct{ Grain int }

var (
	millProto = schema.New("mill")
	_         = replica.Declare[sack](millProto, "Sack")
	millers   = replica.DeclareKind(millProto, "Miller")
	pour      = rpc.Server[uint8](millProto, "Pour", rpc.Reliable)

	errNoBarn = errors.New("there is no barn")
	quiet     = slog.New(slog.DiscardHandler)
)

// mill gives each miller the grain in its barn, and what it pours. more, if set, adds to the server.
func mill(more func(*tickwire.Server)) tickwire.Game {
	return tickwire.Game{Schema: millProto, Server: func(s *tickwire.Server) error {
		s.OnJoin(func(p tickwire.Peer) error {
			return tickwire.Go(s.World, "", func(context.Context) (sack, error) {
				if p.Identity == "bob" {
					return sack{}, errNoBarn
				}
				return sack{1000}, nil
			}, func(stored sack, err error) {
				if errors.Is(err, errNoBarn) {
					stored.Grain = -1000
				}
				millers.Spawn(s.World, components.OwnedBy(p.ID), ecs.With(stored))
			})
		})
		pour.Handle(s.World, func(c rpc.Call, n uint8) error {
			held, _ := ecs.Get[sack](c.World, c.Entity)
			held.Grain += int(n)
			return nil
		})
		if more != nil {
			more(s)
		}
		return nil
	}}
}

func pourer(c *tickwire.Client) error {
	c.World.AddSystem("pour", func(w *ecs.World) (err error) {
		for e := range millers.All(w) {
			if replica.OwnerOf(w, e) == replica.Self(w) {
				err = pour.Call(w, e, 1)
			}
		}
		return err
	})
	return nil
}

const tokenPrefix = "a secret token of "

// grinding is a match of the mill whose inputs are recorded.
type grinding struct {
	*matchtest.Match
	t        testing.TB
	file     bytes.Buffer
	recorder *replay.Recorder
}

func startMill(t testing.TB, more func(*tickwire.Server)) *grinding {
	g := &grinding{t: t, Match: matchtest.NewWith(t, mill(more), matchtest.Config{
		Link: netsys.Conditions{Latency: 30 * time.Millisecond, Loss: 0.05},
		Server: tickwire.ServerConfig{Seed: 3, ResumeGrace: time.Second, Auth: func(_ context.Context, r tickwire.JoinRequest) (string, error) {
			if r.Token != tokenPrefix+r.Name {
				return "", errors.New("no entry with " + r.Token)
			}
			return r.Name, nil
		}},
	})}
	var err error
	g.recorder, err = replay.Record(g.Server, &g.file, replay.About{Inputs: true})
	require.NoError(t, err)
	return g
}

func (g *grinding) join(name string) *matchtest.Client {
	return g.Connect(mill(nil), tickwire.ClientConfig{Name: name, Token: tokenPrefix + name, Setup: pourer, Revision: 1})
}

// play has a resume, a refusal and a kick.
func (g *grinding) play() {
	ada, bob := g.join("ada"), g.join("bob")
	g.Connect(mill(nil), tickwire.ClientConfig{Name: "mallory", Token: tokenPrefix + "somebody else"})
	g.Step(40)
	ada.Resume()
	g.Step(30)
	g.Server.Kick(bob.ID(), "closing time")
	g.Step(10)
	require.True(g.t, g.Finish())
}

func (g *grinding) recording() []byte {
	require.NoError(g.t, g.recorder.Close())
	return g.file.Bytes()
}

func recordMill(t testing.TB) []byte {
	g := startMill(t, nil)
	g.play()
	return g.recording()
}

func resimulate(t testing.TB, file []byte, game tickwire.Game) *replay.Resimulation {
	r, err := replay.Resimulate(bytes.NewReader(file), game, quiet)
	require.NoError(t, err)
	return r
}

func grain(w *ecs.World) (all []int) {
	for _, held := range ecs.Each[sack](w) {
		all = append(all, held.Grain)
	}
	return all
}

// at returns a set-up that adds a system for one tick.
func at(tick components.Tick, f func(*tickwire.Server)) func(*tickwire.Server) {
	return func(s *tickwire.Server) {
		s.World.AddSystem("once", func(w *ecs.World) error {
			if w.Tick() == tick {
				f(s)
			}
			return nil
		})
	}
}
