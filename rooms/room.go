package rooms

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/server"
)

// Room is one match on a [Host]. Its methods are for the room's own tick, unless they say otherwise.
type Room struct {
	host     *Host
	id, code string
	number   uint64
	private  bool
	seats    int
	// settings is askedSettings laid over the host's.
	settings, askedSettings json.RawMessage
	seed                    uint64
	openedAt                time.Time
	seating
	// recorded is set if the room only stands in for one whose match is being resimulated.
	recorded *description

	// built is closed once the game has set the server up, and ready once all set-up is over or has failed.
	built, ready chan struct{}
	setUpErr     error
	// called is set when the host has something for the room's next tick.
	called atomic.Bool
	// tickedAt is when its last tick began, counted from openedAt.
	tickedAt    atomic.Int64
	startAsked  atomic.Bool
	botsRunning atomic.Int32
	// over is set by whoever is to report the room's end: its goroutine, or the host that gives it up.
	over atomic.Bool

	// The rest belongs to the room's goroutine.
	server *tickwire.Server
	engine *server.Server
	census census
	tally  tally
	// filled is set once bots have been given the free seats.
	filled bool
	// moving is the players whose seats in another room are being reserved.
	moving map[components.PeerID]bool
	atEnd  []func() error
}

func newRoom(h *Host, number uint64, d *design) *Room {
	var seed [8]byte
	rand.Read(seed[:])
	properties := map[string]string{}
	maps.Copy(properties, d.Properties)
	return &Room{
		host: h, id: fmt.Sprint(h.id, idSeparator, number), number: number, private: d.Private, seats: d.Seats, settings: d.merged, askedSettings: d.Settings,
		// A seed of 53 bits survives JSON in any language.
		seed: binary.BigEndian.Uint64(seed[:]) >> 11, openedAt: time.Now(),
		built: make(chan struct{}), ready: make(chan struct{}), moving: map[components.PeerID]bool{},
		seating: seating{state: Waiting, properties: properties, reserved: map[uint64]*seat{}, identities: map[components.PeerID]string{}},
	}
}

// idSeparator follows the host's id in a room's.
const idSeparator = "-"

// Of returns the room whose server has this world, if any. It works from the game's set-up on.
func Of(w *ecs.World) (*Room, bool) {
	r := ecs.Resource[*Room](w)
	if *r == nil {
		*r = standIn(w)
	}
	return *r, *r != nil
}

// ID returns the room's id, which no other room has had. Any goroutine may call it.
func (r *Room) ID() string { return r.id }

// Code returns the code by which players join. Any goroutine may call it.
func (r *Room) Code() string { return r.code }

// Seed returns the seed of the room's world. Any goroutine may call it.
func (r *Room) Seed() uint64 { return r.seed }

// Settings returns the JSON object whose fields replaced the game's default settings, if any: the host's,
// with those of [Info.Settings] laid over them. Any goroutine may call it.
func (r *Room) Settings() json.RawMessage { return r.settings }

// Server returns the room's server, once the game's set-up is over. Another goroutine may use only its Do.
func (r *Room) Server() *tickwire.Server {
	if r.recorded != nil {
		return *ecs.Resource[*tickwire.Server](r.engine.World)
	}
	select {
	case <-r.built:
		return r.server
	default:
		return nil
	}
}

// Info describes the room now. Any goroutine may call it.
func (r *Room) Info() Info {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if r.recorded != nil {
		return r.standInInfo()
	}
	info := r.info(time.Now())
	info.Properties = maps.Clone(info.Properties)
	return info
}

// SetProperty changes what the room is listed and matched by. Any goroutine may call it.
func (r *Room) SetProperty(key, value string) error {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	changed := maps.Clone(r.properties) // listings share the old map
	changed[key] = value
	if err := checkProperties(changed); err != nil {
		return err
	}
	r.properties = changed
	return nil
}

// SetOpen says whether the lobby may give the room's free seats to players, as it may at first. Any goroutine may call it.
func (r *Room) SetOpen(open bool) {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	r.closed = !open
}

// Start has a waiting room begin with the players that it has, or with its first. If the host has
// a Config.Bot, bots take the free seats. Any goroutine may call it.
func (r *Room) Start() { r.startAsked.Store(true) }

// AtEnd adds a function to run when the room's server has closed, before its outcome is reported. Its error is logged.
func (r *Room) AtEnd(f func() error) { r.atEnd = append(r.atEnd, f) }

func (r *Room) sinceTick(now time.Time) time.Duration {
	return now.Sub(r.openedAt) - time.Duration(r.tickedAt.Load())
}
