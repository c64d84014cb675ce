//go:build linux

package endtoend_test

import (
	"bytes"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/rooms"
)

func host(t *testing.T, flags string, more ...string) *server {
	t.Helper()
	return startServer(t, ordinary, "host --lobby 127.0.0.1:0 "+flags, more...)
}

func (s *server) lobbyBots(flags string) *process {
	return start(s.t, ordinary, "bots --json --bot walker --lobby "+s.LobbyURL+" "+flags)
}

func (s *server) lobby() rooms.Client {
	return rooms.Client{URL: s.LobbyURL, HTTP: &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}}
}

func (s *server) listed() int {
	page, err := s.lobby().List(s.t.Context(), "")
	require.NoError(s.t, err)
	return len(page.Rooms)
}

const playingRooms = `tickwire_rooms{state="playing"}`

func TestTwoHundredBotsPlayFiftyRoomsAndEachLeavesItsOutcomeAndRecording(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	outcomes, recordings := filepath.Join(dir, "outcomes"), filepath.Join(dir, "new", "rooms")
	h := host(t, "--room-size 4 --ticks 30 --outcomes", outcomes, "--record-dir", recordings)
	bots := h.lobbyBots("--bots 200").report(0)
	assert.True(t, bots.Converged)
	assert.Equal(t, 50, bots.Rooms)
	end := h.stop()
	assert.Equal(t, []int{50, 0, 200}, []int{end.Rooms, end.RoomsFailed, end.Joined})

	lines, err := os.ReadFile(outcomes)
	require.NoError(t, err)
	require.Equal(t, 50, bytes.Count(lines, []byte("\n")))
	type summary struct {
		Room      string
		StateHash string `json:"state_hash"`
	}
	var outcome, replayed summary
	require.NoError(t, json.NewDecoder(bytes.NewReader(lines)).Decode(&outcome))
	replay := start(t, ordinary, "replay --json", filepath.Join(recordings, outcome.Room+".twr"))
	require.Zero(t, replay.status())
	require.NoError(t, json.Unmarshal([]byte(replay.stdout.String()), &replayed))
	assert.Equal(t, outcome.StateHash, replayed.StateHash)
}

func TestOneRoomHasPlayersOfEveryTransportAndBotsInItsFreeSeats(t *testing.T) {
	slow(t)
	t.Parallel()
	h := host(t, "--room-size 5 --ticks 90 --ws 127.0.0.1:0 --start-after 4s --fill walker")
	swarms := map[string]*process{"quic": h.lobbyBots("--bots 1"), "tcp": h.lobbyBots("--bots 1 --net ws"), "udp": h.lobbyBots("--bots 1 --net ws+udp")}
	for lane, bots := range swarms {
		r := bots.report(0)
		assert.True(t, r.Converged)
		assert.Equal(t, 1, r.Lanes[lane])
	}
	end := h.stop()
	assert.Equal(t, []int{1, 5}, []int{end.Rooms, end.Joined})
}

func TestTheFirstSignalDrainsAndTheSecondStopsTheRooms(t *testing.T) {
	slow(t)
	t.Parallel()
	for _, flags := range []string{"--drain-for 1h", "--drain-for 3s"} {
		h := host(t, "--room-size 2 "+flags)
		bots := h.lobbyBots("--bots 2")
		h.await(playingRooms, 1)
		h.signal(syscall.SIGTERM)
		h.awaitLog("draining")
		if strings.HasSuffix(flags, "1h") {
			status, _ := h.get("/readyz")
			assert.Equal(t, http.StatusServiceUnavailable, status)
			h.lobbyBots("--bots 1").failsWith("the host is draining")
			h.awaitTicks(30)
			h.signal(syscall.SIGTERM)
		}
		assert.Equal(t, counts{"shutdown": 2}, h.report(0).Disconnects)
		assert.True(t, bots.report(0).Converged)
	}
}

func TestALobbyWithASecretNeedsALoginAndItsSeatsOpenNoServer(t *testing.T) {
	slow(t)
	t.Parallel()
	secret := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, bytes.Repeat([]byte("s"), 32), 0o600))
	issue := start(t, ordinary, "token --identity ada --token-secret-file", secret)
	require.Zero(t, issue.status())
	login := strings.TrimSpace(issue.stdout.String())

	h, s := host(t, "--room-size 1 --ticks 5 --token-secret-file", secret), serve(t, ordinary, "--token-secret-file", secret)
	h.lobbyBots("--bots 1").failsWith("needs a login token")
	h.bots(ordinary, "--bots 1 --token "+login).failsWith("not a seat's")
	assert.True(t, h.lobbyBots("--bots 1 --token "+login).report(0).Converged)
	ticket, err := h.lobby().Reserve(t.Context(), rooms.Request{Logins: []string{login}})
	require.NoError(t, err)
	s.bots(ordinary, "--bots 1 --token "+ticket.Tokens[0]).failsWith("unauthorized")
}

// broker is a real nats-server on loopback.
type broker struct {
	*natsserver.Server
	t    *testing.T
	port int
}

func newBroker(t *testing.T) *broker {
	slow(t)
	b := &broker{t: t, port: natsserver.RANDOM_PORT}
	b.up()
	b.port = b.Addr().(*net.TCPAddr).Port
	t.Cleanup(b.down)
	return b
}

// up starts with no storage from before.
func (b *broker) up() {
	var err error
	b.Server, err = natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: b.port, JetStream: true, StoreDir: b.t.TempDir(), NoSigs: true})
	require.NoError(b.t, err)
	b.Start()
	require.True(b.t, b.ReadyForConnections(patience))
}

func (b *broker) down() { b.Shutdown(); b.WaitForShutdown() }

func (b *broker) host(flags string) *server { return host(b.t, flags+" --nats "+b.ClientURL()) }

func TestInARollingDeployTheOtherHostTakesTheNewRoomsAndNoMatchIsCutShort(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	old := b.host("--room-size 2 --ticks 240")
	early := old.lobbyBots("--bots 4")
	old.await(playingRooms, 2)
	fresh := b.host("--room-size 2 --ticks 30")
	old.await("tickwire_hosts", 2)
	old.signal(syscall.SIGTERM)
	old.awaitLog("draining")
	late := old.lobbyBots("--bots 6")

	for _, bots := range []*process{early, late} {
		assert.Equal(t, "all ticks were played", bots.report(0).Reason)
	}
	assert.Equal(t, counts{"match_ended": 4}, old.report(0).Disconnects)
	assert.Equal(t, 3, fresh.stop().Rooms)
}

func TestMatchesGoOnWhileNATSRestartsAndAKilledHostsRoomsLeaveTheList(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	doomed := b.host("--room-size 2 --reserve-for 1h")
	ticket, err := doomed.lobby().Reserve(t.Context(), rooms.Request{Create: true, Properties: map[string]string{"mode": "doomed"}})
	require.NoError(t, err)
	survivor := b.host("--room-size 2")
	until(t, "the other's room", func() bool { return survivor.listed() == 1 })

	b.down()
	survivor.awaitLog("lost NATS")
	until(t, "the listing to expire", func() bool { return survivor.listed() == 0 })
	bots := survivor.lobbyBots("--bots 2")
	survivor.await(playingRooms, 1)
	b.up()
	until(t, "both rooms", func() bool { return survivor.listed() == 2 && doomed.listed() == 2 })
	joined, err := survivor.lobby().Reserve(t.Context(), rooms.Request{Code: ticket.Code})
	require.NoError(t, err)
	assert.Equal(t, doomed.Addr, joined.Addr)

	b.down()
	survivor.awaitTicks(30)
	b.up()
	until(t, "both rooms again", func() bool { return survivor.listed() == 2 })
	doomed.signal(syscall.SIGKILL)
	until(t, "the dead host's room to go", func() bool { return survivor.listed() == 1 })
	survivor.signal(syscall.SIGTERM)
	survivor.awaitLog("draining")
	assert.Zero(t, survivor.stop().RoomsFailed)
	assert.Equal(t, counts{"shutdown": 2}, bots.report(0).Disconnects)
}
