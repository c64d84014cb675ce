package quicnet_test

import (
	"net"
	"testing"
	"time"

	virtual "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// from configures a client on a new port of an address.
func (w *world) from(ip string) quicnet.ClientConfig {
	w.ports++
	socket := virtual.NewSimConn(&net.UDPAddr{IP: net.ParseIP(ip), Port: w.ports}, w.router)
	return quicnet.ClientConfig{Fingerprint: w.Fingerprint(), Socket: lossySocket{socket}}
}

func (w *world) requireRefused(ip string) {
	w.t.Helper()
	_, err := w.dial(w.from(ip))
	requireReason(w.t, netsys.Full, err)
	pass(tick) // or the refused attempt's last packet could take a place that is freed
}

func TestOneAddressThatKeepsDiallingLeavesRoomForOthers(t *testing.T) {
	inVirtualTime(t, quicnet.ServerConfig{MaxConns: 16, MaxAddressPending: 8}, func(t *testing.T, w *world) {
		for range 30 {
			_, _ = w.dial(w.from("127.0.0.2"))
		}
		w.join(w.from("127.0.0.1"))
		assert.Equal(t, quicnet.Refusals{Address: 22}, w.Refusals())
	})
}

func TestAConnectionCountsAgainstItsAddressUntilItIsAnsweredOrGone(t *testing.T) {
	inVirtualTime(t, quicnet.ServerConfig{MaxAddressPending: 1}, func(t *testing.T, w *world) {
		_, server := w.join(w.from("127.0.0.2"))
		w.requireRefused("127.0.0.2")
		require.NoError(t, server.Send([]byte("welcome"), nil))

		slow := w.from("127.0.0.2")
		slow.Conditions.Latency = 200 * ms
		_, server = w.join(slow)
		server.(contract.GoodbyeConn).CloseWithGoodbye([]byte("no token"), netsys.Disconnect{Reason: netsys.Unauthorized})
		w.requireRefused("127.0.0.2")
		pass(3 * time.Second)
		w.join(w.from("127.0.0.2"))
	})
}

func TestJoiningAndLeavingFromOneAddressHasARate(t *testing.T) {
	inVirtualTime(t, quicnet.ServerConfig{MaxAddressDials: 6}, func(t *testing.T, w *world) {
		visit := func(ip string) {
			client, server := w.join(w.from(ip))
			require.NoError(t, server.Send([]byte("welcome"), nil))
			client.Close()
			<-client.Done()
		}
		for range 6 {
			visit("127.0.0.2")
		}
		pass(2 * time.Second)
		visit("127.0.0.3")
		w.requireRefused("127.0.0.2")
		pass(8 * time.Second)
		visit("127.0.0.2")
		w.requireRefused("127.0.0.2")
		assert.Equal(t, quicnet.Refusals{Address: 2}, w.Refusals())
	})
}

func TestAnIPv6NetworkCountsAsOneAddress(t *testing.T) {
	inVirtualTime(t, quicnet.ServerConfig{MaxAddressPending: 1}, func(t *testing.T, w *world) {
		w.join(w.from("2001:db8:0:1::1"))
		w.requireRefused("2001:db8:0:1:ffff::2")
		w.join(w.from("2001:db8:0:2::1"))
	})
}

// deafSocket hears no answer, like a sender that gives an address that is not its own.
type deafSocket struct{ net.PacketConn }

func (s deafSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		if _, _, err := s.PacketConn.ReadFrom(p); err != nil {
			return 0, nil, err
		}
	}
}

func TestUnprovenHandshakesCannotUseUpAnAddress(t *testing.T) {
	for _, c := range []quicnet.ServerConfig{{MaxAddressPending: 8}, {MaxAddressDials: 8}} {
		inVirtualTime(t, c, func(t *testing.T, w *world) {
			for range 20 {
				deaf := w.from("127.0.0.2")
				deaf.Socket = deafSocket{deaf.Socket}
				go func() { _, _ = quicnet.Dial(t.Context(), w.Addr().String(), deaf) }()
			}
			pass(time.Second)
			w.join(w.from("127.0.0.2"))
			assert.Zero(t, w.Refusals())
			pass(10 * time.Second)
		})
	}
}
