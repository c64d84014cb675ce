package rooms_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	mrand "math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/rooms"
)

// cluster is a directory in memory. It may lose and delay what it carries.
type cluster struct {
	mu      sync.Mutex
	members map[string]*member
	carried [][]byte
	// trouble, if set, says how long a message takes, and whether it is lost.
	trouble func() (time.Duration, bool)
}

type member struct {
	*cluster
	host   string
	hear   func(string, []byte)
	answer func([]byte) []byte
	// cutOff makes the host look dead.
	cutOff atomic.Bool
}

func (c *cluster) add(t *testing.T, config rooms.Config) (*site, *member) {
	m := &member{cluster: c}
	config.Directory = m
	return newSite(t, config), m
}

func (m *member) Join(host string, hear func(string, []byte), answer func([]byte) []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.host, m.hear, m.answer = host, hear, answer
	if m.members == nil {
		m.members = map[string]*member{}
	}
	m.members[host] = m
	return nil
}

// carry returns the hosts that a message can reach.
func (m *member) carry(message []byte) map[string]*member {
	m.mu.Lock()
	m.carried = append(m.carried, message)
	reached, delay, lost := maps.Clone(m.members), time.Duration(0), false
	if m.trouble != nil {
		delay, lost = m.trouble()
	}
	m.mu.Unlock()
	time.Sleep(delay)
	maps.DeleteFunc(reached, func(_ string, other *member) bool { return lost || m.cutOff.Load() || other.cutOff.Load() })
	return reached
}

func (m *member) Publish(_ context.Context, listing []byte) error {
	for _, other := range m.carry(listing) {
		other.hear(m.host, listing)
	}
	return nil
}

func (m *member) Ask(_ context.Context, host string, request []byte) ([]byte, error) {
	if other := m.carry(request)[host]; other != nil {
		if answer := other.answer(request); other.carry(answer)[m.host] != nil {
			return answer, nil
		}
	}
	return nil, errors.New("no answer")
}

func (m *member) Close() error {
	defer m.cutOff.Store(true)
	return m.Publish(context.Background(), nil)
}

func TestAnyLobbyPlacesPlayersOnAnyHostByLoadAndCarriesNoToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cluster
		auth := tickwire.ServerConfig{Auth: func(_ context.Context, r tickwire.JoinRequest) (string, error) {
			return r.Token[len("login of "):], nil
		}}
		a, _ := c.add(t, rooms.Config{Addr: "a:1", Seats: 2, Server: auth})
		b, _ := c.add(t, rooms.Config{Addr: "b:1", Seats: 2, Server: auth})
		hosts, placed, secrets := map[string]*site{"a:1": a, "b:1": b}, map[string]int{}, []string{"login of"}
		for i := range 6 {
			pass(2 * time.Second)
			first := a.reserve(rooms.Request{Create: true, Private: true, Logins: []string{fmt.Sprint("login of ada ", i)}})
			second := b.reserve(rooms.Request{Code: strings.ToLower(first.Code), Logins: []string{fmt.Sprint("login of bob ", i)}})
			at := hosts[first.Addr]
			at.join(first)
			at.join(second)
			pass(time.Second)
			assert.Len(t, at.peers(first.Room), 2)
			placed[first.Addr]++
			secrets = append(secrets, first.Tokens[0], second.Tokens[0])
		}
		assert.Equal(t, map[string]int{"a:1": 3, "b:1": 3}, placed)
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, secret := range secrets {
			assert.NotContains(t, string(bytes.Join(c.carried, nil)), secret)
		}
	})
}

func TestADeadHostsRoomsLeaveTheListWithinTenSecondsAndGetNoPlayersMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cluster
		dead, link := c.add(t, rooms.Config{Addr: "dead:1", ReserveFor: time.Hour})
		dead.reserve(rooms.Request{})
		live, _ := c.add(t, rooms.Config{Addr: "live:1"})
		pass(2 * time.Second)
		require.Len(t, live.List(), 1)
		link.cutOff.Store(true)
		ticket := live.reserve(rooms.Request{})
		assert.Equal(t, "live:1", ticket.Addr)
		pass(10 * time.Second)
		require.Len(t, live.List(), 1)
		assert.Equal(t, ticket.Room, live.List()[0].ID)
	})
}

var seeds = flag.Uint64("seeds", 10, "how many seeds the test of faults runs")

// The seed fixes what is asked for and what goes wrong. The order of goroutines is the scheduler's.
func TestNoSeatIsGivenTwiceAndNoMatchIsCutShortUnderSeededFaults(t *testing.T) {
	for seed := uint64(1); seed <= *seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { playFaults(t, seed) }) })
	}
}

func playFaults(t *testing.T, seed uint64) {
	const seats = 4
	chance, network := mrand.New(mrand.NewPCG(seed, 0)), mrand.New(mrand.NewPCG(seed, 1))
	c := cluster{trouble: func() (time.Duration, bool) {
		return time.Duration(network.IntN(200)) * time.Millisecond, network.IntN(10) == 0
	}}
	var sites []*site
	var links []*member
	for i := range 3 {
		s, link := c.add(t, rooms.Config{Addr: strconv.Itoa(i), Seats: seats, ReserveFor: 3 * time.Second, StartAfter: 2 * time.Second, Server: ticks(60)})
		sites, links = append(sites, s), append(links, link)
	}
	var asking sync.WaitGroup
	var converged atomic.Int32
	for i := range 60 {
		pass(time.Duration(chance.IntN(300)) * time.Millisecond)
		links[chance.IntN(len(links))].cutOff.Store(chance.IntN(5) == 0)
		if i == 30 {
			sites[0].Drain()
		}
		request := rooms.Request{Party: 1 + chance.IntN(3)}
		if chance.IntN(8) == 0 {
			request.Create, request.Private, request.Settings = true, true, json.RawMessage(`{"Fault": "panic"}`)
		}
		lobby, comes, twice := sites[chance.IntN(len(sites))].lobby, chance.IntN(5) > 0, chance.IntN(4) == 0
		asking.Go(func() {
			ticket, err := lobby.Reserve(t.Context(), request)
			if refusal, ok := errors.AsType[*rooms.Error](err); ok && refusal.Status == http.StatusServiceUnavailable {
				return
			}
			if !assert.NoError(t, err) || !comes {
				return
			}
			assert.Len(t, ticket.Tokens, request.Party)
			host, _ := strconv.Atoi(ticket.Addr)
			if twice {
				ticket.Tokens = append(ticket.Tokens, ticket.Tokens[0])
			}
			admitted := 0
			for _, p := range sites[host].join(ticket) {
				why, _ := errors.AsType[*netsys.Disconnect](p.wait())
				if p.ID() != 0 {
					admitted++
				}
				// A room may end between its ticket and the join.
				if why != nil && !request.Create {
					assert.Contains(t, []netsys.Reason{netsys.Unauthorized, netsys.MatchEnded}, why.Reason, why.Detail)
				}
				if p.Converged() {
					converged.Add(1)
				}
			}
			assert.LessOrEqual(t, admitted, request.Party)
		})
	}
	asking.Wait()
	pass(10 * time.Second)
	assert.Greater(t, converged.Load(), int32(30))
	for _, s := range sites {
		stats := s.Stats()
		assert.Zero(t, stats.Waiting+stats.Playing+stats.Ending+stats.Players+stats.Reservations+int(stats.Disconnects[netsys.Full]), "%+v", stats)
		assert.Len(t, s.ended(), int(stats.Opened))
		for _, r := range s.ended() {
			assert.LessOrEqual(t, len(r.Identities), seats)
			assert.True(t, r.Ticks == 60 || len(r.Identities) == 0 || r.Err != nil && r.Room.Settings() != nil, "%s was cut short: %+v", r.Room.ID(), r)
		}
	}
}

func TestAHostThatNeedsLoginsTakesNoPlayersFromOneThatDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cluster
		open, _ := c.add(t, rooms.Config{Addr: "open:1"})
		c.add(t, rooms.Config{Addr: "guarded:1", Server: tickwire.ServerConfig{Auth: func(context.Context, tickwire.JoinRequest) (string, error) {
			return "", errors.New("nobody")
		}}})
		for range 4 {
			pass(2 * time.Second)
			assert.Equal(t, "open:1", open.reserve(rooms.Request{Create: true}).Addr)
		}
	})
}

func TestANewRoomHasTheDefaultsOfTheHostThatOpensIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cluster
		old, _ := c.add(t, rooms.Config{Seats: 8, Server: tickwire.ServerConfig{Settings: json.RawMessage(`{"Goal": 5}`)}})
		fresh, _ := c.add(t, rooms.Config{Seats: 4, Server: tickwire.ServerConfig{Settings: json.RawMessage(`{"Goal": 7}`)}})
		old.reserve(rooms.Request{Party: 8})
		pass(2 * time.Second)
		old.Drain()
		fresh.inRoom(old.reserve(rooms.Request{}).Room, func(r *rooms.Room) {
			assert.Equal(t, []int{4, 7}, []int{r.Info().Seats, rules.Get(r.Server().World).Goal})
		})
	})
}
