package rooms

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
)

// maxHostsTried bounds the hosts that are asked for one request, in each of its two steps.
const maxHostsTried = 3

// Reserve gives a request's Players seats, on this host or another. It is for a program's own
// matchmaking: it checks no login and no rate, and does not ask Config.AllowCreate. A player with no
// identity gets a random one. An error is an [*Error].
func (h *Host) Reserve(ctx context.Context, r Request) (Ticket, error) {
	g, err := h.place(ctx, r, func(*Request) error { return nil })
	return g.Ticket, err
}

// place calls mayCreate before it opens a room.
func (h *Host) place(ctx context.Context, r Request, mayCreate func(*Request) error) (grant, error) {
	if err := r.check(len(r.Players)); err != nil {
		return grant{}, err
	}
	settings, err := checkSettings(r.Settings)
	if err != nil {
		return grant{}, err
	}
	o := &order{
		Build: h.build(), Code: strings.ToUpper(strings.TrimSpace(r.Code)), Room: r.Room, Except: r.except, Settings: settings, Match: maps.Clone(r.Properties), Fresh: r.Create,
		Players: slices.Clone(r.Players), Spectator: r.Spectator, Key: h.key.Public().(ed25519.PublicKey),
	}
	for i := range o.Players {
		o.Players[i].Identity = cmp.Or(o.Players[i].Identity, rand.Text())
	}
	g, err := h.try(ctx, h.hostsThatMayHave(o), o)
	if err != nil && (r.Create || r.isQuickMatch()) {
		g, err = h.create(ctx, &r, o, mayCreate)
	}
	if err != nil {
		return grant{Opened: g.Opened}, err
	}
	for i := range o.Players {
		token, err := h.issueToken(g.Host, g.Room, g.First+uint64(i), g.Expires)
		if err != nil {
			return grant{}, refuse(http.StatusInternalServerError, "a token could not be made: %v", err)
		}
		g.Tokens = append(g.Tokens, token)
	}
	return g, nil
}

// create still joins a room that has opened meanwhile, unless the order is for a fresh one.
func (h *Host) create(ctx context.Context, r *Request, o *order, mayCreate func(*Request) error) (grant, error) {
	if err := mayCreate(r); err != nil {
		return grant{}, err
	}
	settings, err := checkSettings(r.Settings)
	if err != nil {
		return grant{}, err
	}
	o.New = &design{Private: r.Private, Properties: r.Properties, Settings: settings, Seats: r.Seats}
	return h.try(ctx, h.hostsByLoad(), o)
}

// completeDesign fills in this host's defaults, and checks the result.
func (h *Host) completeDesign(d design, party int) (*design, error) {
	d.Seats, d.merged = cmp.Or(d.Seats, h.config.Seats), layOver(h.config.Server.Settings, d.Settings)
	switch _, err := h.registry.EncodeSettings(d.merged); {
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "%.300v", err)
	case d.Seats < 1 || d.Seats > h.config.Seats:
		return nil, refuse(http.StatusBadRequest, "the room would have %d seats: it must have from 1 to %d", d.Seats, h.config.Seats)
	case party > d.Seats:
		return nil, refuse(http.StatusBadRequest, "a party of %d does not fit a room of %d", party, d.Seats)
	}
	return &d, checkProperties(d.Properties)
}

// try returns the first grant, or else the most telling refusal.
func (h *Host) try(ctx context.Context, hosts []string, o *order) (failed grant, refusal error) {
	refusal = errNoRoom
	for _, host := range hosts[:min(len(hosts), maxHostsTried)] {
		g, err := h.send(ctx, host, o)
		if err == nil {
			return g, nil
		}
		failed.Opened = failed.Opened || g.Opened
		if statusOf(refusal) == http.StatusNotFound {
			refusal = err
		}
	}
	return failed, refusal
}

// hostsThatMayHave returns where to look for an order's room, best first.
func (h *Host) hostsThatMayHave(o *order) (hosts []string) {
	others := h.others.current()
	switch {
	case o.Fresh:
		return nil
	case len(others) == 0:
		return []string{h.id}
	}
	own := &listing{host: h.id} // a code or an id names its host, and needs no rooms
	if o.Code == "" && o.Room == "" {
		own = h.listing()
	}
	fullest := map[string]int{}
	for _, l := range append(others, own) {
		switch {
		case o.Code != "":
			if strings.HasPrefix(o.Code, strings.ToUpper(l.host[:min(len(l.host), codeTag)])) {
				fullest[l.host] = 0
			}
		case o.Room != "":
			if strings.HasPrefix(o.Room, l.host+idSeparator) {
				fullest[l.host] = 0
			}
		default:
			for i := range l.Rooms {
				if l.Rooms[i].matches(o) {
					fullest[l.host] = max(fullest[l.host], l.Rooms[i].Players)
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(fullest), func(a, b string) int { return cmp.Or(cmp.Compare(fullest[b], fullest[a]), cmp.Compare(a, b)) })
}

// hostsByLoad goes by published loads, its own too. All lobbies then choose the same host at a time,
// and players who ask at once share a room. This host comes last if it opens none, to say why.
func (h *Host) hostsByLoad() (hosts []string) {
	listings := slices.DeleteFunc(h.others.current(), func(l *listing) bool { return !l.Accepts })
	own := &listing{host: h.id, Load: math.MaxInt}
	h.mu.Lock()
	accepts := h.opensRooms()
	h.mu.Unlock()
	if len(listings) > 0 && accepts {
		h.others.mu.Lock()
		own.Load = h.others.ownLoad
		h.others.mu.Unlock()
	}
	listings = append(listings, own)
	slices.SortFunc(listings, func(a, b *listing) int { return cmp.Or(cmp.Compare(a.Load, b.Load), cmp.Compare(a.host, b.host)) })
	for _, l := range listings {
		hosts = append(hosts, l.host)
	}
	return hosts
}

// List returns the public rooms of every host, in the order of their ids.
func (h *Host) List() (all []Info) {
	for _, l := range append(h.others.current(), h.listing()) {
		all = append(all, l.Rooms...)
	}
	slices.SortFunc(all, byID)
	for i := range all {
		all[i].Properties = maps.Clone(all[i].Properties)
	}
	return all
}
