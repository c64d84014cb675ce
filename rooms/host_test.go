package rooms_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/rooms"
)

func TestQuickMatchesFillOneRoomAfterAnother(t *testing.T) {
	inSite(t, rooms.Config{Seats: 4, Server: ticks(30)}, func(t *testing.T, s *site) {
		var players []*player
		for range 20 {
			players = append(players, s.join(s.reserve(rooms.Request{}))...)
		}
		requireConverged(t, players...)
		pass(time.Second)
		seeds, hashes := map[uint64]bool{}, map[string]bool{}
		for _, r := range s.ended() {
			require.NoError(t, r.Err)
			assert.Len(t, r.Standings, 4)
			assert.Equal(t, 30, r.Ticks)
			seeds[r.Room.Seed()], hashes[r.StateHash] = true, true
		}
		assert.Len(t, seeds, 5)
		assert.Len(t, hashes, 5)
		stats := s.Stats()
		assert.Equal(t, [4]uint64{5, 20, 150, 20}, [4]uint64{stats.Started, stats.Joined, stats.Ticks, stats.Disconnects[netsys.MatchEnded]})
		assert.Empty(t, s.List())
	})
}

func TestEachRoomHasItsOwnSettingsOverTheHosts(t *testing.T) {
	inSite(t, rooms.Config{Seats: 1, Server: tickwire.ServerConfig{Ticks: 5, Settings: []byte(`{"goal":7,"Fault":"none"}`)}}, func(t *testing.T, s *site) {
		for settings, want := range map[string]Rules{``: {7, "none"}, `null`: {7, "none"}, `{"Goal":9}`: {9, "none"}} {
			p := s.join(s.reserve(rooms.Request{Create: true, Settings: json.RawMessage(settings)}))[0]
			requireConverged(t, p)
			assert.Equal(t, want, rules.Get(p.World))
		}
	})
}

func TestASeatIsHeldForATimeAndThenFreed(t *testing.T) {
	inSite(t, rooms.Config{Seats: 2, ReserveFor: 5 * time.Second}, func(t *testing.T, s *site) {
		ticket := s.reserve(rooms.Request{Party: 2})
		s.connect(tickwire.ClientConfig{Token: ticket.Tokens[0]})
		pass(4 * time.Second)
		s.refused(rooms.Request{Code: ticket.Code}, http.StatusConflict, "has 0 free seats")
		pass(2 * time.Second)
		assert.ErrorContains(t, s.connect(tickwire.ClientConfig{Token: ticket.Tokens[1]}).wait(), "its reservation has run out")
		assert.Equal(t, ticket.Room, s.reserve(rooms.Request{}).Room)
	})
}

func TestAnEmptyRoomCloses(t *testing.T) {
	inSite(t, rooms.Config{Seats: 1, KeepEmpty: 3 * time.Second}, func(t *testing.T, s *site) {
		ticket := s.reserve(rooms.Request{})
		p := s.join(ticket)[0]
		pass(time.Second)
		p.leave()
		pass(2 * time.Second)
		assert.Len(t, s.List(), 1)
		pass(2 * time.Second)
		require.Len(t, s.ended(), 1)
		assert.Equal(t, "the room was empty", s.ended()[0].Reason)
		s.refused(rooms.Request{Code: ticket.Code}, http.StatusNotFound, "no such room")
	})
}

func TestARoomThatFailsOrLagsDoesSoAlone(t *testing.T) {
	inSite(t, rooms.Config{Seats: 1, Server: ticks(40 * 30)}, func(t *testing.T, s *site) {
		open := func(fault string) rooms.Request {
			return rooms.Request{Create: true, Settings: fmt.Appendf(nil, `{"Fault":%q}`, fault)}
		}
		s.refused(open("set-up"), http.StatusInternalServerError, "could not be set up")
		failing := slices.Concat(s.join(s.reserve(open("panic"))), s.join(s.reserve(open("error"))), s.join(s.reserve(open("hang"))))
		s.join(s.reserve(open("slow")))
		start := time.Now()
		requireConverged(t, s.join(s.reserve(open("")))...)
		assert.Less(t, time.Since(start), 41*time.Second, "it skipped no tick")
		for _, p := range failing {
			assert.Error(t, p.wait())
		}
		pass(time.Second)
		var causes string
		for _, r := range s.ended() {
			causes += fmt.Sprintln(r.Err)
		}
		for _, cause := range []string{"no track", "a runner fell", "the track is flooded", "a tick has taken over 30s"} {
			assert.Contains(t, causes, cause)
		}
		assert.EqualValues(t, 4, s.Stats().Failed)
	})
}

func TestADrainingHostFinishesItsRoomsAndOpensNone(t *testing.T) {
	inSite(t, rooms.Config{Seats: 2, Server: ticks(150)}, func(t *testing.T, s *site) {
		ready := func() int {
			w := httptest.NewRecorder()
			s.Health().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/readyz", http.NoBody))
			return w.Code
		}
		players := s.join(s.reserve(rooms.Request{Party: 2}))
		players = append(players, s.join(s.reserve(rooms.Request{}))...)
		pass(time.Second)
		assert.Equal(t, http.StatusOK, ready())
		s.Drain()
		assert.Equal(t, http.StatusServiceUnavailable, ready())
		players = append(players, s.join(s.reserve(rooms.Request{}))...) // the waiting room may still fill
		s.refused(rooms.Request{}, http.StatusServiceUnavailable, "draining")
		<-s.stopped
		requireConverged(t, players...)
		require.Len(t, s.ended(), 2)
		for _, r := range s.ended() {
			assert.Equal(t, 150, r.Ticks)
		}
	})
}

func TestBotsTakeTheFreeSeatsOfARoomThatStartsEarly(t *testing.T) {
	bot := func(i int) (string, func(*tickwire.Client) error) { return fmt.Sprint("bot-", i), nil }
	inSite(t, rooms.Config{Seats: 4, StartAfter: 3 * time.Second, Bot: bot, Server: tickwire.ServerConfig{Auth: logIn}}, func(t *testing.T, s *site) {
		ticket := s.reserve(rooms.Request{Logins: []string{"ann"}})
		p := s.join(ticket)[0]
		pass(2 * time.Second)
		assert.Equal(t, rooms.Waiting, s.List()[0].State)
		pass(2 * time.Second)
		assert.Equal(t, rooms.Playing, s.List()[0].State)
		assert.Len(t, s.peers(ticket.Room), 4)
		s.refused(rooms.Request{Code: ticket.Code, Logins: []string{"bob"}}, http.StatusConflict, "0 free seats")
		p.leave()
		pass(2 * time.Second)
		assert.Len(t, s.ended(), 1, "bots alone keep no room open")
	})
}

func TestTheGameStartsClosesAndDescribesItsRoom(t *testing.T) {
	inSite(t, rooms.Config{}, func(t *testing.T, s *site) {
		ticket := s.reserve(rooms.Request{Party: 2})
		s.join(ticket)
		s.inRoom(ticket.Room, func(r *rooms.Room) {
			r.Start()
			r.SetOpen(false)
			assert.NoError(t, r.SetProperty("map", "<b>dunes</b>"))
			assert.ErrorContains(t, r.SetProperty("map", "a\nb"), "control character")
		})
		pass(time.Second)
		assert.Equal(t, []rooms.Info{{ID: ticket.Room, Players: 2, Seats: 8, State: rooms.Playing, Properties: map[string]string{"map": "<b>dunes</b>"}}}, s.List())
		s.refused(rooms.Request{Room: ticket.Room}, http.StatusConflict, "takes no more players")
		assert.NotEqual(t, ticket.Room, s.reserve(rooms.Request{}).Room)
	})
}

func TestPlayersMoveToAnotherRoomAsWhoTheyAre(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var tokens []string
	inSite(t, rooms.Config{Seats: 3, Server: tickwire.ServerConfig{Logger: logger}}, func(t *testing.T, s *site) {
		hub := s.reserve(rooms.Request{Party: 3})
		players := s.join(hub)
		pass(time.Second)
		before := s.peers(hub.Room)
		refusal := make(chan error, 1)
		s.inRoom(hub.Room, func(r *rooms.Room) {
			r.Move([]components.PeerID{1, 2}, rooms.Request{Create: true, Private: true, Seats: 2}, nil)
			r.Move([]components.PeerID{3}, rooms.Request{Code: "NOWHERE"}, func(err error) { refusal <- err })
		})
		require.ErrorContains(t, <-refusal, "no such room")
		var next rooms.Ticket
		for _, p := range players[:2] {
			var moved bool
			next, moved = rooms.Moved(p.wait())
			require.True(t, moved)
			s.join(next)
			tokens = append(tokens, next.Tokens[0])
		}
		pass(time.Second)
		after := s.peers(next.Room)
		require.Len(t, after, 2)
		assert.ElementsMatch(t, []string{before[0].Identity, before[1].Identity}, []string{after[0].Identity, after[1].Identity})
		assert.Len(t, s.peers(hub.Room), 1)
	})
	assert.Contains(t, log.String(), "reason=moved")
	assert.NotContains(t, log.String(), tokens[0])
}

func TestAResumeSecretFindsItsRoom(t *testing.T) {
	inSite(t, rooms.Config{Seats: 1, Server: tickwire.ServerConfig{Ticks: 150, ResumeGrace: 3 * time.Second}}, func(t *testing.T, s *site) {
		s.join(s.reserve(rooms.Request{}))
		ticket := s.reserve(rooms.Request{})
		p := s.join(ticket)[0]
		pass(time.Second)
		p.conn.Close()
		require.Error(t, p.wait())
		pass(time.Second)
		s.refused(rooms.Request{Code: ticket.Code}, http.StatusConflict, "0 free seats")
		assert.ErrorContains(t, s.connect(tickwire.ClientConfig{Resume: ticket.Room + ".GUESS"}).wait(), "no session to resume")
		assert.ErrorContains(t, s.connect(tickwire.ClientConfig{Resume: "elsewhere.GUESS"}).wait(), "no session to resume")
		requireConverged(t, s.connect(tickwire.ClientConfig{Resume: p.ResumeSecret(), Revision: 1}))
	})
}

func TestAnOutcomesLineKeepsItsKeys(t *testing.T) {
	var file bytes.Buffer
	inSite(t, rooms.Config{Seats: 1, Outcomes: &file, Server: tickwire.ServerConfig{Ticks: 3, Auth: logIn}}, func(t *testing.T, s *site) {
		request := rooms.Request{Logins: []string{"ann"}, Properties: map[string]string{"mode": "sprint"}, Settings: []byte(`{"Goal":5}`)}
		requireConverged(t, s.connect(tickwire.ClientConfig{Name: "Ann", Token: s.reserve(request).Tokens[0]}))
	})
	sample, err := os.ReadFile("testdata/outcomes-1.jsonl")
	require.NoError(t, err)
	random := regexp.MustCompile(`"(room|ended|state_hash)":"[^"]+"|"seed":\d+`)
	assert.Equal(t, random.ReplaceAllString(string(sample), "$1"), random.ReplaceAllString(file.String(), "$1"))
}

func TestABadConfigIsRefusedByName(t *testing.T) {
	for want, c := range map[string]rooms.Config{
		"Addr is empty":    {},
		"is negative":      {Addr: "a:1", Seats: -1},
		"not a web origin": {Addr: "a:1", WebOrigins: []string{"example"}},
		"the tick rate":    {Addr: "a:1", Server: tickwire.ServerConfig{TickRate: 999}},
		"unknown field":    {Addr: "a:1", Server: tickwire.ServerConfig{Settings: []byte(`{"Gaol":1}`)}},
	} {
		_, err := rooms.NewHost(laps(), make(port), c)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMatchThatEndsWaitsForItsMoveWhichGoesOnceAndToAnotherRoom(t *testing.T) {
	slowSetUp := func(*rooms.Room) error { time.Sleep(time.Second); return nil }
	inSite(t, rooms.Config{Setup: slowSetUp, Server: tickwire.ServerConfig{WaitFor: 1}}, func(t *testing.T, s *site) {
		first := s.reserve(rooms.Request{})
		p := s.join(first)[0]
		pass(time.Second)
		for _, end := range []bool{false, true} {
			s.inRoom(first.Room, func(r *rooms.Room) {
				r.Move([]components.PeerID{1}, rooms.Request{}, func(err error) { t.Error(err) })
				if end {
					r.Server().End("the level is done")
				}
			})
		}
		next, moved := rooms.Moved(p.wait())
		require.True(t, moved)
		assert.NotEqual(t, first.Room, next.Room)
		assert.EqualValues(t, 2, s.Stats().Opened)
	})
}

func TestAnOutcomesCallbackThatHangsDoesNotKeepTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, err := rooms.NewHost(laps(), make(port), rooms.Config{
			Addr: "host:1", Server: tickwire.ServerConfig{Logger: quiet}, OnOutcome: func(rooms.Result) { <-t.Context().Done() },
		})
		require.NoError(t, err)
		_, err = host.Reserve(t.Context(), rooms.Request{Players: make([]rooms.Player, 1)})
		require.NoError(t, err)
		host.Drain()
		assert.NoError(t, host.Run(t.Context()))
	})
}
