package wsnet_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/wstest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

func TestOverTCPAStallBuildsNoQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := wstest.New(t, wsnet.ServerConfig{NoUDP: true})
		tcp := n.DialTCP()
		client, server := n.Connect(wsnet.ClientConfig{Conn: tcp})
		tick := 0
		play := func(ticks int) (got []byte) {
			for range ticks {
				tick++
				require.NoError(t, server.Send([]byte{1}, [][]byte{{byte(tick)}}))
				n.Step()
				got = append(got, bytes.Join(datagramsOf(client), nil)...)
			}
			return got
		}
		require.Len(t, play(second), second)
		resume := tcp.Stall()
		assert.Empty(t, play(5*second))
		resume()
		synctest.Wait()
		assert.LessOrEqual(t, len(datagramsOf(client)), second/2, "only those from before the stall showed")
		next := byte(tick + 1)
		assert.Equal(t, []byte{next}, play(1))
		assert.Len(t, client.ReadStream(nil), tick, "the stream loses nothing")
		assert.Greater(t, server.Stats().DatagramsDropped, uint64(4*second))
	})
}

func TestAGoodbyeOvertakesAStreamThatIsNotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := wstest.New(t, wsnet.ServerConfig{}).Connect(wsnet.ClientConfig{})
		require.NoError(t, server.Send(make([]byte, 1<<20), nil))
		why := netsys.Disconnect{Reason: netsys.Kicked, Detail: "too rude"}
		server.CloseWithGoodbye([]byte("goodbye"), why)
		<-client.Done()
		assert.Less(t, len(client.ReadStream(nil)), 1<<20)
		require.Error(t, client.Err())
		got, said := client.PeerGoodbye()
		assert.True(t, said)
		assert.Equal(t, why, got)
	})
}

// dialRaw opens a WebSocket on which the test writes the records itself.
func dialRaw(t *testing.T, n *wstest.Network, origin string) (*websocket.Conn, int) {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return n.DialTCP(), nil }}
	ws, response, _ := websocket.Dial(t.Context(), "ws://game/tickwire/1", &websocket.DialOptions{ //nolint:bodyclose // Dial does
		HTTPClient: &http.Client{Transport: transport}, HTTPHeader: http.Header{"Origin": {origin}},
	})
	require.NotNil(t, response)
	if ws != nil {
		t.Cleanup(func() { _ = ws.CloseNow() })
	}
	return ws, response.StatusCode
}

func TestOnlyPagesOfAnAllowedOriginMayJoin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := wstest.New(t, wsnet.ServerConfig{Plain: true, WebOrigins: []string{"https://Play.example.com/"}})
		for origin, want := range map[string]int{
			"": http.StatusSwitchingProtocols, "https://play.example.com": http.StatusSwitchingProtocols,
			"https://example.com": http.StatusForbidden, "http://game": http.StatusForbidden,
		} {
			_, status := dialRaw(t, n, origin)
			assert.Equal(t, want, status, origin)
		}
	})
}

func TestASlowOrSilentHandshakeIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, start := wstest.New(t, wsnet.ServerConfig{Plain: true}), time.Now()
		silent, slow := n.DialTCP(), n.DialTCP()
		ws, _ := dialRaw(t, n, "")
		for _, b := range []byte("GET /tickwire/1 HTTP/1.1\r\n") {
			if _, err := slow.Write([]byte{b}); err != nil {
				break
			}
			time.Sleep(300 * time.Millisecond)
		}
		_, _ = io.ReadAll(silent)
		_, _ = io.ReadAll(slow)
		_, _, err := ws.Read(t.Context())
		require.Error(t, err)
		assert.LessOrEqual(t, time.Since(start), 6*time.Second, "five seconds, and one for the last words")
		time.Sleep(time.Second)
		synctest.Wait()
		assert.Equal(t, wsnet.Refusals{Unfit: 3}, n.Listener.Refusals())
	})
}

func TestOneAddressCannotHoldEveryHandshake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := wstest.New(t, wsnet.ServerConfig{MaxAddressPending: 2})
		_, answered := n.Connect(wsnet.ClientConfig{})
		require.NoError(t, answered.Send([]byte("welcome"), nil))
		n.Connect(wsnet.ClientConfig{})
		n.Connect(wsnet.ClientConfig{})
		_, err := n.Dial(wsnet.ClientConfig{})
		require.Error(t, err)
		assert.Equal(t, wsnet.Refusals{Address: 1}, n.Listener.Refusals())
	})
}

func TestAMessageThatIsNotTheProtocolEndsTheConnectionByName(t *testing.T) {
	largest := append([]byte{0, 0xfc, 0xff, 3}, make([]byte, 65532)...)
	for want, messages := range map[string][][]byte{
		"malformed: bad WebSocket message: it ends in the middle":    {{1, 5, 0}},
		"malformed: bad WebSocket message: a datagram has 1151":      {append([]byte{1, 0xff, 8}, make([]byte, 1151)...)},
		"over_limit: a WebSocket message has over 256 records":       {bytes.Repeat([]byte{99, 0}, 257)},
		"malformed: bad WebSocket message: it gives credit for more": {{2, 1, 1}},
		"malformed: bad WebSocket message: it offers a lane":         {{8, 0}},
		"past its end or its credit":                                 {largest, largest, largest, largest, largest},
		"over_limit: a WebSocket message is over the limit":          {make([]byte, 65537)},
	} {
		synctest.Test(t, func(t *testing.T) {
			n := wstest.New(t, wsnet.ServerConfig{Plain: true})
			ws, _ := dialRaw(t, n, "")
			ws.CloseRead(t.Context())
			for _, message := range append([][]byte{{99, 1, 0, 0, 1, 7}}, messages...) {
				_ = ws.Write(t.Context(), websocket.MessageBinary, message)
			}
			synctest.Wait()
			server, ok := n.Listener.Accept()
			require.True(t, ok)
			assert.EqualValues(t, 7, server.ReadStream(nil)[0], "an unknown record is passed over")
			assert.ErrorContains(t, server.Err(), want)
		})
	}
}

func TestAClientThatFloodsRecordsHasToWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ws, _ := dialRaw(t, wstest.New(t, wsnet.ServerConfig{Plain: true}), "")
		records := 0
		for start := time.Now(); time.Since(start) < 2*time.Second; records += 256 {
			require.NoError(t, ws.Write(t.Context(), websocket.MessageBinary, bytes.Repeat([]byte{99, 0}, 256)))
			require.Less(t, records, 25_000)
		}
	})
}
