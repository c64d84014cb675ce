package rooms_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/token"
	"github.com/tickwire/tickwire/rooms"
)

// logIn takes any token but "bad" for the player's name.
func logIn(ctx context.Context, r tickwire.JoinRequest) (string, error) {
	if r.Token == "bad" {
		return "", errors.New("who are you?")
	}
	return r.Token, tickwire.SetPeerData(ctx, "the data of "+r.Token)
}

func TestUnderConcurrentJoinsNoSeatIsGivenTwiceAndNoPartyIsSplit(t *testing.T) {
	const seed, joins = 1, 1000
	t.Log("seed", seed)
	inSite(t, rooms.Config{Seats: 6}, func(t *testing.T, s *site) {
		random, tickets := rand.New(rand.NewPCG(seed, 0)), make([]rooms.Ticket, joins)
		var asking sync.WaitGroup
		for i := range tickets {
			party := 1 + random.IntN(4)
			asking.Go(func() {
				var err error
				tickets[i], err = s.lobby.Reserve(t.Context(), rooms.Request{Party: party})
				assert.NoError(t, err)
				assert.Len(t, tickets[i].Tokens, party)
			})
		}
		asking.Wait()
		seats, given := map[string]bool{}, map[string]int{}
		for _, ticket := range tickets {
			for _, token := range ticket.Tokens {
				claims := jwt.MapClaims{}
				_, _, err := jwt.NewParser().ParseUnverified(token, claims)
				require.NoError(t, err)
				require.Equal(t, ticket.Room, claims["room"])
				seat := fmt.Sprint(claims["room"], " ", claims["seat"])
				require.False(t, seats[seat])
				seats[seat] = true
				given[ticket.Room]++
			}
		}
		for _, room := range s.List() {
			require.Equal(t, given[room.ID], room.Players)
			require.LessOrEqual(t, room.Players, 6)
		}
	})
}

func TestAQuickMatchTakesTheFullestOpenRoomWithItsProperties(t *testing.T) {
	inSite(t, rooms.Config{Seats: 4}, func(t *testing.T, s *site) {
		create := func(party int, private bool, mode string) rooms.Ticket {
			return s.reserve(rooms.Request{Create: true, Party: party, Private: private, Properties: map[string]string{"mode": mode, "name": "x"}})
		}
		small, large, other, private := create(1, false, "duel"), create(2, false, "duel"), create(3, false, "race"), create(3, true, "duel")
		duel := map[string]string{"mode": "duel"}
		assert.Equal(t, small.Room, s.reserve(rooms.Request{Properties: duel, Party: 3}).Room)
		assert.Equal(t, large.Room, s.reserve(rooms.Request{Properties: duel}).Room)
		assert.Equal(t, large.Room, s.reserve(rooms.Request{}).Room, "of two that are as full, the older")
		assert.Equal(t, other.Room, s.reserve(rooms.Request{}).Room)

		assert.Len(t, s.List(), 3)
		s.refused(rooms.Request{Room: private.Room}, http.StatusNotFound, "no such room")
		assert.Equal(t, private.Room, s.reserve(rooms.Request{Code: " " + strings.ToLower(private.Code)}).Room)
	})
}

func TestTheListComesInPages(t *testing.T) {
	inSite(t, rooms.Config{}, func(t *testing.T, s *site) {
		for range 230 {
			s.reserve(rooms.Request{Create: true})
		}
		var all []rooms.Info
		for page, pages := (rooms.ListPage{}), 0; pages == 0 || page.Next != ""; pages++ {
			var err error
			page, err = s.lobby.List(t.Context(), page.Next)
			require.NoError(t, err)
			require.LessOrEqual(t, len(page.Rooms), 100)
			all = append(all, page.Rooms...)
		}
		assert.Len(t, all, 230)
		assert.Equal(t, s.List(), all)
	})
}

func TestASeatInheritsItsLogin(t *testing.T) {
	inSite(t, rooms.Config{Seats: 2, Server: tickwire.ServerConfig{Auth: logIn}}, func(t *testing.T, s *site) {
		s.refused(rooms.Request{}, http.StatusUnauthorized, "a login token for each seat")
		s.refused(rooms.Request{Party: 2, Logins: []string{"ann"}}, http.StatusUnauthorized, "logins has 1, and the party is 2")
		s.refused(rooms.Request{Logins: []string{"ann", "bad"}}, http.StatusUnauthorized, "login 2: who are you?")
		s.refused(rooms.Request{Logins: []string{"ann", "ann"}}, http.StatusBadRequest, "the same player")
		assert.Zero(t, s.Stats().Opened)

		ticket := s.reserve(rooms.Request{Logins: []string{"ann", "bob"}})
		assert.ErrorContains(t, s.connect(tickwire.ClientConfig{Token: "ann"}).wait(), "the token is not a seat's")
		s.join(ticket)
		pass(time.Second)
		for i, p := range s.peers(ticket.Room) {
			name := []string{"ann", "bob"}[i]
			assert.Equal(t, [2]string{name, "the data of " + name}, [2]string{p.Identity, p.Data})
		}
		assert.Equal(t, 2, s.Stats().Players)
	})
}

func TestASeatsTokenOpensOnlyItsSeatAndOnlyOnce(t *testing.T) {
	inSite(t, rooms.Config{Server: tickwire.ServerConfig{Spectators: true}}, func(t *testing.T, s *site) {
		ticket := s.reserve(rooms.Request{Party: 2})
		refusal := func(c tickwire.ClientConfig) error { return s.connect(c).wait() }
		first, second := strings.Split(ticket.Tokens[0], "."), strings.Split(ticket.Tokens[1], ".")
		assert.ErrorContains(t, refusal(tickwire.ClientConfig{}), "ask its lobby")
		assert.ErrorContains(t, refusal(tickwire.ClientConfig{Token: first[0] + "." + second[1] + "." + first[2]}), "was altered")
		assert.ErrorContains(t, refusal(tickwire.ClientConfig{Token: ticket.Tokens[0], Spectator: true}), "the other role")
		assert.ErrorContains(t, newSite(t, rooms.Config{}).connect(tickwire.ClientConfig{Token: ticket.Tokens[0]}).wait(), "another host")
		key, err := token.NewKey("laps", make([]byte, 32))
		require.NoError(t, err)
		_, err = key.Verify(ticket.Tokens[0])
		require.Error(t, err)

		s.join(ticket)
		pass(time.Second)
		assert.ErrorContains(t, refusal(tickwire.ClientConfig{Token: ticket.Tokens[0]}), "has been taken")
		peers := s.peers(ticket.Room)
		assert.Equal(t, 2, s.List()[0].Players)
		assert.Empty(t, peers, "the room still waits")
	})
}

func TestASpectatorTakesNoSeat(t *testing.T) {
	inSite(t, rooms.Config{Seats: 1, Server: tickwire.ServerConfig{Spectators: true, Ticks: 60}}, func(t *testing.T, s *site) {
		ticket := s.reserve(rooms.Request{})
		s.join(ticket)
		watching := s.reserve(rooms.Request{Room: ticket.Room, Spectator: true})
		assert.Equal(t, 1, s.List()[0].Players)
		assert.Empty(t, watching.Code, "a spectator is not told how to take a seat")
		assert.ErrorContains(t, s.connect(tickwire.ClientConfig{Token: watching.Tokens[0]}).wait(), "the other role")
		requireConverged(t, s.connect(tickwire.ClientConfig{Token: watching.Tokens[0], Spectator: true}))
	})
}

func TestTheGameDecidesWhoMayCreateWhat(t *testing.T) {
	allow := func(_ context.Context, r *rooms.Request) error {
		switch r.Players[0].Identity {
		case "guest":
			return errors.New("guests may only join")
		case "crash":
			panic("a secret")
		}
		r.Seats = 2
		return nil
	}
	inSite(t, rooms.Config{AllowCreate: allow, Server: tickwire.ServerConfig{Auth: logIn}}, func(t *testing.T, s *site) {
		s.refused(rooms.Request{Create: true, Logins: []string{"guest"}}, http.StatusForbidden, "guests may only join")
		s.refused(rooms.Request{Logins: []string{"guest"}}, http.StatusForbidden, "guests may only join")
		s.refused(rooms.Request{Logins: []string{"crash"}}, http.StatusInternalServerError, "its log says why")
		ticket := s.reserve(rooms.Request{Logins: []string{"member"}})
		assert.Equal(t, ticket.Room, s.reserve(rooms.Request{Logins: []string{"guest"}}).Room)
		assert.Equal(t, 2, s.List()[0].Seats)
	})
}

func (s *site) serve(method, target, body, from string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	r.RemoteAddr = from
	for pair := range slices.Chunk(header, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	s.Lobby().ServeHTTP(w, r)
	return w
}

func TestABadRequestIsToldItsCauseAndOpensNoRoom(t *testing.T) {
	inSite(t, rooms.Config{}, func(t *testing.T, s *site) {
		for body, want := range map[string]string{
			`{`:                          "400 the body is not a request",
			`{} {}`:                      "400 the body goes on",
			`[]`:                         "400 the request in the body is a JSON array",
			`{"prvate":true}`:            `400 the body is not a request in JSON: json: unknown field "prvate"`,
			`{"properties":{"level":3}}`: "is a JSON number, and must be a string",
			`{"properties":{"":"x"}}`:    "400 the name of the property",
			`{"properties":{"a":"\n"}}`:  "400 the property \"a\" has a control character",
			`{"party":-1}`:               "400 the party has -1 players",
			`{"party":2000000000}`:       "400 the party has 2000000000 players",
			`{"party":9}`:                "400 a party of 9 does not fit a room of 8",
			`{"seats":9}`:                "400 the room would have 9 seats",
			`{"settings":[]}`:            "400 settings: they must be a JSON object",
			`{"settings":{"Gaol":1}}`:    `400 settings: json: unknown field "Gaol"`,
			`{"settings":{"Goal":101}}`:  "400 settings: ",
			`{"code":"X"}`:               "400 a new room gets its code",
			`{"spectator":true}`:         "400 a spectator must name a room",
			`{"code":"` + strings.Repeat("x", 200_000): "413 the body is over the limit",
		} {
			w := s.serve(http.MethodPost, "/rooms", body, "192.0.2.1:1")
			var answer rooms.Error
			require.NoError(t, json.Unmarshal(w.Body.Bytes(), &answer))
			assert.Contains(t, fmt.Sprint(w.Code, " ", answer.Message), want)
		}
		assert.Equal(t, http.StatusBadRequest, s.serve(http.MethodGet, "/rooms?limit=0", "", "192.0.2.1:1").Code)
		assert.Equal(t, http.StatusNotFound, s.serve(http.MethodGet, "/", "", "192.0.2.1:1").Code)
		assert.Zero(t, s.Stats().Opened)
		assert.Equal(t, http.StatusOK, s.serve(http.MethodPost, "/rooms/join", "", "192.0.2.1:1").Code, "no body is a quick match")
	})
}

func TestRoomsAndReservationsHaveLimits(t *testing.T) {
	inSite(t, rooms.Config{Limits: rooms.Limits{Rooms: 2, Reservations: 5}}, func(t *testing.T, s *site) {
		s.reserve(rooms.Request{Create: true})
		s.reserve(rooms.Request{Create: true})
		s.refused(rooms.Request{Create: true}, http.StatusServiceUnavailable, "its limit of 2 rooms")
		s.refused(rooms.Request{Party: 4}, http.StatusServiceUnavailable, "its limit of 5 reservations")
		s.reserve(rooms.Request{Party: 3})
	})
	inSite(t, rooms.Config{Limits: rooms.Limits{RoomsPerMinute: 1}}, func(t *testing.T, s *site) {
		s.reserve(rooms.Request{})
		s.reserve(rooms.Request{})
		s.refused(rooms.Request{Create: true}, http.StatusTooManyRequests, "over 1 rooms")
	})
}

func TestAForwardedAddressCountsOnlyFromANamedProxy(t *testing.T) {
	c := rooms.Config{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, Limits: rooms.Limits{RequestsPerMinute: 1}}
	inSite(t, c, func(t *testing.T, s *site) {
		for i, step := range []struct {
			from, forwarded string
			allowed         bool
		}{
			{"192.0.2.1:1", "203.0.113.1", true}, {"192.0.2.1:2", "203.0.113.2", false},
			{"10.0.0.1:1", "203.0.113.1", true}, {"10.0.0.1:1", "203.0.113.2", true},
			{"10.0.0.1:1", "203.0.113.9, 203.0.113.1, 10.0.0.2", false},
			{"[2001:db8::1]:1", "", true}, {"[2001:db8::2]:1", "", false}, {"[2001:db8:1::1]:1", "", true},
		} {
			w := s.serve(http.MethodGet, "/rooms", "", step.from, "X-Forwarded-For", step.forwarded)
			assert.Equal(t, step.allowed, w.Code == http.StatusOK, "step %d", i)
		}
	})
}

func TestOnlyPagesOfAnAllowedOriginMayUseTheLobby(t *testing.T) {
	inSite(t, rooms.Config{WebOrigins: []string{"https://play.example.com"}}, func(t *testing.T, s *site) {
		assert.Equal(t, http.StatusForbidden, s.serve(http.MethodPost, "/rooms", "{}", "192.0.2.1:1", "Origin", "https://example.org").Code)
		assert.Zero(t, s.Stats().Opened)
		for _, method := range []string{http.MethodOptions, http.MethodPost} {
			w := s.serve(method, "/rooms", "{}", "192.0.2.1:1", "Origin", "https://play.example.com")
			assert.Less(t, w.Code, 300)
			assert.Equal(t, "https://play.example.com", w.Header().Get("Access-Control-Allow-Origin"))
		}
	})
}

func TestOneAddressCannotHoldAllOfAHostsReservations(t *testing.T) {
	inSite(t, rooms.Config{Server: tickwire.ServerConfig{Spectators: true}}, func(t *testing.T, s *site) {
		crowd := rooms.Request{Room: s.reserve(rooms.Request{}).Room, Spectator: true, Party: 64}
		for range 63 {
			s.reserve(crowd)
		}
		s.refused(crowd, http.StatusTooManyRequests, "counting each seat")
		assert.Less(t, s.Stats().Reservations, 16384/2)
	})
}

func TestAQuickMatchGetsNoRulesThatItDidNotAskFor(t *testing.T) {
	inSite(t, rooms.Config{}, func(t *testing.T, s *site) {
		odd := s.reserve(rooms.Request{Create: true, Settings: json.RawMessage(`{"Goal": 99, "Fault": ""}`)})
		assert.NotEqual(t, odd.Room, s.reserve(rooms.Request{}).Room)
		assert.Equal(t, odd.Room, s.reserve(rooms.Request{Settings: json.RawMessage(`{"Fault":"","Goal":99}`)}).Room)
		s.refused(rooms.Request{Code: " "}, http.StatusBadRequest, "blank")
	})
}

func TestARoomWhoseSetUpFailsCountsAgainstItsAddress(t *testing.T) {
	inSite(t, rooms.Config{Limits: rooms.Limits{RoomsPerMinute: 1}}, func(_ *testing.T, s *site) {
		s.refused(rooms.Request{Create: true, Settings: json.RawMessage(`{"Fault": "set-up"}`)}, http.StatusInternalServerError, "set up")
		s.refused(rooms.Request{Create: true}, http.StatusTooManyRequests, "rooms in a minute")
	})
}
