package offload

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const (
	// maxTrains and maxBytes bound a batch. A write past either sends the batch first.
	// A larger batch saves no more calls worth having, and falls out of the processor's cache.
	maxTrains, maxBytes = 128, 128 << 10
	// The kernel takes at most this many packets and bytes as one.
	maxTrainPackets, maxTrainBytes = 64, 65000
	// openTrains is how many of the latest trains a packet may join, as a few connections write at once.
	openTrains = 4
	// linger is how long the first packet of a batch waits for others.
	linger = time.Millisecond
)

// train is packets to one address that the kernel can take as one: all of a size, but for a
// shorter last one.
type train struct {
	to      *net.UDPAddr
	control []byte
	packets [][]byte
	bytes   int
}

func (t *train) takes(packet []byte) bool {
	size := len(t.packets[0])
	return len(packet) <= size && t.bytes == size*len(t.packets) &&
		len(t.packets) < maxTrainPackets && t.bytes+len(packet) <= maxTrainBytes
}

type batch struct {
	trains  []train
	storage []byte
}

// sender gathers packets and sends them in batches.
type sender struct {
	writeBatch batchCall

	mu      sync.Mutex
	filling *batch
	timer   *time.Timer
	closed  bool

	// sending keeps batches in order, and guards the rest.
	sending  sync.Mutex
	spare    *batch
	messages []ipv4.Message
	// singly is set once the kernel or the network card has refused a train.
	singly bool
}

func newSender(writeBatch batchCall) *sender {
	s := &sender{writeBatch: writeBatch, filling: new(batch), spare: new(batch)}
	s.timer = time.AfterFunc(time.Hour, s.flush)
	s.timer.Stop()
	return s
}

// write queues a packet, or several that quic-go has joined itself. Like the network, it may lose them.
func (s *sender) write(b, control []byte, to *net.UDPAddr) error {
	control, size := splitSegmentSize(control, len(b))
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(b) > 0 && !s.closed {
		n := min(size, len(b))
		if s.add(b[:n], control, to) {
			b = b[n:]
			continue
		}
		s.mu.Unlock()
		s.flush()
		s.mu.Lock()
	}
	if s.closed {
		return net.ErrClosed
	}
	return nil
}

// add reports false if the batch is full.
func (s *sender) add(packet, control []byte, to *net.UDPAddr) bool {
	b := s.filling
	t := b.trainFor(packet, control, to)
	if len(b.storage)+len(packet) > maxBytes || t == nil && len(b.trains) == maxTrains {
		return false
	}
	if t == nil {
		if len(b.trains) == 0 {
			s.timer.Reset(linger)
		}
		b.trains = slices.Grow(b.trains, 1)[:len(b.trains)+1]
		t = &b.trains[len(b.trains)-1]
		*t = train{to: to, control: append(t.control[:0], control...), packets: t.packets[:0]}
	}
	b.storage = append(b.storage, packet...)
	t.packets, t.bytes = append(t.packets, b.storage[len(b.storage)-len(packet):]), t.bytes+len(packet)
	return true
}

// trainFor looks only at an address's last train, so that its packets stay in order. quic-go
// keeps one address value for each connection.
func (b *batch) trainFor(packet, control []byte, to *net.UDPAddr) *train {
	for i := len(b.trains) - 1; i >= max(0, len(b.trains)-openTrains); i-- {
		if t := &b.trains[i]; t.to == to {
			if t.takes(packet) && bytes.Equal(t.control, control) {
				return t
			}
			break
		}
	}
	return nil
}

func (s *sender) flush() {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.mu.Lock()
	b := s.filling
	s.filling, s.spare = s.spare, b
	s.mu.Unlock()

	s.messages = s.messages[:0]
	for i := range b.trains {
		s.messages = s.appendTrain(s.messages, &b.trains[i])
	}
	s.send(s.messages)
	b.trains, b.storage = b.trains[:0], b.storage[:0]
}

func (s *sender) appendTrain(messages []ipv4.Message, t *train) []ipv4.Message {
	if len(t.packets) > 1 && !s.singly {
		t.control = appendSegmentSize(t.control, len(t.packets[0]))
		return append(messages, ipv4.Message{Buffers: t.packets, OOB: t.control, Addr: t.to})
	}
	for i := range t.packets {
		messages = append(messages, ipv4.Message{Buffers: t.packets[i : i+1], OOB: t.control, Addr: t.to})
	}
	return messages
}

// send goes on past a message that fails, so that one peer's unreachable address costs the others nothing.
func (s *sender) send(messages []ipv4.Message) {
	for len(messages) > 0 {
		n, err := s.writeBatch(messages)
		if err == nil {
			messages = messages[n:]
			continue
		}
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if failed := messages[0]; len(failed.Buffers) > 1 {
			s.sendSingly(failed, err)
		}
		messages = messages[1:]
	}
}

func (s *sender) sendSingly(refused ipv4.Message, why error) {
	// EIO says that the device cannot segment. Other errors are about one packet or one path.
	s.singly = s.singly || errors.Is(why, unix.EIO)
	control, _ := splitSegmentSize(refused.OOB, 0)
	for i := range refused.Buffers {
		s.send([]ipv4.Message{{Buffers: refused.Buffers[i : i+1], OOB: control, Addr: refused.Addr}})
	}
}

// close sends what waits, which is usually the connections' last packets.
func (s *sender) close() {
	s.mu.Lock()
	s.closed = true
	s.timer.Stop()
	s.mu.Unlock()
	s.flush()
}
