package fanoutbench

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/transport/offload"
	"github.com/tickwire/tickwire/netsys"
)

const (
	plainALPN = "plain-fanout"
	// A plain datagram starts with its tick, and a tick's stream bytes with the tick and their length.
	tickSize, streamHeader = 4, 8
)

// plainSender is the baselines Plain and Batched: unmodified quic-go, with no engine. It sends what
// the engine sent, from prebuilt buffers, and spends no goroutine on a connection.
type plainSender struct {
	transport *quic.Transport
	arrivals  chan plainPeer
	peers     []plainPeer
	script    []output
	now       components.Tick
	sent      counters
	poll      context.Context

	datagram [netsys.MaxDatagram]byte
	stream   []byte
}

type plainPeer struct {
	conn   *quic.Conn
	stream *quic.Stream
}

func plainConfig() *quic.Config {
	// Without root, quic-go would print a warning about its buffers in the middle of the results.
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true")
	return &quic.Config{EnableDatagrams: true, KeepAlivePeriod: 3 * time.Second}
}

func listenLoopback() (*net.UDPConn, error) {
	return net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(loopback)))
}

// plainSocket opens a baseline's socket. batch is the server's or the client's function of package offload.
func plainSocket(b Baseline, batch func(offload.Socket, *net.UDPConn) offload.Socket) (net.PacketConn, error) {
	socket, err := listenLoopback()
	if err != nil {
		return nil, err
	}
	if b == Batched {
		return batch(socket, socket), nil
	}
	return socket, nil
}

func listenPlain(w Workload, b Baseline, script []output) (*plainSender, childConfig, error) {
	certificate, err := plainCertificate()
	if err != nil {
		return nil, childConfig{}, err
	}
	socket, err := plainSocket(b, offload.ForServer)
	if err != nil {
		return nil, childConfig{}, err
	}
	s := &plainSender{transport: &quic.Transport{Conn: socket}, arrivals: make(chan plainPeer, w.Players), script: script, poll: newPoll()}
	listener, err := s.transport.Listen(&tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{plainALPN}}, plainConfig())
	if err != nil {
		return nil, childConfig{}, errors.Join(err, socket.Close())
	}
	longest := streamHeader
	for _, out := range script {
		longest = max(longest, out.stream)
	}
	s.stream = make([]byte, longest)
	go s.accept(listener)
	return s, childConfig{
		Workload: w, Baseline: b, Addr: socket.LocalAddr().String(), Fingerprint: fingerprint(certificate.Certificate[0]),
	}, nil
}

func plainCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := new(x509.Certificate) // the clients pin it, so it needs no name or dates
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

func fingerprint(der []byte) string { return fmt.Sprintf("%x", sha256.Sum256(der)) }

func (s *plainSender) accept(listener *quic.Listener) {
	for range cap(s.arrivals) {
		conn, err := listener.Accept(context.Background())
		if err != nil {
			return
		}
		if stream, err := conn.OpenStream(); err == nil {
			s.arrivals <- plainPeer{conn, stream}
		}
	}
}

func (s *plainSender) admit() (int, error) {
	for len(s.arrivals) > 0 {
		s.peers = append(s.peers, <-s.arrivals)
	}
	return len(s.peers), nil
}

func (s *plainSender) tick() (components.Tick, error) {
	out := s.script[int(s.now)%len(s.script)]
	s.now++
	binary.LittleEndian.PutUint32(s.datagram[:], uint32(s.now))
	var stream []byte
	if out.stream > 0 {
		stream = s.stream[:max(out.stream, streamHeader)]
		binary.LittleEndian.PutUint32(stream, uint32(s.now))
		binary.LittleEndian.PutUint32(stream[tickSize:], uint32(len(stream)))
	}
	for _, p := range s.peers {
		s.readReplies(p)
		if err := s.send(p, stream, out.datagrams); err != nil {
			return 0, fmt.Errorf("plain quic-go: %w", err)
		}
	}
	return s.now, nil
}

func (s *plainSender) readReplies(p plainPeer) {
	for {
		d, _ := p.conn.ReceiveDatagram(s.poll) // a broken connection shows in send
		if d == nil {
			return
		}
		s.sent.replies++
		s.sent.replyBytes += uint64(len(d))
	}
}

func (s *plainSender) send(p plainPeer, stream []byte, sizes []int) error {
	// Write would wait for each client in turn, so it is only for when flow control has no room.
	if len(stream) > 0 && p.stream.TryWriteAll(stream) != nil {
		_ = p.stream.SetWriteDeadline(time.Now().Add(silenceLimit))
		if _, err := p.stream.Write(stream); err != nil {
			return err
		}
	}
	s.sent.expected += uint64(len(stream))
	for _, size := range sizes {
		d := s.datagram[:max(size, tickSize)]
		if err := p.conn.SendDatagram(d); err != nil {
			return err
		}
		s.sent.datagrams++
		s.sent.expected += uint64(len(d))
	}
	return nil
}

func (s *plainSender) counters() counters {
	c := s.sent
	for _, p := range s.peers {
		stats := p.conn.ConnectionStats()
		c.packets += stats.PacketsSent
		c.bytesOut += stats.BytesSent
		c.bytesIn += stats.BytesReceived
	}
	return c
}

func (s *plainSender) close() { _, _ = s.transport.Close(), s.transport.Conn.Close() }

// poll is a context that makes ReceiveDatagram return at once. So no goroutine wakes for a datagram,
// which is a saving that package quicnet has too.
type poll struct {
	context.Context
	done chan struct{}
}

func newPoll() poll {
	p := poll{context.Background(), make(chan struct{})}
	close(p.done)
	return p
}

func (p poll) Done() <-chan struct{} { return p.done }
