package quicnet_test

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// resolveToLoopback gives every name the addresses 127.0.0.1 and ::1, with no query leaving the process.
func resolveToLoopback(t *testing.T) {
	system := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = system })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() { assert.NoError(t, answerQuery(server)) }()
		return client, nil
	}}
}

func answerQuery(conn net.Conn) error {
	defer conn.Close()
	var size uint16
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return err
	}
	query := make([]byte, size)
	if _, err := io.ReadFull(conn, query); err != nil {
		return err
	}
	var m dnsmessage.Message
	if err := m.Unpack(query); err != nil {
		return err
	}
	q := m.Questions[0]
	var body dnsmessage.ResourceBody = &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}
	if q.Type == dnsmessage.TypeAAAA {
		body = &dnsmessage.AAAAResource{AAAA: [16]byte{15: 1}}
	}
	m.Response, m.Answers = true, []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: body}}
	answer, err := m.Pack()
	if err == nil {
		_, err = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
	}
	return err
}

// onePortOfBothFamilies returns sockets on 127.0.0.1 and ::1, which answer nothing unless they are served.
func onePortOfBothFamilies(t *testing.T) (sockets map[string]net.PacketConn, port string) {
	v6, err := net.ListenPacket("udp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6:", err)
	}
	t.Cleanup(func() { _ = v6.Close() })
	port = strconv.Itoa(v6.LocalAddr().(*net.UDPAddr).Port)
	v4, err := net.ListenPacket("udp", "127.0.0.1:"+port)
	if err != nil {
		return onePortOfBothFamilies(t)
	}
	t.Cleanup(func() { _ = v4.Close() })
	return map[string]net.PacketConn{"IPv4": v4, "IPv6": v6}, port
}

func TestDialFindsAServerOfEitherFamily(t *testing.T) {
	resolveToLoopback(t)
	for _, family := range []string{"IPv4", "IPv6"} {
		t.Run(family, func(t *testing.T) {
			sockets, port := onePortOfBothFamilies(t)
			l := listenForPages(t, quicnet.ServerConfig{Socket: sockets[family]})
			own, err := net.ListenPacket("udp", net.JoinHostPort(l.Addr().(*net.UDPAddr).IP.String(), "0"))
			require.NoError(t, err)
			for _, c := range []struct {
				host   string
				socket net.PacketConn
			}{{"game.test.", own}, {"game.test.", nil}, {"", nil}} {
				conn, err := quicnet.Dial(t.Context(), c.host+":"+port, quicnet.ClientConfig{Fingerprint: l.Fingerprint(), Socket: c.socket})
				require.NoError(t, err, c)
				require.NoError(t, conn.Send([]byte{0}, nil))
				require.Eventually(t, func() bool { _, ok := l.Accept(); return ok }, 10*time.Second, ms)
				conn.Close()
				<-conn.Done()
			}

			_, err = quicnet.Dial(t.Context(), "game.test.:"+port, quicnet.ClientConfig{})
			requireReason(t, netsys.Untrusted, err)
			assert.ErrorContains(t, err, l.Addr().String())
		})
	}
}

func TestAFailedDialNamesEveryAddressThatItTried(t *testing.T) {
	resolveToLoopback(t)
	_, port := onePortOfBothFamilies(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err := quicnet.Dial(ctx, "game.test.:"+port, quicnet.ClientConfig{})
	requireReason(t, netsys.TimedOut, err)
	assert.ErrorContains(t, err, "game.test.:"+port+" (127.0.0.1:"+port+", [::1]:"+port+")")
}
