//go:build linux

package endtoend_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

func TestOffendersLeaveAndTheOthersPlayOn(t *testing.T) {
	slow(t)
	s := serve(t, ordinary, "--timeout 3s --resume-grace 0s --max-calls 300")
	honest := s.bots(ordinary, "--bots 4 --bot walker --bot shouter")
	frozen, killed := s.bots(ordinary, "--bots 1"), s.bots(ordinary, "--bots 1")
	s.await("tickwire_joins_total", 6)

	frozen.signal(syscall.SIGSTOP)
	killed.signal(syscall.SIGKILL)
	flooder, garbling := s.bots(ordinary, "--bots 1 --bot flooder"), start(t, garbler, s.Addr+" "+s.Fingerprint)
	sendNoise(t, s.Addr)
	flooder.failsWith("over_limit")
	assert.Zero(t, garbling.status())
	s.await(disconnects("timed_out"), 2)

	served := s.stop()
	assert.Equal(t, counts{"timed_out": 2, "over_limit": 1, "malformed": len(garbage()), "shutdown": 4}, served.Disconnects)
	assert.True(t, honest.report(0).Converged)
	// A tick that waited for any of them would lose seconds. A busy machine loses moments.
	assert.Greater(t, float64(served.Ticks)/served.WallSeconds, 25.0, "ticks a second")

	frozen.signal(syscall.SIGCONT)
	frozen.failsWith("timed_out")
}

// sendNoise sends 4,000 random packets in about two seconds. Half start as a QUIC handshake does.
func sendNoise(t *testing.T, addr string) {
	socket, err := net.Dial("udp", addr)
	require.NoError(t, err)
	defer socket.Close()
	random := rand.NewChaCha8([32]byte{})
	for i := range 4000 {
		packet := make([]byte, 1+random.Uint64()%1400)
		_, _ = random.Read(packet)
		if i%2 == 0 {
			copy(packet, []byte{0xc0, 0, 0, 0, 1, 8})
		}
		_, err := socket.Write(packet)
		require.NoError(t, err)
		if i%20 == 0 {
			<-time.After(10 * time.Millisecond)
		}
	}
}

// rawPeer speaks QUIC to the server, and whatever it likes on top.
type rawPeer struct {
	*quicnet.Conn
	stream []byte
}

func dialRaw(addr, fingerprint string) (*rawPeer, error) {
	conn, err := quicnet.Dial(context.Background(), addr, quicnet.ClientConfig{Fingerprint: fingerprint})
	return &rawPeer{Conn: conn}, err
}

func (p *rawPeer) join() error {
	if err := p.Send(wire.AppendHello(nil, wire.Hello{Protocol: wire.Version, Game: "runners"}), nil); err != nil {
		return err
	}
	_, err := p.await(wire.TypeWelcome)
	return err
}

// await returns the body of the server's next message of a type.
func (p *rawPeer) await(want wire.Type) (string, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		p.stream = p.ReadStream(p.stream)
		kind, body, size, err := wire.SplitMessage(p.stream, 1<<20)
		p.stream = p.stream[size:]
		if err != nil || kind == want {
			return string(body), err
		}
		if size == 0 {
			<-time.After(5 * time.Millisecond)
		}
	}
	return "", fmt.Errorf("no message of type %d came: %w", want, p.Err())
}

// provoke sends something, and returns the server's goodbye.
func (p *rawPeer) provoke(o offence) (goodbye string, err error) {
	defer func() {
		p.Close()
		<-p.Done()
	}()
	if o.joinFirst {
		if err := p.join(); err != nil {
			return "", err
		}
	}
	if err := p.Send(o.stream, o.datagrams); err != nil {
		return "", err
	}
	return p.await(wire.TypeGoodbye)
}

type offence struct {
	joinFirst bool
	stream    []byte
	datagrams [][]byte
}

func garbage() []offence {
	return []offence{
		{stream: []byte{4, byte(wire.TypeHello), 'n', 'o', '!'}},
		{joinFirst: true, stream: []byte{3, byte(wire.TypeCommit), 0xff, 0xff}},
		{joinFirst: true, stream: wire.AppendCommit(nil, wire.Header{Stamp: 1}, &wire.Sections{wire.Calls: {0xff, 0xff, 0xff}})},
		{joinFirst: true, datagrams: [][]byte{{0xff}, {0xff}, {0xff}}},
	}
}

func garble(addr, fingerprint string) error {
	for _, o := range garbage() {
		peer, err := dialRaw(addr, fingerprint)
		if err == nil {
			_, err = peer.provoke(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// None of the claimed bytes follow, so a server that waited for them would say timed_out.
func TestAHugeLengthIsRefusedAtOnceUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	s := serve(t, capped, "")
	for _, length := range []uint64{2 << 30, 1 << 40, 1<<64 - 1} {
		for _, joinFirst := range []bool{false, true} {
			peer, err := dialRaw(s.Addr, s.Fingerprint)
			require.NoError(t, err)
			goodbye, err := peer.provoke(offence{joinFirst: joinFirst, stream: binary.AppendUvarint(nil, length)})
			require.NoError(t, err)
			assert.Contains(t, goodbye, fmt.Sprintf("it claims %d bytes", length))
		}
	}
	bots := s.bots(ordinary, "--bots 1")
	s.await("tickwire_joins_total", 1)
	assert.Equal(t, counts{"over_limit": 6, "shutdown": 1}, s.stop().Disconnects)
	assert.True(t, bots.report(0).Converged)
}
