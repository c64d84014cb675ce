package offload

import (
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/ipv4"
)

func TestAnAddressSurvivesTheKernelsForm(t *testing.T) {
	for _, text := range []string{"192.0.2.1:4433", "[2001:db8::1]:1", "[fe80::1%7]:65535"} {
		addr, err := net.ResolveUDPAddr("udp", text)
		require.NoError(t, err)
		var s sockaddr
		s.set(addr)
		assert.Equal(t, text, s.get().String())
	}
}

func TestAServerAnswersTheAddressThatItRead(t *testing.T) {
	for name, c := range map[string]struct{ bound, dialled net.IP }{
		"IPv4":                     {net.IPv4(127, 0, 0, 1), net.IPv4(127, 0, 0, 1)},
		"IPv6":                     {net.IPv6loopback, net.IPv6loopback},
		"IPv4 to a socket of both": {nil, net.IPv4(127, 0, 0, 1)},
	} {
		t.Run(name, func(t *testing.T) {
			raw, err := net.ListenUDP("udp", &net.UDPAddr{IP: c.bound})
			if err != nil && name == "IPv6" {
				t.Skip("this machine has no IPv6")
			}
			require.NoError(t, err)
			server, ok := ForServer(raw, raw).(*serverSocket)
			if !ok {
				t.Skip("this kernel has no segmentation offload")
			}
			client, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: c.dialled, Port: raw.LocalAddr().(*net.UDPAddr).Port})
			require.NoError(t, err)
			defer func() { assert.NoError(t, client.Close()) }()
			_, err = client.Write([]byte("ping"))
			require.NoError(t, err)

			into := []ipv4.Message{{Buffers: [][]byte{make([]byte, 16)}}}
			_, err = server.ReadBatch(into, 0)
			require.NoError(t, err)
			assert.Equal(t, "ping", string(into[0].Buffers[0][:into[0].N]))
			assert.Equal(t, client.LocalAddr().String(), into[0].Addr.String())

			_, _, err = server.WriteMsgUDP([]byte("pong"), nil, into[0].Addr.(*net.UDPAddr))
			require.NoError(t, err)
			assert.Equal(t, "pong", string(reader(t, client, false)()))

			require.NoError(t, server.Close())
			_, err = server.ReadBatch(into, 0)
			assert.ErrorIs(t, err, net.ErrClosed)
		})
	}
}

func TestOnlyABusyServerLeavesItsSocketToFill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		arrived := 0
		g := batchReader{readBatch: func([]ipv4.Message) (int, error) { return arrived, nil }}
		var paused []bool
		for _, arrived = range []int{1, 1, 2, 8, 8, 1, 1, 1} {
			start := time.Now()
			_, err := g.read(make([]ipv4.Message, 8))
			require.NoError(t, err)
			paused = append(paused, time.Since(start) > 0)
		}
		assert.Equal(t, []bool{false, false, false, true, false, false, true, false}, paused)
	})
}
