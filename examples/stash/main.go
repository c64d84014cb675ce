// Command stash keeps each player's gold in a database from match to match, without ever holding up a tick.
//
//	export TICKWIRE_TOKEN_SECRET=$(openssl rand -hex 32)
//	go build ./examples/stash
//	./stash host --room-size 1 --ticks 90 &
//	./stash bots --lobby http://127.0.0.1:8080 --bots 1 --token "$(./stash token --identity ada)"
//
// Each run of the last command starts with the gold that the one before ended with.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type stash struct{ Gold int }

var (
	proto = schema.New("stash")
	_     = replica.Declare[stash](proto, "Stash")
	miner = replica.DeclareKind(proto, "Miner")
	// savedGold asks what the database has for any player.
	savedGold = rpc.Request[string, int](proto, "SavedGold")
)

// autosaveSeconds is the most play that a crash loses.
const autosaveSeconds = 10

// mine is one match.
type mine struct {
	*tickwire.Server
	vault *vault
	// miners has the players whose stash has been loaded.
	miners map[components.PeerID]ecs.Entity
}

func game(v *vault) tickwire.Game {
	return tickwire.Game{Schema: proto, Server: func(s *tickwire.Server) error {
		m := &mine{s, v, map[components.PeerID]ecs.Entity{}}
		s.OnJoin(m.join)
		s.OnLeave(m.leave) // this runs at the end of the match too, and the server waits for what it starts
		s.World.AddSystem("dig", m.dig)
		s.World.AddSystem("autosave", m.autosave, ecs.Every(autosaveSeconds*s.World.TickRate()))
		savedGold.HandleLater(s.World, func(call rpc.Call, who string, reply func(int, error)) error {
			return tickwire.Go(call.World, "", func(context.Context) (int, error) {
				saved, err := v.read(who)
				return saved.Gold, err
			}, reply)
		})
		return nil
	}}
}

// account names a player in the database. A server without logins has only the name to go by.
func account(p tickwire.Peer) string { return cmp.Or(p.Identity, "guest "+p.Name) }

// join loads with no key. It may have to wait for this player's last save, which must not wait for it.
func (m *mine) join(p tickwire.Peer) error {
	load := func(ctx context.Context) (stash, error) { return m.vault.checkOut(ctx, account(p)) }
	return tickwire.Go(m.World, "", load, func(loaded stash, err error) {
		present := slices.ContainsFunc(m.Peers(), func(other tickwire.Peer) bool { return other.ID == p.ID })
		switch {
		case err != nil:
			m.Kick(p.ID, "your stash could not be loaded: "+err.Error())
		case !present:
			m.vault.release(account(p))
		default:
			m.miners[p.ID] = miner.Spawn(m.World, components.OwnedBy(p.ID), ecs.With(loaded))
		}
	})
}

func (m *mine) leave(p tickwire.Peer, _ *netsys.Disconnect) error {
	defer delete(m.miners, p.ID)
	return m.save(p, m.vault.release)
}

func (m *mine) autosave(*ecs.World) (err error) {
	for _, p := range m.Peers() {
		err = errors.Join(err, m.save(p, func(string) {}))
	}
	return err
}

// save copies the stash on the tick. The key keeps an autosave from overwriting a later save.
func (m *mine) save(p tickwire.Peer, then func(account string)) error {
	current, loaded := ecs.Get[stash](m.World, m.miners[p.ID])
	if !loaded {
		return nil
	}
	who, copied := account(p), *current
	return tickwire.Go(m.World, who, func(context.Context) (struct{}, error) {
		defer then(who)
		return struct{}{}, m.vault.write(who, copied)
	}, nil)
}

func (m *mine) dig(w *ecs.World) error {
	for e := range miner.All(w) {
		s, _ := ecs.Get[stash](w, e)
		s.Gold++
	}
	return nil
}

// boaster says how much gold it came with.
func boaster(c *tickwire.Client) error {
	miner.OnSpawn(c.World, func(e ecs.Entity) {
		if s, _ := ecs.Get[stash](c.World, e); replica.OwnerOf(c.World, e) == replica.Self(c.World) {
			fmt.Fprintln(os.Stderr, "I have", s.Gold, "gold")
		}
	})
	return nil
}

func main() {
	cli.Main(game(newVault("stash.db")), cli.Bots(match.Bot{Name: "boaster", Setup: boaster}))
}
