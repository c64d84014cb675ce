// Package bridge lets JavaScript drive a game's Go client.
//
// A call between the two costs far more than a few bytes do, so the page sends commands and gets batches
// of events, both as varints and encoded values. web/client/bridge.js has the same numbers.
package bridge

import (
	"errors"
	"math/rand/v2"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/transport/pagelink"
	"github.com/tickwire/tickwire/netsys"
)

// Options is what the page gave to its client's constructor.
type Options struct {
	Name, Token, Resume string
	Spectator           bool
}

// Bridge is one client.
type Bridge struct {
	client *tickwire.Client
	side   *engine.Side
	conn   pagelink.Conn

	// deliver gives the page a batch of events. The page may send commands meanwhile.
	deliver    func([]byte)
	events     []byte
	delivering bool
	// stepped is set from the first step, welcomed once the page has been told of the welcome, and
	// toldReady while it knows that the client is ready.
	stepped, welcomed, toldReady bool
	// loaded ends the loading of the present scene.
	loaded func()

	mirror
	inputs []*heldInput
	// questions is the server's requests that the page has yet to answer.
	questions    map[uint64]*core.Question
	lastQuestion uint64
}

// New makes a client that has said hello. Setup runs after Game.Client, and may be nil.
func New(game tickwire.Game, setup func(*tickwire.Client) error, o Options, deliver func([]byte)) (_ *Bridge, err error) {
	b := &Bridge{deliver: deliver, mirror: mirror{shown: map[*core.Entity]*shown{}}, questions: map[uint64]*core.Question{}}
	b.conn.Write = b.emitOutput
	b.client, err = tickwire.NewClient(game, &b.conn, tickwire.ClientConfig{
		Name: o.Name, Token: o.Token, Resume: o.Resume, Spectator: o.Spectator, Seed: rand.Uint64(),
		Setup: func(c *tickwire.Client) error {
			if setup != nil {
				if err := setup(c); err != nil {
					return err
				}
			}
			b.follow()
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	b.side = engine.Of(b.client.World)
	b.client.OnDisconnect(b.emitGoodbye)
	return b, nil
}

// follow comes after the game's own set-up, so that the game's handlers and inputs come first.
func (b *Bridge) follow() {
	b.followEntities()
	b.followCalls()
	b.client.OnLoad(func(scene string, done func()) {
		b.loaded, b.toldReady = done, false
		b.emit(loadEvent).text(scene)
	})
	b.client.World.AddSystem("webnet.Page", func(w *ecs.World) error {
		if b.client.Ready() {
			b.syncAll()
			b.emitStatus()
			b.emit(tickEvent).number(uint64(w.Tick()))
			b.flush()
			b.repeatInputs()
		}
		return nil
	})
}

func (b *Bridge) step() {
	if !b.stepped {
		b.stepped = true
		b.conn.StartClock()
	}
	b.stale = true
	if err := b.client.Step(); err != nil && !errors.Is(err, b.client.Disconnected()) {
		b.emit(faultEvent).text(err.Error())
		b.client.Close()
	}
	b.syncAll()
}

// maxLastSteps is far more than a client needs to apply what it holds. After them it leaves.
const maxLastSteps = 1000

// end applies what has arrived, since that may hold the server's own goodbye.
func (b *Bridge) end(reason netsys.Reason, detail string) {
	b.conn.End(reason, detail)
	for i := 0; i < maxLastSteps && b.client.Disconnected() == nil; i++ {
		b.step()
	}
	b.client.Close()
}
