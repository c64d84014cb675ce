package campaign_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"sync/atomic"
	"syscall"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The fair is a game that keeps to its own systems and callbacks, as one that is resimulated must. It folds
// all that it is told into a replicated sum, so that anything which a recording misses shows in its tick.

type (
	tab    struct{ Sum uint32 }
	wares  struct{ Bytes []byte }
	stroll struct{ Pace int8 }
	prize  struct {
		Coins int
		Tags  map[string]bool
	}
)

var (
	fairProto   = schema.New("fair")
	_           = replica.Declare[tab](fairProto, "Tab")
	_           = replica.Declare[wares](fairProto, "Wares")
	fairTill    = replica.DeclareKind(fairProto, "Till", replica.OutlivesScene)
	fairVisitor = replica.DeclareKind(fairProto, "Visitor")
	fairStroll  = replica.DeclareInput[stroll](fairProto, "Stroll")
	fairBuy     = rpc.Server[uint32](fairProto, "Buy", rpc.Reliable)
	fairShout   = rpc.Server[uint32](fairProto, "Shout", rpc.Unreliable)
	fairDraw    = rpc.Request[uint32, int](fairProto, "Draw")

	errSoldOut = errors.New("sold out")
)

// fair is one server's game.
type fair struct {
	*tickwire.Server
	till ecs.Entity
	// heard lists all that went into the sum, also after the match.
	heard []string
	// worked counts the runs of work off the tick.
	worked atomic.Int32
	// count is told of features, and cheatAt is a tick in which a rule differs.
	count   func(string)
	cheatAt components.Tick
}

func (f *fair) game() tickwire.Game {
	return tickwire.Game{Schema: fairProto, Server: f.setUp, Shared: func(w *ecs.World) error {
		fairStroll.Simulate(w, func(s replica.Step, in stroll) {
			at, _ := ecs.Get[components.Transform](w, s.Entity)
			at.Position.X += float32(in.Pace) / 16
		})
		return nil
	}}
}

func (f *fair) hear(feature string, values ...any) {
	f.count(feature)
	line := fmt.Sprintln(f.World.Tick(), feature, values)
	f.heard = append(f.heard, line)
	sum, _ := ecs.Get[tab](f.World, f.till)
	sum.Sum = crc32.Update(sum.Sum, crc32.IEEETable, []byte(line))
}

func (f *fair) setUp(s *tickwire.Server) error {
	w := s.World
	f.Server, f.till = s, fairTill.Spawn(w, components.Nobody(), ecs.With(tab{}), ecs.With(wares{}))
	s.OnJoin(func(p tickwire.Peer) error {
		f.hear("a join at the fair", p)
		return f.draw(p.Identity, func(int, error) {})
	})
	s.OnReady(func(p tickwire.Peer) error {
		f.hear("a ready visitor", p)
		fairVisitor.Spawn(w, components.OwnedBy(p.ID))
		return nil
	})
	s.OnLeave(func(p tickwire.Peer, why *netsys.Disconnect) error {
		f.hear("a leave from the fair: "+string(why.Reason), p, why)
		return f.draw(p.Identity, func(int, error) {})
	})
	for _, method := range []*rpc.ServerMethod[uint32]{fairBuy, fairShout} {
		method.Handle(w, func(c rpc.Call, n uint32) error {
			f.hear("a call at the fair", c.From, c.Tick, n)
			return nil
		})
	}
	fairDraw.HandleLater(w, func(_ rpc.Call, _ uint32, reply func(int, error)) error { return f.draw("", reply) })
	w.AddSystem("run the fair", f.run)
	return f.draw("", func(int, error) {})
}

// draw is work whose result follows from no seed.
func (f *fair) draw(key string, reply func(int, error)) error {
	return tickwire.Go(f.World, key, func(context.Context) (prize, error) {
		failures := []error{nil, nil, fmt.Errorf("stall 7: %w", errSoldOut), rpc.Refuse("closed"), &fs.PathError{Op: "open", Err: syscall.ENOENT}}
		return prize{rand.IntN(1000), map[string]bool{"gold": true}}, failures[int(f.worked.Add(1))%len(failures)]
	}, func(p prize, err error) {
		reason, refused := rpc.Refusal(err)
		feature := "work at the fair"
		if _, over := f.Outcome(); over {
			feature = "work after the fair"
		}
		f.hear(feature, p, err, errors.Is(err, errSoldOut), errors.Is(err, fs.ErrNotExist), reason, refused)
		if err != nil && !refused {
			err = rpc.Refuse("no prize")
		}
		reply(p.Coins, err)
	})
}

func (f *fair) run(w *ecs.World) error {
	if w.Tick() == f.cheatAt {
		f.hear("a changed rule")
	}
	// Enough changes to fill a capped link, so that the budget decides what is sent.
	stock, _ := ecs.Get[wares](w, f.till)
	stock.Bytes = stock.Bytes[:0]
	for range w.Rand().IntN(900) {
		stock.Bytes = append(stock.Bytes, byte(w.Rand().Uint32()))
	}
	peers := f.Peers()
	switch n := w.Rand().IntN(300); {
	case n < 60:
		for _, p := range peers {
			stats, _ := f.PeerStats(p.ID)
			f.hear("a look at a link", p, stats)
		}
		counts := f.Stats()
		f.hear("a look at what was sent", counts.Updates, counts.UpdateBytes, counts.Peers)
	case n < 63:
		f.ChangeScene(fmt.Sprint("field ", w.Tick()), func() error { f.hear("a new field", f.Peers()); return nil })
	case n == 63 && len(peers) > 0:
		f.Kick(peers[0].ID, "the game has had enough")
	}
	return nil
}

func visitFair(c *tickwire.Client) error {
	c.World.AddSystem("visit", func(w *ecs.World) error {
		var err error
		for e := range fairVisitor.All(w) {
			if replica.OwnerOf(w, e) != replica.Self(w) {
				continue
			}
			n := w.Rand().Uint32()
			err = errors.Join(err, fairStroll.Set(w, e, stroll{int8(n)}))
			switch n % 16 {
			case 0:
				err = errors.Join(err, fairBuy.Call(w, e, n))
			case 1:
				err = errors.Join(err, fairShout.Call(w, e, n))
			case 2:
				err = errors.Join(err, fairDraw.Ask(w, n, 30, func(int, error) {}))
			}
		}
		return err
	})
	return nil
}
