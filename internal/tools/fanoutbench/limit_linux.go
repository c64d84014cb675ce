package fanoutbench

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// trainsPerCall is how many clients' trains one sendmmsg takes. More would fall out of the cache.
	trainsPerCall = 16
	// acksPerCall is how many acknowledgements one recvmmsg takes, and ackSize the body of each.
	acksPerCall, ackSize = 128, 12
	// limitBuffer holds several ticks of acknowledgements. The system may grant less.
	limitBuffer = 4 << 20
)

// limitSender does only what no encrypted UDP server can avoid. In a tick it opens one acknowledgement
// from each client, seals each client's packets, and gives them to the kernel as one segmented train.
// It has no handshake, loss recovery, replay window or congestion control, and only one goroutine.
type limitSender struct {
	socket  *net.UDPConn
	batches *ipv4.PacketConn
	peers   []limitPeer
	joined  int
	script  []output
	now     components.Tick
	sent    counters

	body         [netsys.MaxDatagram]byte
	trains, acks []ipv4.Message
}

type limitPeer struct {
	limitCipher
	addr net.Addr
}

func listenLimit(w Workload, script []output) (localSender, childConfig, error) {
	secret := rand.Text()
	s := &limitSender{peers: make([]limitPeer, w.Players), script: script}
	var err error
	for i := range s.peers {
		s.peers[i].limitCipher, err = newLimitCipher(secret, i)
		if err != nil {
			return nil, childConfig{}, err
		}
	}
	s.socket, err = listenLoopback()
	if err != nil {
		return nil, childConfig{}, err
	}
	_, _ = s.socket.SetReadBuffer(limitBuffer), s.socket.SetWriteBuffer(limitBuffer) // Linux trims a size that is too large
	s.batches = ipv4.NewPacketConn(s.socket)
	s.trains, s.acks = newMessages(trainsPerCall, 0), newMessages(acksPerCall, ackSize+limitOverhead)
	return s, childConfig{Workload: w, Baseline: Limit, Addr: s.socket.LocalAddr().String(), Secret: secret}, nil
}

func newMessages(count, size int) []ipv4.Message {
	messages := make([]ipv4.Message, count)
	for i := range messages {
		messages[i].Buffers = [][]byte{make([]byte, size)}
	}
	return messages
}

// admit reads the acknowledgements that have come. A client's first one tells the server its address.
func (s *limitSender) admit() (int, error) {
	for {
		n, err := s.batches.ReadBatch(s.acks, unix.MSG_DONTWAIT)
		if errors.Is(err, unix.EAGAIN) {
			return s.joined, nil
		} else if err != nil {
			return 0, err
		}
		for _, m := range s.acks[:n] {
			s.takeAck(m.Buffers[0][:m.N], m.Addr)
		}
	}
}

func (s *limitSender) takeAck(packet []byte, from net.Addr) {
	if len(packet) < limitOverhead || int(binary.LittleEndian.Uint16(packet)) >= len(s.peers) {
		return
	}
	p := &s.peers[binary.LittleEndian.Uint16(packet)]
	if _, _, ok := p.open(packet); !ok {
		return
	}
	s.sent.replies++
	s.sent.bytesIn += uint64(len(packet))
	if p.addr == nil {
		p.addr = from
		s.joined++
	}
}

func (s *limitSender) tick() (components.Tick, error) {
	packets, size := s.script[int(s.now)%len(s.script)].evenly()
	s.now++
	binary.LittleEndian.PutUint32(s.body[:], uint32(s.now))
	_, err := s.admit()
	if err == nil {
		err = setUDPOption(s.socket, unix.UDP_SEGMENT, size+limitOverhead)
	}
	if err == nil {
		err = s.send(packets, s.body[:size])
	}
	if err != nil {
		return 0, fmt.Errorf("the no-engine limit: %w", err)
	}
	total := uint64(packets * len(s.peers))
	s.sent.datagrams += total
	s.sent.packets += total
	s.sent.expected += total * uint64(size)
	s.sent.bytesOut += total * uint64(size+limitOverhead)
	return s.now, nil
}

// evenly cuts a tick's bytes into the fewest packets of one size, which is what segmentation needs.
func (o output) evenly() (packets, size int) {
	total := o.stream
	for _, size := range o.datagrams {
		total += size
	}
	total = max(total, tickSize)
	packets = (total + netsys.MaxDatagram - 1) / netsys.MaxDatagram
	return packets, (total + packets - 1) / packets
}

func (s *limitSender) send(packets int, body []byte) error {
	for peers := range slices.Chunk(s.peers, trainsPerCall) {
		for i := range peers {
			train := s.trains[i].Buffers[0][:0]
			for range packets {
				train = peers[i].appendPacket(train, body)
			}
			s.trains[i].Buffers[0], s.trains[i].Addr = train, peers[i].addr
		}
		for unsent := s.trains[:len(peers)]; len(unsent) > 0; {
			n, err := s.batches.WriteBatch(unsent, 0)
			if err != nil {
				return err
			}
			unsent = unsent[n:]
		}
	}
	return nil
}

func (s *limitSender) counters() counters { return s.sent }

func (s *limitSender) close() { _ = s.socket.Close() }

func setUDPOption(socket *net.UDPConn, option, value int) (err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_UDP, option, value) })
	return errors.Join(closed, err)
}
