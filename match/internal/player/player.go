// Package player runs one bot: step by step on any connection, or in real time over QUIC or WebSocket.
package player

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/watchdog"
	"github.com/tickwire/tickwire/netsys"
)

// Player is one bot. One goroutine uses it at a time.
type Player struct {
	// Client is nil until the player has connected, and again once it has hung.
	Client *tickwire.Client
	// Err is why the player dropped out before the server ended the match, if it did.
	Err error
	// Disconnects is why each of the player's connections ended, or could not be made.
	Disconnects []netsys.Reason
	// Resumes counts the times that it came back after a lost link.
	Resumes int
	// Rooms has the id of each room that it has played in.
	Rooms []string
	// Lane is what last carried its datagrams in [Player.Play].
	Lane Lane
	// OnJoin, if set, runs when the player first gets into the match.
	OnJoin func()
	// External points into the client's world once the player has connected.
	External *External
	// TimeLimit, if set before the player connects, is how long one of its steps may take.
	TimeLimit time.Duration

	game   tickwire.Game
	config tickwire.ClientConfig
	index  int
	joined bool

	watchdog *watchdog.Watchdog
	// dialed is the latest connection that [Player.Play] made.
	dialed dialedConn
	// conn is nil without a TimeLimit.
	conn   *revocableConn
	events *events
	// id and tick are the client's, after its last step.
	id   components.PeerID
	tick components.Tick
}

// events is what the client's callbacks note during a step. They write nothing else, since a step
// that hangs may go on after the player has been reported.
type events struct {
	joined  bool
	resumes int
}

// New makes the player at an index, from 0. The config's Seed is that of the match. The player derives
// its own seed from it, which no other index or match shares.
func New(game tickwire.Game, kind string, index int, config tickwire.ClientConfig) *Player {
	p := &Player{game: game, config: config, index: index, External: newExternal(), events: &events{}}
	p.config.Name = fmt.Sprintf("%s-%d", cmp.Or(kind, "bot"), index+1)
	p.config.Seed = rand.NewPCG(config.Seed, uint64(index)).Uint64()
	p.config.Logger = config.Logger.With("bot", p.config.Name)
	return p
}

// Name returns the player's kind and number.
func (p *Player) Name() string { return p.config.Name }

// ID returns the player's PeerID, or 0 if it never finished a step with one.
func (p *Player) ID() components.PeerID { return p.id }

// Connected reports whether the player has a client that can be stepped.
func (p *Player) Connected() bool { return p.Client != nil && p.Client.Disconnected() == nil }

// Joined reports whether the player ever got into the match.
func (p *Player) Joined() bool { return p.joined }

// Converged reports whether the player joined, and its replica ended equal to the server's view for
// it.
func (p *Player) Converged() bool { return p.joined && p.Client != nil && p.Client.Converged() }

// Connect makes the player's client.
func (p *Player) Connect(conn netsys.Conn) (err error) {
	p.Client, err = tickwire.NewClient(p.game, p.revocable(conn), p.config)
	if err != nil {
		return err
	}
	external := ecs.Resource[External](p.Client.World)
	*external, p.External = *p.External, external
	events := p.events
	p.Client.OnJoin(func() error { events.joined = true; return nil })
	p.Client.OnResume(func() error { events.resumes++; return nil })
	return nil
}

func (p *Player) revocable(conn netsys.Conn) netsys.Conn {
	if p.TimeLimit == 0 {
		return conn
	}
	p.conn = &revocableConn{conn: conn}
	return p.conn
}

// Step does one tick, unless the player has stopped. An error stops it.
func (p *Player) Step() {
	if !p.Connected() {
		return
	}
	var err error
	client := p.Client
	p.call(func() { err = client.Step() })
	if err != nil {
		p.Leave()
		p.noteDisconnect(err)
	}
}

// Leave closes the client, unless the player has stopped.
func (p *Player) Leave() {
	if p.Connected() {
		p.call(p.Client.Close)
	}
}

// JoinError is [Player.Err] for a player that never got into the match, unless it forfeited.
func (p *Player) JoinError() error {
	if p.joined || p.Err == nil || p.External.Forfeit != nil {
		return nil
	}
	if _, hung := errors.AsType[*Hang](p.Err); hung {
		return nil
	}
	return fmt.Errorf("%s could not join: %w", p.Name(), p.Err)
}

// noteDisconnect records why the client's connection ended, given the error of its last step. It
// leaves Err nil for an orderly end: the player left, or the match ended after the player had joined.
func (p *Player) noteDisconnect(err error) {
	why := p.Client.Disconnected()
	p.Disconnects, p.Err = append(p.Disconnects, why.Reason), cmp.Or(p.External.Forfeit, err)
	if p.Err != nil && !errors.Is(p.Err, why) {
		return
	}
	over := why.Reason == netsys.MatchEnded || why.Reason == netsys.Shutdown
	p.Err = why
	if why.Reason == netsys.Left || over && p.joined {
		p.Err = nil
	}
}
