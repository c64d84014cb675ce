package offload

import (
	"bytes"
	"math/rand/v2"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

func listen(t *testing.T) *net.UDPConn {
	t.Helper()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	require.NoError(t, socket.SetReadDeadline(time.Now().Add(30*time.Second)))
	return socket.(*net.UDPConn)
}

// reader returns a function that reads one packet the way quic-go would.
func reader(t *testing.T, raw *net.UDPConn, joined bool) func() []byte {
	readBatch := ipv4.NewPacketConn(raw).ReadBatch
	if joined {
		if s, ok := ForClient(raw, raw).(*clientSocket); ok {
			readBatch = s.ReadBatch
		}
	}
	return func() []byte {
		into := []ipv4.Message{{Buffers: [][]byte{make([]byte, 1500)}, OOB: make([]byte, controlSize)}}
		_, err := readBatch(into, 0)
		require.NoError(t, err)
		return into[0].Buffers[0][:into[0].N]
	}
}

func TestEveryPacketArrivesWholeAndInOrderWithAndWithoutReceiveOffload(t *testing.T) {
	const seed = 7
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	raw := listen(t)
	server := ForServer(raw, raw)
	type client struct {
		addr *net.UDPAddr
		read func() []byte
		want [][]byte
	}
	var clients []*client
	for i := range 6 {
		socket := listen(t)
		clients = append(clients, &client{addr: socket.LocalAddr().(*net.UDPAddr), read: reader(t, socket, i%2 == 0)})
	}

	for range 30 {
		for range 100 {
			c := clients[random.IntN(len(clients))]
			packet := bytes.Repeat([]byte{byte(random.Uint32())}, []int{1200, 1200, 1200, 1199, 40}[random.IntN(5)])
			b, control := packet, []byte(nil)
			c.want = append(c.want, packet)
			if random.IntN(10) == 0 {
				// quic-go has joined two itself.
				b, control = append(bytes.Clone(packet), 1, 2, 3), appendSegmentSize(nil, len(packet))
				c.want = append(c.want, []byte{1, 2, 3})
			}
			_, _, err := server.WriteMsgUDP(b, control, c.addr)
			require.NoError(t, err)
		}
		for _, c := range clients {
			for _, want := range c.want {
				require.Equal(t, want, c.read())
			}
			c.want = nil
		}
	}
}

func TestClosingSendsWhatWaits(t *testing.T) {
	raw, client := listen(t), listen(t)
	server, to := ForServer(raw, raw), client.LocalAddr().(*net.UDPAddr)
	_, _, err := server.WriteMsgUDP([]byte("last"), nil, to)
	require.NoError(t, err)
	require.NoError(t, server.Close())

	assert.Equal(t, "last", string(reader(t, client, false)()))
	_, _, err = server.WriteMsgUDP([]byte("late"), nil, to)
	assert.ErrorIs(t, err, net.ErrClosed)
}

// kernel records the packets of each message that it takes, and fails those that refuse names.
type kernel struct {
	taken  [][]string
	refuse func(ipv4.Message) error
}

func (k *kernel) writeBatch(messages []ipv4.Message) (int, error) {
	for i, m := range messages {
		if err := k.refuse(m); err != nil && i == 0 {
			return 0, err
		} else if err != nil {
			return i, nil
		}
		var packets []string
		for _, b := range m.Buffers {
			packets = append(packets, string(b))
		}
		k.taken = append(k.taken, packets)
	}
	return len(messages), nil
}

// sendAll sends packets as one batch, each to the address that its first letter stands for.
func sendAll(s *batchWriter, packets ...string) {
	to := map[byte]*net.UDPAddr{'a': {Port: 'a'}, 'b': {Port: 'b'}}
	s.mu.Lock()
	for _, p := range packets {
		s.add([]byte(p), nil, to[p[0]])
	}
	s.mu.Unlock()
	s.flush()
}

func TestAConnectionsPacketsOfOneSizeGoAsOne(t *testing.T) {
	k := &kernel{refuse: func(ipv4.Message) error { return nil }}
	s := newBatchWriter(k.writeBatch)
	sendAll(s, "a11", "b1", "a22", "a3", "a4", "b222")
	s.close()

	assert.Equal(t, [][]string{{"a11", "a22", "a3"}, {"b1"}, {"a4"}, {"b222"}}, k.taken)
}

func TestADeviceThatCannotSegmentGetsThePacketsSingly(t *testing.T) {
	groups := 0
	k := &kernel{refuse: func(m ipv4.Message) error {
		if len(m.OOB) == 0 {
			return nil
		}
		groups++
		return unix.EIO
	}}
	s := newBatchWriter(k.writeBatch)
	sendAll(s, "a1", "a2")
	sendAll(s, "a3", "a4")
	s.close()

	assert.Equal(t, [][]string{{"a1"}, {"a2"}, {"a3"}, {"a4"}}, k.taken)
	assert.Equal(t, 1, groups, "it is not asked again")
}

func TestOneUnreachablePeerCostsTheOthersNothing(t *testing.T) {
	k := &kernel{refuse: func(m ipv4.Message) error {
		if m.Addr.(*net.UDPAddr).Port == 'a' {
			return unix.ENETUNREACH
		}
		return nil
	}}
	s := newBatchWriter(k.writeBatch)
	sendAll(s, "b1", "a1", "a2", "b222")
	s.close()

	assert.Equal(t, [][]string{{"b1"}, {"b222"}}, k.taken)
}

func TestTheVariableThatTurnsOffSegmentationIsObeyed(t *testing.T) {
	t.Setenv("QUIC_GO_DISABLE_GSO", "true")
	raw, client := listen(t), listen(t)
	// With receive offload, packets that were sent as one message are read as one.
	if _, ok := withOption(client, unix.UDP_GRO, 1); !ok {
		t.Skip("this kernel has no receive offload")
	}
	server, to := ForServer(raw, raw), client.LocalAddr().(*net.UDPAddr)
	for range 10 {
		_, _, err := server.WriteMsgUDP(make([]byte, 1000), nil, to)
		require.NoError(t, err)
	}
	for range 10 {
		n, err := client.Read(make([]byte, 20_000))
		require.NoError(t, err)
		require.Equal(t, 1000, n)
	}
}

func TestKernelsBefore5DoNotSegment(t *testing.T) {
	t.Setenv("QUIC_GO_DISABLE_GSO", "false")
	for kernel, want := range map[string]bool{"4.18.0-553.el8_10.x86_64": false, "": false, "5.0.0": true, "10.1": true} {
		assert.Equal(t, want, mayUseGSO(kernel), kernel)
	}
	assert.Regexp(t, `^\d+\.\d+`, kernelRelease())
}
