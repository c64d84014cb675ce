package rooms

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tickwire/tickwire/components"
)

// A host alone decides who sits in its rooms, under one lock. So no seat is given twice and no party is split.

const (
	// A code is the first codeTag characters of its host's id, and then codeRandom random ones: 50 bits.
	// With 4,096 rooms, an address at the default rate would guess one code in a century.
	codeTag, codeRandom = 2, 10
	// unresponsive is how long after its last tick a room is given no more players.
	unresponsive = 3 * time.Second
)

// State is how far a room's match is.
type State string

// The states.
const (
	Waiting State = "waiting"
	Playing State = "playing"
	Ending  State = "ending"
)

// seat is a reservation.
type seat struct {
	Player
	spectator bool
	until     time.Time
	// key checks its token.
	key []byte
}

// seating is a room as its host sees it. The host's lock guards it.
type seating struct {
	state      State
	properties map[string]string
	// closed keeps the lobby from adding players.
	closed   bool
	reserved map[uint64]*seat
	lastSeat uint64
	arrivals []arrival
	// promised counts the seats of the players who are reserved or arriving. Seated counts those in the
	// match, and people leaves out its bots.
	promised, seated, people int
	// identities has that of each player who has joined, and played is the ticks as of the last second.
	identities map[components.PeerID]string
	played     int
	emptySince time.Time
}

// order is a request as it reaches the host that has the room. It holds no token.
type order struct {
	Build string
	// Code, Room or else Match and Settings find a room, unless Fresh is set. It is never the room Except.
	Code, Room, Except string
	Match              map[string]string
	Settings           json.RawMessage `json:",omitempty"`
	Fresh              bool
	// New, if set, describes the room to open if none is found.
	New       *design
	Players   []Player
	Spectator bool
	Key       []byte
}

// design is what a request says of a new room. The host that opens it has the defaults.
type design struct {
	Private    bool
	Properties map[string]string
	Settings   json.RawMessage `json:",omitempty"`
	Seats      int

	// merged is the settings laid over the host's.
	merged json.RawMessage
}

// grant answers an order. Its ticket has no tokens.
type grant struct {
	Ticket
	Host string
	// The seats are numbered from First.
	First   uint64
	Expires time.Time
	// Opened is set if the room is new, also with an error from its set-up.
	Opened bool
}

func (r *Room) taken() int { return r.promised + r.seated }

// matches reports whether a quick match may put an order's party in a room. Settings must be equal, or
// a stranger could choose the rules for everyone.
func (i *Info) matches(o *order) bool {
	for key, value := range o.Match {
		if have, ok := i.Properties[key]; !ok || have != value {
			return false
		}
	}
	return i.Open && i.Players+len(o.Players) <= i.Seats && i.ID != o.Except && bytes.Equal(i.Settings, o.Settings)
}

// fill reserves an order's seats on this host, and waits until their room has been set up.
func (h *Host) fill(ctx context.Context, o *order) (grant, error) {
	var d *design
	if o.New != nil {
		var err error
		if d, err = h.completeDesign(*o.New, len(o.Players)); err != nil {
			return grant{}, err
		}
	}
	r, g, err := h.reserve(o, d)
	if err != nil {
		return g, err
	}
	select {
	case <-r.ready:
	case <-ctx.Done():
		return g, refuse(http.StatusServiceUnavailable, "the room took too long to set up")
	}
	if r.setUpErr != nil {
		return g, refuse(http.StatusInternalServerError, "the room could not be set up: the host's log says why")
	}
	g.Fingerprint = h.config.Fingerprint()
	return g, nil
}

func (h *Host) reserve(o *order, d *design) (_ *Room, g grant, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.reservations+len(o.Players) > h.config.Limits.Reservations {
		return nil, g, refuse(http.StatusServiceUnavailable, "the host holds its limit of %d reservations: try again later", h.config.Limits.Reservations)
	}
	now := time.Now()
	r, err := h.find(o, now)
	if r == nil && d != nil {
		r, err = h.open(d)
		g.Opened = err == nil
	}
	if err != nil {
		return nil, g, err
	}
	g.Ticket = Ticket{Room: r.id, Code: r.code, Addr: h.config.Addr, WebSocketAddr: h.config.WebSocketAddr}
	g.Host, g.First, g.Expires = h.id, r.lastSeat+1, now.Add(h.config.ReserveFor)
	for _, p := range o.Players {
		r.lastSeat++
		r.reserved[r.lastSeat] = &seat{p, o.Spectator, g.Expires, o.Key}
	}
	h.reservations += len(o.Players)
	if o.Spectator {
		g.Code = ""
	} else {
		r.promised += len(o.Players)
	}
	return r, g, nil
}

var errNoRoom = refuse(http.StatusNotFound, "there is no such room: it has ended, or its code or id is wrong")

func (h *Host) find(o *order, now time.Time) (*Room, error) {
	r := h.byCode[o.Code]
	switch {
	case o.Fresh:
		return nil, errNoRoom
	case o.Code+o.Room == "":
		return h.fullest(o, now)
	case o.Code == "":
		r = h.rooms[o.Room]
	}
	switch {
	case r == nil || r.state == Ending || r.private && o.Code == "":
		return nil, errNoRoom
	case r.id == o.Except:
		return nil, refuse(http.StatusConflict, "the players are in that room already")
	case o.Spectator && !h.config.Server.Spectators:
		return nil, refuse(http.StatusForbidden, "the host allows no spectators")
	case o.Spectator:
	case r.closed || r.sinceTick(now) > unresponsive:
		return nil, refuse(http.StatusConflict, "the room takes no more players")
	case r.taken()+len(o.Players) > r.seats:
		return nil, refuse(http.StatusConflict, "the room has %d free seats, and the party needs %d", max(r.seats-r.taken(), 0), len(o.Players))
	}
	return r, nil
}

// fullest prefers the older of two rooms that are as full.
func (h *Host) fullest(o *order, now time.Time) (best *Room, _ error) {
	for _, r := range h.rooms {
		better := best == nil || cmp.Or(cmp.Compare(r.taken(), best.taken()), cmp.Compare(best.number, r.number)) > 0
		if better && r.taken() < r.seats && !r.private && new(r.info(now)).matches(o) {
			best = r
		}
	}
	if best == nil {
		return nil, errNoRoom
	}
	return best, nil
}

// open adds a room, which sets itself up on its own goroutine.
func (h *Host) open(d *design) (*Room, error) {
	switch {
	case h.draining:
		return nil, refuse(http.StatusServiceUnavailable, "the host is draining, and opens no new room")
	case len(h.rooms) >= h.config.Limits.Rooms:
		return nil, refuse(http.StatusServiceUnavailable, "the host has its limit of %d rooms: try again later", h.config.Limits.Rooms)
	}
	h.totals.Opened++
	r := newRoom(h, h.totals.Opened, d)
	for r.code == "" || h.byCode[r.code] != nil {
		r.code = strings.ToUpper(h.id[:codeTag]) + rand.Text()[:codeRandom]
	}
	h.rooms[r.id], h.byCode[r.code] = r, r
	go r.run()
	return r, nil
}

// arrive hands the room a connection at its next tick.
func (r *Room) arrive(a arrival) {
	r.arrivals = append(r.arrivals, a)
	r.called.Store(true)
}

// expire frees the seats whose players have not come, and has a room end that has been empty for long enough.
func (r *Room) expire(now time.Time) {
	maps.DeleteFunc(r.reserved, func(_ uint64, s *seat) bool {
		expired := now.After(s.until) || r.state == Ending
		if expired {
			r.host.reservations--
			r.unpromise(s)
		}
		return expired
	})
	if r.promised+r.people+len(r.arrivals) > 0 {
		r.emptySince = time.Time{}
		return
	}
	r.emptySince = cmp.Or(r.emptySince, now)
	if now.Sub(r.emptySince) >= r.host.config.KeepEmpty || r.host.draining {
		r.state = Ending
		r.called.Store(true)
	}
}

func (r *Room) unpromise(s *seat) {
	if s != nil && !s.spectator {
		r.promised--
	}
}

// Info is a public room as the lobby lists it.
type Info struct {
	ID string `json:"id"`
	// Players counts the seats that are taken or reserved.
	Players    int               `json:"players"`
	Seats      int               `json:"seats"`
	State      State             `json:"state"`
	Properties map[string]string `json:"properties"`
	// Settings is those that its creator asked for, if any.
	Settings json.RawMessage `json:"settings,omitempty"`
	// Open says whether a quick match may add players, if there are free seats.
	Open bool `json:"open"`
}

func (r *Room) info(now time.Time) Info {
	// A draining host lets its waiting rooms fill, and leaves the others to finish.
	open := !r.closed && r.sinceTick(now) <= unresponsive && (r.state == Waiting || r.state == Playing && !r.host.draining)
	return Info{ID: r.id, Players: r.taken(), Seats: r.seats, State: r.state, Properties: r.properties, Settings: r.askedSettings, Open: open}
}
