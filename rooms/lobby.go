package rooms

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/transport/trust"
)

const (
	// maxBody has room for a large party's logins. A larger body gets the status 413.
	maxBody = 128 << 10
	// requestTimeout is for a request's body, its logins and its placing together.
	requestTimeout = 10 * time.Second
	// A page of the list has usualPage rooms, or as many as are asked for up to maxPage.
	usualPage, maxPage = 100, 500
)

// ListPage is a part of the list of public rooms.
type ListPage struct {
	Rooms []Info `json:"rooms"`
	// Next, if set, is the value of "after" that gives the following page.
	Next string `json:"next,omitempty"`
}

// Lobby returns the HTTP API: GET /rooms, POST /rooms and POST /rooms/join. Serve it over TLS,
// since tokens pass through it.
func (h *Host) Lobby() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /rooms", h.serveList)
	routes.HandleFunc("POST /rooms", func(w http.ResponseWriter, r *http.Request) { h.serveSeats(w, r, true) })
	routes.HandleFunc("POST /rooms/join", func(w http.ResponseWriter, r *http.Request) { h.serveSeats(w, r, false) })
	for path, status := range map[string]int{"/": http.StatusNotFound, "/rooms": http.StatusMethodNotAllowed, "/rooms/join": http.StatusMethodNotAllowed} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			h.writeError(w, refuse(status, "the lobby has GET /rooms, POST /rooms and POST /rooms/join"))
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !h.allowOrigin(w, r):
			h.writeError(w, refuse(http.StatusForbidden, "pages of this origin may not use the lobby"))
		case !h.addresses.allowRequests(h.clientAddress(r), 1):
			h.writeError(w, h.tooManyRequests())
		case r.Method == http.MethodOptions:
			w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
			w.Header().Set("Access-Control-Max-Age", "3600")
			w.WriteHeader(http.StatusNoContent)
		default:
			routes.ServeHTTP(w, r)
		}
	})
}

func (h *Host) tooManyRequests() error {
	return refuse(http.StatusTooManyRequests, "this address has made over %d requests in a minute, counting each seat", h.config.Limits.RequestsPerMinute)
}

func (h *Host) allowOrigin(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	w.Header().Set("Vary", "Origin")
	if !trust.AllowsOrigin(h.config.WebOrigins, origin) {
		return false
	}
	if origin != "" {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	return true
}

func (h *Host) serveList(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(usualPage)))
	if err != nil || limit < 1 || limit > maxPage {
		h.writeError(w, refuse(http.StatusBadRequest, "the limit must be a number from 1 to %d", maxPage))
		return
	}
	all := h.List()
	from, found := slices.BinarySearchFunc(all, Info{ID: query.Get("after")}, byID)
	if found {
		from++
	}
	page := ListPage{Rooms: append([]Info{}, all[from:min(from+limit, len(all))]...)}
	if from+limit < len(all) {
		page.Next = all[from+limit-1].ID
	}
	writeJSON(h, w, http.StatusOK, page)
}

func (h *Host) serveSeats(w http.ResponseWriter, r *http.Request, create bool) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	request, err := readRequest(w, r)
	request.Create = create
	if err == nil {
		err = h.logIn(ctx, &request, h.clientAddress(r))
	}
	var g grant
	if err == nil {
		g, err = h.place(ctx, request, func(request *Request) error { return h.mayCreate(ctx, request, h.clientAddress(r)) })
	}
	if g.Opened {
		h.addresses.chargeRoom(h.clientAddress(r))
	}
	if err != nil {
		h.writeError(w, err)
		return
	}
	writeJSON(h, w, http.StatusOK, g.Ticket)
}

// readRequest takes an empty body for an empty object.
func readRequest(w http.ResponseWriter, r *http.Request) (request Request, _ error) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(requestTimeout)) // not every server has deadlines
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&request)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return request, refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", maxBody)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return request, refuse(http.StatusBadRequest, "%.60s in the body is a JSON %s, and must be %s", cmp.Or(wrong.Field, "the request"), wrong.Value, jsonForm(wrong.Type))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return request, refuse(http.StatusBadRequest, "the body is not a request in JSON: %.200v", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return request, refuse(http.StatusBadRequest, "the body goes on after its JSON object")
	}
	return request, nil
}

func jsonForm(t reflect.Type) string {
	forms := map[reflect.Kind]string{reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.String: "a string", reflect.Slice: "an array"}
	return cmp.Or(forms[t.Kind()], "an object")
}

// logIn sets a request's Players.
func (h *Host) logIn(ctx context.Context, r *Request, from netip.Addr) error {
	party, auth := cmp.Or(r.Party, len(r.Logins), 1), h.config.Server.Auth
	if err := r.check(party); err != nil {
		return err
	}
	// With each seat counted, one address cannot hold all of a host's reservations.
	if !h.addresses.allowRequests(from, party-1) {
		return h.tooManyRequests()
	}
	r.Players = make([]Player, party)
	if auth == nil {
		return nil
	}
	if len(r.Logins) != party {
		return refuse(http.StatusUnauthorized, "this lobby needs a login token for each seat: logins has %d, and the party is %d", len(r.Logins), party)
	}
	for i, token := range r.Logins {
		login, err := server.RunAuth(ctx, func(ctx context.Context) (string, error) {
			return auth(ctx, tickwire.JoinRequest{Token: token, Spectator: r.Spectator})
		})
		switch {
		case err != nil:
			return h.refuseFor("Auth", http.StatusUnauthorized, fmt.Errorf("login %d: %w", i+1, err))
		case login.Identity != "" && slices.ContainsFunc(r.Players, func(p Player) bool { return p.Identity == login.Identity }):
			return refuse(http.StatusBadRequest, "login %d is for the same player as an earlier one", i+1)
		}
		r.Players[i] = Player(login)
	}
	return nil
}

func (h *Host) mayCreate(ctx context.Context, r *Request, from netip.Addr) error {
	if h.config.AllowCreate != nil {
		if err := core.Try(func() error { return h.config.AllowCreate(ctx, r) }); err != nil {
			return h.refuseFor("AllowCreate", http.StatusForbidden, err)
		}
	}
	if !h.addresses.allowRoom(from) {
		return refuse(http.StatusTooManyRequests, "this address has opened over %d rooms in a minute", h.config.Limits.RoomsPerMinute)
	}
	return nil
}

// refuseFor passes on the error of one of the game's functions, but keeps a panic to the log.
func (h *Host) refuseFor(name string, status int, err error) error {
	if core.IsPanic(err) {
		h.log.Error(name+" has failed", slog.Any("error", err))
		return refuse(http.StatusInternalServerError, "the lobby has failed: its log says why")
	}
	return refuse(status, "%v", err)
}

func (h *Host) writeError(w http.ResponseWriter, err error) {
	status := statusOf(err)
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(h, w, status, &Error{Message: err.Error()})
}

func writeJSON[T ListPage | Ticket | *Error](h *Host, w http.ResponseWriter, status int, body T) {
	h.mu.Lock()
	h.totals.Requests[status]++
	h.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}
