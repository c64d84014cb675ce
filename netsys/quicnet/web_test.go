package quicnet_test

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

const pageOrigin = "https://play.example.com"

func listenForPages(t *testing.T, c quicnet.ServerConfig) *quicnet.Listener {
	l, err := quicnet.Listen("127.0.0.1:0", c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

// dialAsPage returns the status of the answer, or 0 if the handshake failed.
func dialAsPage(t *testing.T, l *quicnet.Listener, path, origin string) (*webtransport.Session, int) {
	transport := &webtransport.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	t.Cleanup(func() { _ = transport.Close() })
	answer, session, err := transport.Dial(t.Context(), "https://"+l.Addr().String()+path, http.Header{"Origin": {origin}}) //nolint:bodyclose // the body is the session
	if err == nil {
		t.Cleanup(func() { _ = session.CloseWithError(0, "") })
	}
	if answer == nil {
		return nil, 0
	}
	return session, answer.StatusCode
}

func joinAsPage(t *testing.T, l *quicnet.Listener) (*webtransport.Session, *webtransport.Stream, netsys.Conn) {
	session, status := dialAsPage(t, l, "/tickwire/1", pageOrigin)
	require.Equal(t, http.StatusOK, status)
	stream, conn := greet(t, l, session)
	return session, stream, conn
}

func greet(t *testing.T, l *quicnet.Listener, session *webtransport.Session) (*webtransport.Stream, netsys.Conn) {
	stream, err := session.OpenStream()
	require.NoError(t, err)
	_, err = stream.Write([]byte("hello"))
	require.NoError(t, err)
	var conn netsys.Conn
	var heard []byte
	require.Eventually(t, func() bool {
		if conn == nil {
			conn, _ = l.Accept()
			return false
		}
		heard = conn.ReadStream(heard)
		return string(heard) == "hello"
	}, 10*time.Second, time.Millisecond)
	return stream, conn
}

func TestAPageHasBothLanesAndHearsTheGoodbye(t *testing.T) {
	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{"HTTPS://Play.example.com:443/"}})
	session, stream, conn := joinAsPage(t, l)

	require.NoError(t, conn.Send(nil, [][]byte{make([]byte, netsys.MaxDatagram)}))
	d, err := session.ReceiveDatagram(t.Context())
	require.NoError(t, err)
	assert.Len(t, d, netsys.MaxDatagram)
	require.NoError(t, session.SendDatagram([]byte("input")))
	require.Eventually(t, func() bool {
		d, _ := conn.ReadDatagram()
		return string(d) == "input"
	}, 10*time.Second, time.Millisecond)
	assert.Positive(t, conn.Stats().RTT)

	long := make([]byte, 1<<20)
	require.NoError(t, conn.Send(long, nil))
	conn.Close()
	heard, err := io.ReadAll(stream)
	require.NoError(t, err)
	assert.Len(t, heard, len(long))
	require.NoError(t, stream.Close())
	_, err = session.AcceptUniStream(t.Context())
	require.NoError(t, err, "the server's receipt")
	receipt, err := session.OpenUniStream()
	require.NoError(t, err)
	_ = receipt.Close() // the server may have closed at its first byte
	<-conn.(*quicnet.Conn).Done()
	requireReason(t, netsys.Left, conn.Err())
}

func TestAPageThatClosesItsSessionHasLeft(t *testing.T) {
	session, _, conn := joinAsPage(t, listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{"*"}}))
	require.NoError(t, session.CloseWithError(0, ""))
	<-conn.(*quicnet.Conn).Done()
	requireReason(t, netsys.Left, conn.Err())
}

func TestAPagesCloseCodeOutlivesTheWritesThatItFails(t *testing.T) {
	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{"*"}})
	for range 10 {
		// The connection outlives the session, as a browser's does.
		trust := &tls.Config{InsecureSkipVerify: true, NextProtos: []string{http3.NextProtoH3}}
		config := &quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true}
		raw, err := quic.DialAddr(t.Context(), l.Addr().String(), trust, config)
		require.NoError(t, err)
		client, err := new(webtransport.Transport).NewClientConn(raw)
		require.NoError(t, err)
		_, session, err := client.Dial(t.Context(), "https://"+l.Addr().String()+"/tickwire/1", nil) //nolint:bodyclose // the body is the session
		require.NoError(t, err)
		_, conn := greet(t, l, session)
		require.NoError(t, conn.Send(make([]byte, 4<<20), nil))
		require.NoError(t, session.CloseWithError(3, ""))
		<-conn.(*quicnet.Conn).Done()
		require.EqualError(t, conn.Err(), "left: the page was closed")
	}
}

func TestPagesAreRefusedUnlessTheirOriginIsAllowed(t *testing.T) {
	_, status := dialAsPage(t, listenOnLoopback(t), "/tickwire/1", pageOrigin)
	assert.Zero(t, status, "HTTP/3 is off by default")

	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{pageOrigin}})
	for _, origin := range []string{"http://play.example.com", pageOrigin + ":8443", pageOrigin + ".example.org", "null"} {
		_, status = dialAsPage(t, l, "/tickwire/1", origin)
		assert.Equal(t, http.StatusForbidden, status, origin)
	}
	_, status = dialAsPage(t, l, "/tickwire/2", pageOrigin)
	assert.Equal(t, http.StatusNotFound, status)
	_, accepted := l.Accept()
	assert.False(t, accepted)
}

func TestPagesAndRawClientsShareThePortAndItsLimit(t *testing.T) {
	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{pageOrigin}, MaxConns: 2})
	crowd(t, l, 1, netsys.Conditions{})
	joinAsPage(t, l)
	_, status := dialAsPage(t, l, "/tickwire/1", pageOrigin)
	assert.Zero(t, status)
	assert.EqualValues(t, 1, l.Refusals().Full)
}

func TestASecondRequestEndsTheConnection(t *testing.T) {
	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{pageOrigin}})
	trust := &tls.Config{InsecureSkipVerify: true, NextProtos: []string{http3.NextProtoH3}}
	conn, err := quic.DialAddr(t.Context(), l.Addr().String(), trust, &quic.Config{EnableDatagrams: true})
	require.NoError(t, err)
	client := http.Client{Transport: new(http3.Transport).NewClientConn(conn)}
	answer, err := client.Get("https://" + l.Addr().String())
	require.NoError(t, err)
	require.NoError(t, answer.Body.Close())
	assert.Equal(t, http.StatusNotFound, answer.StatusCode)
	_, err = client.Get("https://" + l.Addr().String()) //nolint:bodyclose // there is no answer
	require.Error(t, err)
	<-conn.Context().Done()
	assert.ErrorContains(t, context.Cause(conn.Context()), "one request")
}

func TestAMistypedOriginIsRefusedAtOnce(t *testing.T) {
	for _, origin := range []string{"", "example.com", "https://example.com/play", "ftp://example.com", "https://*.example.com"} {
		_, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: []string{origin}})
		assert.ErrorContains(t, err, "is not a web origin", origin)
	}
}

func TestTheSelfSignedCertificateCanBePinnedForThirteenDays(t *testing.T) {
	assert.WithinDuration(t, time.Now().Add(13*24*time.Hour), listenOnLoopback(t).PinnedUntil(), time.Hour)
}

// Safari is reported to refuse a server whose settings lack these limits.
func TestPagesAreToldTheirSessionsLimits(t *testing.T) {
	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{pageOrigin}})
	trust := &tls.Config{InsecureSkipVerify: true, NextProtos: []string{http3.NextProtoH3}}
	conn, err := quic.DialAddr(t.Context(), l.Addr().String(), trust, &quic.Config{EnableDatagrams: true})
	require.NoError(t, err)
	defer func() { _ = conn.CloseWithError(0, "") }()
	client := new(http3.Transport).NewClientConn(conn)
	<-client.ReceivedSettings()
	for name, id := range map[string]uint64{"data": 0x2b61, "unidirectional streams": 0x2b64, "bidirectional streams": 0x2b65} {
		assert.Positive(t, client.Settings().Other[id], name)
	}
}

func TestAPageThatObeysItsSessionsLimitsCanSendOnAndOn(t *testing.T) {
	l := listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{"*"}})
	transport := &webtransport.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		Config:          &webtransport.Config{MaxIncomingStreams: 1, MaxIncomingUniStreams: 2, MaxIncomingData: 1 << 20},
	}
	defer transport.Close()
	_, session, err := transport.Dial(t.Context(), "https://"+l.Addr().String()+"/tickwire/1", nil) //nolint:bodyclose // the body is the session
	require.NoError(t, err)
	defer func() { _ = session.CloseWithError(0, "") }()
	stream, conn := greet(t, l, session)
	const size = 4 << 20
	go func() { _, _ = stream.Write(make([]byte, size)) }()
	var heard []byte
	require.Eventually(t, func() bool { heard = conn.ReadStream(heard); return len(heard) == size }, 20*time.Second, ms)
}

func TestAPagesDatagramsWaitForTheTickAsANativeClientsDo(t *testing.T) {
	session, _, conn := joinAsPage(t, listenForPages(t, quicnet.ServerConfig{WebOrigins: []string{"*"}}))
	for i := range 100 {
		require.NoError(t, session.SendDatagram([]byte{byte(i)}))
	}
	awaitQuiet(t, conn)
	for i := range 100 {
		d, _ := conn.ReadDatagram()
		require.Equal(t, []byte{byte(i)}, d)
	}

	const sent = 200
	for range sent {
		require.NoError(t, session.SendDatagram(make([]byte, 1000)))
	}
	awaitQuiet(t, conn)
	kept := 0
	for _, ok := conn.ReadDatagram(); ok; _, ok = conn.ReadDatagram() {
		kept++
	}
	assert.Equal(t, 128, kept)
	assert.Positive(t, conn.Stats().DatagramsDropped)
}

// awaitQuiet returns once nothing has arrived between two looks. Reading would make room in the queue.
func awaitQuiet(t *testing.T, conn netsys.Conn) {
	var received uint64
	require.Eventually(t, func() bool {
		before := received
		received = conn.Stats().BytesReceived
		return received == before
	}, 10*time.Second, 200*ms)
}
