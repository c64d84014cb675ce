package rooms

import (
	"log/slog"
	"strings"

	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// resumeSeparator follows the room's id in a resume secret.
const resumeSeparator = "."

// maxArrivals bounds the connections that wait for one room's next tick, beyond its seats. Further ones are refused as full.
const maxArrivals = 256

// arrival is a connection on its way to a room. Its seat is nil if it resumes.
type arrival struct {
	conn *handshake.PendingConn
	seat *seat
}

// accept reads the hellos of new connections, and passes each to its room.
func (h *Host) accept(acceptor *handshake.Acceptor) {
	for conn, ok := h.transport.Accept(); ok; conn, ok = h.transport.Accept() {
		if why := acceptor.Add(conn, 0); why != nil {
			h.countRefusals(why)
		}
	}
	greeted, refused := acceptor.Poll()
	h.countRefusals(refused...)
	for _, c := range greeted {
		if why := h.route(c); why != nil {
			c.Session.Close(wire.Goodbye{Reason: why.Reason, Detail: why.Detail})
			h.countRefusals(why)
		}
	}
}

// route returns why a connection is refused, or nil once a room has it.
func (h *Host) route(c *handshake.PendingConn) *netsys.Disconnect {
	if c.Hello.Resume == "" {
		return h.claimSeat(c)
	}
	id, _, _ := strings.Cut(c.Hello.Resume, resumeSeparator)
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.rooms[id]
	switch {
	case r == nil || r.state == Ending:
		return unauthorized("there is no session to resume: its room has closed, or the secret is wrong")
	case len(r.arrivals) >= r.seats+maxArrivals:
		return &netsys.Disconnect{Reason: netsys.Full, Detail: "too many are joining the room at once"}
	}
	r.arrive(arrival{conn: c})
	return nil
}

func (h *Host) claimSeat(c *handshake.PendingConn) *netsys.Disconnect {
	claims, err := h.checkToken(c.Hello.Token)
	if err != nil {
		return unauthorized(err.Error())
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	r, s, err := h.findSeat(claims)
	switch {
	case err != nil:
		return unauthorized(err.Error())
	case s.spectator != c.Hello.Spectator:
		return unauthorized("the seat's token is for the other role, of player and spectator")
	}
	delete(r.reserved, claims.Seat)
	h.reservations--
	r.arrive(arrival{c, s})
	return nil
}

func unauthorized(detail string) *netsys.Disconnect {
	return &netsys.Disconnect{Reason: netsys.Unauthorized, Detail: detail}
}

func (h *Host) countRefusals(refused ...*netsys.Disconnect) {
	for _, why := range refused {
		h.log.Debug("a connection reached no room", slog.String("reason", string(why.Reason)), slog.String("detail", why.Detail))
		h.mu.Lock()
		h.totals.Disconnects[why.Reason]++
		h.mu.Unlock()
	}
}
