package quicnet_test

import (
	"bytes"
	"crypto/tls"
	"net"
	"testing"

	virtual "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// renamedSocket claims another address than the one at which it is reached.
type renamedSocket struct {
	net.PacketConn
	addr net.Addr
}

func (s renamedSocket) LocalAddr() net.Addr { return s.addr }

// takeOver starts a second listener, which gets the first one's packets from now on and believes
// that it has the given port.
func (w *world) takeOver(c quicnet.ServerConfig, port int) {
	addr := w.Addr().(*net.UDPAddr)
	w.router.RemoveNode(addr)
	c.Socket = renamedSocket{lossySocket{virtual.NewSimConn(addr, w.router)}, &net.UDPAddr{IP: addr.IP, Port: port}}
	l, err := quicnet.Listen("", c)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { assert.NoError(w.t, l.Close()) })
}

func TestClientsLearnOfARestartAtOnceWhereASecretOutlivesIt(t *testing.T) {
	certificate, _ := certificateFor(t, net.IPv4(127, 0, 0, 1))
	withKey := quicnet.ServerConfig{Certificate: certificate}
	withSecret := quicnet.ServerConfig{ResetSecret: bytes.Repeat([]byte{1}, 32)}
	later, _ := certificateFor(t, net.IPv4(127, 0, 0, 1))
	reloaded := quicnet.ServerConfig{Certificate: certificate, GetCertificate: func() *tls.Certificate { return later }}
	for name, c := range map[string]struct {
		before, after quicnet.ServerConfig
		port          int
		reset         bool
	}{
		"the certificate's key":          {withKey, withKey, 1, true},
		"the key that it started with":   {reloaded, withKey, 1, true},
		"a secret":                       {withSecret, withSecret, 1, true},
		"not another secret":             {withSecret, withKey, 1, false},
		"not another server that has it": {withSecret, withSecret, 9, false},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, c.before, func(t *testing.T, w *world) {
				client, server := w.join(quicnet.ClientConfig{})
				require.NoError(t, client.Send(nil, [][]byte{make([]byte, netsys.MaxDatagram)}))
				pass(10 * tick)
				d, _ := server.ReadDatagram()
				require.Len(t, d, netsys.MaxDatagram, "the largest datagram still fits")

				w.takeOver(c.after, c.port)
				require.NoError(t, client.Send(nil, [][]byte{make([]byte, 6)}), "the engine's shortest heartbeat")
				pass(tick)
				if !c.reset {
					assert.NoError(t, client.Err())
					return
				}
				requireReason(t, netsys.LinkFailed, client.Err())
				assert.ErrorContains(t, client.Err(), "restarted")
			})
		})
	}
}
