package tournamenttest_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/testgame"
)

// holdingMatch starts a worker, and returns once that is in its nth match, which lasts until release.
func holdingMatch(t *testing.T, n int, flags string) (release func()) {
	reached, released := make(chan bool), make(chan bool)
	start(t, onMatch(testgame.New(), func(match int) {
		if match == n {
			close(reached)
			select {
			case <-released:
			case <-t.Context().Done():
			}
		}
	}), "worker --jobs 1 --bot-timeout 5m"+flags)
	select {
	case <-reached:
	case <-time.After(patience):
		require.Fail(t, "the worker got no match")
	}
	return func() { close(released) }
}

func TestWorkersThatStayUpKeepAShorterLease(t *testing.T) {
	t.Parallel()
	const line = short + " --matches 1"
	b, dir := newBroker(t, &server.Options{}), t.TempDir()
	first := spawn(t, "0", line+b.flag()+" --nats-lease 1h --out", dir).says(waiting)
	js, streams := b.streams()
	results, err := js.Consumer(t.Context(), streams[0].Config.Name, "results")
	require.NoError(t, err)
	assert.Equal(t, 5*time.Second, results.CachedInfo().Config.AckWait, "a lost result does not wait for the lease")

	held, release := context.WithCancel(t.Context())
	defer release()
	begun := make(chan bool, 100)
	start(t, onMatch(testgame.New(), func(int) { begun <- true; <-held.Done() }), "worker --jobs 3"+b.flag())
	<-begun
	first.end()
	resumed := start(t, testgame.New(), line+b.flag()+" --nats-lease 2s --out", dir)
	<-begun // a resumed tournament queues its open matches anew

	// Two jobs renew 24 times in three seconds. The third job would take a match whose lease ran out.
	var renewals atomic.Int64
	_, err = js.Conn().Subscribe("$JS.ACK.>", func(*nats.Msg) { renewals.Add(1) })
	require.NoError(t, err)
	require.Eventually(t, func() bool { return renewals.Load() >= 24 || len(begun) > 0 }, patience, 5*time.Millisecond)
	assert.Empty(t, begun, "a healthy match was handed out again")
	release()
	assert.Equal(t, call(t, line).summary(), resumed.summary())
}

func TestAServerBefore210IsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"worker", short} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		go greetAsVersion29(listener)
		call(t, command+" --nats", listener.Addr().String()).failsWith(1, "is nats-server 2.9.10", "needs 2.10")
	}
}

func greetAsVersion29(listener net.Listener) {
	conn, err := listener.Accept()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, `INFO {"version":"2.9.10","proto":1,"headers":true,"max_payload":1048576,"jetstream":true}`+"\r\n")
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		if lines.Text() == "PING" {
			fmt.Fprint(conn, "PONG\r\n")
		}
	}
}

// newCluster starts so many nodes, and returns once they have a leader that knows them all.
func newCluster(t *testing.T, size int) (nodes []*broker) {
	var routes []string
	var reserved []net.Listener
	for range size {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		reserved, routes = append(reserved, listener), append(routes, "nats://"+listener.Addr().String())
	}
	for i, listener := range reserved {
		require.NoError(t, listener.Close())
		nodes = append(nodes, newBroker(t, &server.Options{
			ServerName: fmt.Sprint("node", i), Routes: server.RoutesFromStr(strings.Join(routes, ",")),
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port},
		}))
	}
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(nodes, func(b *broker) bool { return len(b.JetStreamClusterPeers()) == size })
	}, patience, 10*time.Millisecond)
	return nodes
}

func TestATournamentOutlivesTheNodeThatLeadsItsStream(t *testing.T) {
	t.Parallel()
	nodes, dir := newCluster(t, 3), t.TempDir()
	r := start(t, testgame.New(), three+nodes[0].flag()+lease+" --out", dir)
	release := holdingMatch(t, 20, nodes[1].flag())
	_, streams := nodes[0].streams()
	require.Equal(t, 3, streams[0].Config.Replicas)
	nodes[slices.IndexFunc(nodes, func(b *broker) bool { return b.Name() == streams[0].Cluster.Leader })].down()
	release()
	assert.Equal(t, call(t, three).summary(), r.summary())
	eachOnce(t, dir, 60)
}

func TestATournamentStartsInAClusterThatHasJustLostItsLeader(t *testing.T) {
	t.Parallel()
	nodes := newCluster(t, 3)
	leader := slices.IndexFunc(nodes, (*broker).JetStreamIsLeader)
	nodes[leader].down()
	left := nodes[(leader+1)%3]
	start(t, testgame.New(), "worker"+left.flag())
	assert.True(t, call(t, short+left.flag()).summary().Complete)
}

func TestAClusterTooSmallForReplicasWorksWithAWarning(t *testing.T) {
	t.Parallel()
	b := newCluster(t, 2)[0]
	start(t, testgame.New(), "worker"+b.flag())
	r := call(t, short+b.flag())
	assert.True(t, r.summary().Complete)
	assert.Contains(t, r.stderr.String(), "refuses 3 replicas")
}

// limited starts a server whose configuration has limits for JetStream and for the account of all users.
func limited(t *testing.T, serverLimits, accountLimits string) *broker {
	options := &server.Options{}
	require.NoError(t, options.ProcessConfigString(fmt.Sprintf(`
		jetstream { limits { %s } }
		accounts { A { users: [{user: a, password: a}], jetstream { %s } } }
		no_auth_user: a`, serverLimits, accountLimits)))
	return newBroker(t, options)
}

func TestATournamentFitsTheLimitsOfItsAccountAndServer(t *testing.T) {
	t.Parallel()
	for _, limits := range [][2]string{
		{"", "max_bytes_required: true"},
		{"", "max_bytes_required: true, disk_max_stream_bytes: 3MB"},
		{"", "max_bytes_required: true, max_file: 600KB"},
		{"", "max_ack_pending: 2"},
		{"max_ack_pending: 2", "max_streams: 1"},
		{"max_request_batch: 4", "max_streams: 1"},
	} {
		t.Run(limits[0]+"; "+limits[1], func(t *testing.T) {
			t.Parallel()
			b, dir := limited(t, limits[0], limits[1]), t.TempDir()
			killed := spawn(t, "0", three+b.flag()+" --out", dir)
			require.Eventually(t, func() bool { return killed.stderr.String() != "" }, patience, 5*time.Millisecond)
			require.Contains(t, killed.end().stderr.String(), waiting)
			start(t, testgame.New(), "worker --jobs 4"+b.flag())
			assert.Equal(t, call(t, three).summary(), call(t, three+b.flag()+" --out", dir).summary())
		})
	}
}

func TestAnAccountTooSmallForAStreamIsToldWhatItNeeds(t *testing.T) {
	t.Parallel()
	call(t, short+limited(t, "", "max_bytes_required: true, max_file: 100KB").flag()).failsWith(1, "needs 512 KiB")
}

func TestTheFullStreamOfAKilledTournamentHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	b, dir := limited(t, "", "max_bytes_required: true, disk_max_stream_bytes: 512KB"), t.TempDir()
	spawn(t, "0", short+b.flag()+" --out", dir).says(waiting).end()
	js, streams := b.streams()
	for size := 1 << 18; size > 0; size /= 2 {
		_, err := js.Publish(t.Context(), streams[0].Config.Subjects[1], make([]byte, size))
		if err != nil {
			require.ErrorAs(t, err, new(*jetstream.APIError))
		}
	}
	start(t, testgame.New(), "worker --jobs 1"+b.flag()).says("maximum bytes exceeded")
	assert.True(t, call(t, short+b.flag()+" --matches 1").summary().Complete)
	assert.True(t, call(t, short+b.flag()+" --out", dir).summary().Complete)
}
