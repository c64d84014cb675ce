package offload

import (
	"bytes"
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const (
	// maxGroups and maxBytes bound a batch. A write past either sends the batch first.
	// A larger batch would save few system calls, and would fall out of the processor's cache.
	maxGroups, maxBytes = 128, 128 << 10
	// The kernel takes at most this many packets and bytes in one GSO message. A packet past
	// either limit starts a new group.
	maxGroupPackets, maxGroupBytes = 64, 65000
	// openGroups is how many of the latest groups a packet may join, as a few connections write at
	// once. If its address has none among them, the packet starts a new group.
	openGroups = 4
	// linger is how long the first packet of a batch waits for others. Then the batch is sent.
	linger = time.Millisecond
)

// gsoGroup is packets to one address that the kernel can take as one GSO message. All have the same
// size, except that the last may be shorter.
type gsoGroup struct {
	to      *net.UDPAddr
	control []byte
	packets [][]byte
	bytes   int
}

func (g *gsoGroup) fits(packet []byte) bool {
	size := len(g.packets[0])
	return len(packet) <= size && g.bytes == size*len(g.packets) &&
		len(g.packets) < maxGroupPackets && g.bytes+len(packet) <= maxGroupBytes
}

type batch struct {
	groups  []gsoGroup
	storage []byte
}

// batchWriter collects packets and sends them in batches.
type batchWriter struct {
	writeBatch batchCall
	linger     time.Duration

	mu      sync.Mutex
	filling *batch
	timer   *time.Timer
	closed  bool

	// sending keeps batches in order, and guards the fields below.
	sending  sync.Mutex
	spare    *batch
	messages []ipv4.Message
	// gsoDisabled is set from the start by mayUseGSO, or once the network card has refused a group.
	gsoDisabled bool
}

func newBatchWriter(writeBatch batchCall) *batchWriter {
	w := &batchWriter{writeBatch: writeBatch, linger: linger, filling: new(batch), spare: new(batch)}
	w.timer = time.AfterFunc(time.Hour, w.flush)
	w.timer.Stop()
	return w
}

// write queues a packet, or several that quic-go has itself grouped for GSO. Like the network, it may lose them.
func (w *batchWriter) write(b, control []byte, to *net.UDPAddr) error {
	control, size := splitSegmentSize(control, len(b))
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(b) > 0 && !w.closed {
		n := min(size, len(b))
		if w.add(b[:n], control, to) {
			b = b[n:]
			continue
		}
		w.mu.Unlock()
		w.flush()
		w.mu.Lock()
	}
	if w.closed {
		return net.ErrClosed
	}
	return nil
}

// add reports false if the batch is full.
func (w *batchWriter) add(packet, control []byte, to *net.UDPAddr) bool {
	b := w.filling
	g := b.groupFor(packet, control, to)
	if len(b.storage)+len(packet) > maxBytes || g == nil && len(b.groups) == maxGroups {
		return false
	}
	if g == nil {
		if len(b.groups) == 0 {
			w.timer.Reset(w.linger)
		}
		b.groups = slices.Grow(b.groups, 1)[:len(b.groups)+1]
		g = &b.groups[len(b.groups)-1]
		*g = gsoGroup{to: to, control: append(g.control[:0], control...), packets: g.packets[:0]}
	}
	b.storage = append(b.storage, packet...)
	g.packets, g.bytes = append(g.packets, b.storage[len(b.storage)-len(packet):]), g.bytes+len(packet)
	return true
}

// groupFor returns the group that a packet can join, or nil. It considers only the latest group for
// the address, so that packets stay in order. Addresses are compared as pointers, as quic-go keeps
// one for each connection.
func (b *batch) groupFor(packet, control []byte, to *net.UDPAddr) *gsoGroup {
	for i := len(b.groups) - 1; i >= max(0, len(b.groups)-openGroups); i-- {
		if g := &b.groups[i]; g.to == to {
			if g.fits(packet) && bytes.Equal(g.control, control) {
				return g
			}
			break
		}
	}
	return nil
}

// flushIfAny sends the batch at once, in place of its timer.
func (w *batchWriter) flushIfAny() {
	w.mu.Lock()
	waiting := len(w.filling.groups) > 0
	if waiting {
		w.timer.Stop()
	}
	w.mu.Unlock()
	if waiting {
		w.flush()
	}
}

func (w *batchWriter) flush() {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.mu.Lock()
	b := w.filling
	w.filling, w.spare = w.spare, b
	w.mu.Unlock()

	w.messages = w.messages[:0]
	for i := range b.groups {
		w.messages = w.appendGroup(w.messages, &b.groups[i])
	}
	w.send(w.messages)
	b.groups, b.storage = b.groups[:0], b.storage[:0]
}

func (w *batchWriter) appendGroup(messages []ipv4.Message, g *gsoGroup) []ipv4.Message {
	if len(g.packets) > 1 && !w.gsoDisabled {
		g.control = appendSegmentSize(g.control, len(g.packets[0]))
		return append(messages, ipv4.Message{Buffers: g.packets, OOB: g.control, Addr: g.to})
	}
	for i := range g.packets {
		messages = append(messages, ipv4.Message{Buffers: g.packets[i : i+1], OOB: g.control, Addr: g.to})
	}
	return messages
}

// send goes on past a message that fails, so that one peer's unreachable address costs the others nothing.
func (w *batchWriter) send(messages []ipv4.Message) {
	for len(messages) > 0 {
		n, err := w.writeBatch(messages)
		if err == nil {
			messages = messages[n:]
			continue
		}
		if errors.Is(err, net.ErrClosed) || errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		if failed := messages[0]; len(failed.Buffers) > 1 {
			w.sendUngrouped(failed, err)
		}
		messages = messages[1:]
	}
}

// sendUngrouped sends the packets of a refused GSO message one by one.
func (w *batchWriter) sendUngrouped(refused ipv4.Message, why error) {
	// EIO says that the device cannot segment. Other errors are about one packet or one path.
	w.gsoDisabled = w.gsoDisabled || errors.Is(why, unix.EIO)
	control, _ := splitSegmentSize(refused.OOB, 0)
	for i := range refused.Buffers {
		w.send([]ipv4.Message{{Buffers: refused.Buffers[i : i+1], OOB: control, Addr: refused.Addr}})
	}
}

// close sends what waits, which is usually the connections' last packets.
func (w *batchWriter) close() {
	w.mu.Lock()
	w.closed = true
	w.timer.Stop()
	w.mu.Unlock()
	w.flush()
}
