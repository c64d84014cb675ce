package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/netsys"
)

// Move sends players to another room, all to the same one. Their seats are reserved off the tick, as
// [Host.Reserve] does it, and they keep their identities. They then leave this room with the reason
// netsys.Moved, from which [Moved] gives a client its ticket. If there are no seats they stay, and failed
// runs on the tick, unless it is nil. A match that ends meanwhile waits for the move.
func (r *Room) Move(peers []components.PeerID, to Request, failed func(error)) {
	to.Players, to.except = nil, r.id
	var moving []components.PeerID
	for _, id := range peers {
		if p, ok := r.engine.Peer(id); ok && !p.Spectator && p.Identity != "" && !r.moving[id] {
			r.moving[id] = true
			to.Players, moving = append(to.Players, Player{p.Identity, p.Data}), append(moving, id)
		}
	}
	if len(moving) == 0 {
		return
	}
	release := r.engine.HoldEnding()
	// The ticket is a secret, so a recording of the inputs gets only a refusal's status as the result.
	ticket, status := Ticket{Tokens: make([]string, len(moving))}, 0
	reserve := func(ctx context.Context) (err error) {
		ticket, err = r.host.Reserve(ctx, to)
		if refusal, ok := errors.AsType[*Error](err); ok {
			status = refusal.Status
		}
		return err
	}
	done := func(refusal error) {
		if r.recorded != nil && status != 0 && refusal != nil {
			refusal = &Error{status, refusal.Error()}
		}
		release()
		for _, id := range moving {
			delete(r.moving, id)
		}
		if refusal == nil && r.engine.Over() {
			refusal = refuse(http.StatusConflict, "the match was over before the seats were ready")
		}
		if refusal == nil {
			r.sendAway(moving, ticket) // if they have gone by now, the reservations run out
		} else if failed != nil {
			failed(refusal)
		}
	}
	if err := r.engine.StartJob(&server.Job{Run: reserve, Done: done, Result: &status}); err != nil {
		done(err)
	}
}

func (r *Room) sendAway(peers []components.PeerID, party Ticket) {
	for i, id := range peers {
		own := party
		own.Tokens = party.Tokens[i : i+1]
		detail, _ := json.Marshal(own) // it has only text
		r.engine.SendAway(id, netsys.Moved, string(detail))
	}
}

// Moved returns the ticket in the error with which a client's connection has ended, if the player was moved.
func Moved(err error) (t Ticket, ok bool) {
	why, ok := errors.AsType[*netsys.Disconnect](err)
	ok = ok && why.Reason == netsys.Moved && json.Unmarshal([]byte(why.Detail), &t) == nil
	return t, ok && len(t.Tokens) == 1
}
