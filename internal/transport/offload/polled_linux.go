package offload

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const (
	// polledLinger leaves a tick the time to write all its packets and flush them itself.
	polledLinger = 5 * time.Millisecond
	// A read takes so many packets of many peers, or so many trains of one.
	packetsInRead, trainsInRead = 64, 2
	// maxWriteWait is how long a full send buffer may hold up a flush. The rest of the batch is then lost.
	maxWriteWait = 10 * time.Millisecond
)

// rawSocket is a descriptor that Go's poller does not know.
type rawSocket struct {
	fd     *descriptor
	writer *batchWriter
	handle func(*Arrival)
	side   Side

	polling sync.Mutex
}

// reading is the storage for a read. Sockets share it, which keeps it in the processor's cache.
type reading struct {
	call     *mmsg
	messages []ipv4.Message
	arrival  Arrival
}

var readings = map[Side]*sync.Pool{ManyPeers: newReadings(packetsInRead, maxPacket), OnePeer: newReadings(trainsInRead, maxCoalesced)}

func newReadings(count, size int) *sync.Pool {
	return &sync.Pool{New: func() any {
		r := &reading{call: newMmsg(nil, unix.SYS_RECVMMSG), messages: make([]ipv4.Message, count)}
		for i := range r.messages {
			r.messages[i] = ipv4.Message{Buffers: [][]byte{make([]byte, size)}, OOB: make([]byte, controlSize)}
		}
		return r
	}}
}

// newRawSocket closes udp if it reports true.
func newRawSocket(udp *net.UDPConn, side Side, handle func(*Arrival)) (Polled, bool) {
	conn, segments := withOption(udp, unix.UDP_SEGMENT, 0)
	fd := &descriptor{}
	var dupErr error
	if conn == nil || conn.Control(func(of uintptr) { fd.fd, dupErr = unix.FcntlInt(of, unix.F_DUPFD_CLOEXEC, 0) }) != nil || dupErr != nil {
		return nil, false
	}
	// Each option is only an improvement.
	_ = unix.SetsockoptInt(fd.fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	if side == OnePeer {
		_ = unix.SetsockoptInt(fd.fd, unix.SOL_UDP, unix.UDP_GRO, 1)
	} else if local, _ := udp.LocalAddr().(*net.UDPAddr); local.IP.IsUnspecified() && unix.SetsockoptInt(fd.fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1) != nil {
		_ = unix.SetsockoptInt(fd.fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
	}
	_ = udp.Close()
	s := &rawSocket{fd: fd, side: side, handle: handle, writer: newBatchWriter(newMmsg(fd, unix.SYS_SENDMMSG).write)}
	s.writer.linger, s.writer.gsoDisabled = polledLinger, !segments || !mayUseGSO(kernelRelease())
	return s, true
}

func (s *rawSocket) Poll(budget int) (packets int) {
	if !s.polling.TryLock() {
		return 0
	}
	defer s.polling.Unlock()
	r := readings[s.side].Get().(*reading)
	defer readings[s.side].Put(r)
	r.call.conn = s.fd
	for full := true; full && packets < budget; {
		n := r.call.poll(r.messages)
		now := time.Now()
		for i := range n {
			packets += s.handleMessage(r, i, now)
		}
		full = n == len(r.messages)
	}
	return packets
}

// handleMessage hands out one packet, or each of those that the kernel has coalesced.
func (s *rawSocket) handleMessage(r *reading, i int, now time.Time) (packets int) {
	m, a := &r.messages[i], &r.arrival
	*a = Arrival{From: r.call.names[i].addrPort(), At: now}
	rest, size := m.Buffers[0][:m.N], readControl(m.OOB[:m.NN], a)
	for packets == 0 || len(rest) > 0 {
		n := min(cmp.Or(size, len(rest)), len(rest))
		a.Bytes, rest, packets = rest[:n:n], rest[n:], packets+1
		s.handle(a)
	}
	return packets
}

// readControl takes a packet's time and local address from its control messages, and returns its segment size or 0.
func readControl(control []byte, a *Arrival) (size int) {
	// The kernel's time is the wall clock's, which can be set.
	const maxAge = time.Second
	for len(control) >= unix.SizeofCmsghdr {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch kind := [2]int32{header.Level, header.Type}; {
		case err != nil:
			return size
		case kind == [2]int32{unix.SOL_UDP, unix.UDP_GRO}:
			size = int(binary.NativeEndian.Uint32(data))
		case kind == [2]int32{unix.SOL_SOCKET, unix.SCM_TIMESTAMPNS}:
			at := (*unix.Timespec)(unsafe.Pointer(&data[0]))
			a.At = a.At.Add(-min(max(time.Duration(a.At.UnixNano()-at.Nano()), 0), maxAge))
		case kind == [2]int32{unix.IPPROTO_IP, unix.IP_PKTINFO}:
			a.Local = netip.AddrFrom4((*unix.Inet4Pktinfo)(unsafe.Pointer(&data[0])).Spec_dst)
		case kind == [2]int32{unix.IPPROTO_IPV6, unix.IPV6_PKTINFO}:
			a.Local = netip.AddrFrom16((*unix.Inet6Pktinfo)(unsafe.Pointer(&data[0])).Addr)
		}
		control = rest
	}
	return size
}

// sourceControl returns the control message that has a packet leave from a local address.
func sourceControl(local netip.Addr) []byte {
	switch {
	case local.Is4():
		return unix.PktInfo4(&unix.Inet4Pktinfo{Spec_dst: local.As4()})
	case local.Is6():
		return unix.PktInfo6(&unix.Inet6Pktinfo{Addr: local.As16()})
	default:
		return nil
	}
}

func (s *rawSocket) Write(packet []byte, route *Route) {
	_ = s.writer.write(packet, route.control, route.to)
}

func (s *rawSocket) Flush() { s.writer.flushIfAny() }

func (s *rawSocket) Close() error {
	s.writer.close()
	return s.fd.close()
}

// descriptor is a [syscall.RawConn] that never waits to read, and waits only briefly to write.
type descriptor struct {
	// mu keeps the number from being closed, and perhaps reused, during a call.
	mu     sync.RWMutex
	fd     int
	closed bool
}

func (d *descriptor) Control(f func(fd uintptr)) error {
	return d.Read(func(fd uintptr) bool { f(fd); return true })
}

func (d *descriptor) Read(f func(fd uintptr) bool) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.closed {
		return net.ErrClosed
	}
	if !f(uintptr(d.fd)) {
		return unix.EAGAIN
	}
	return nil
}

func (d *descriptor) Write(f func(fd uintptr) bool) error {
	err := d.Read(f)
	if !errors.Is(err, unix.EAGAIN) {
		return err
	}
	_ = d.Control(func(fd uintptr) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, int(maxWriteWait.Milliseconds()))
	})
	if d.Read(f) != nil {
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (d *descriptor) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return net.ErrClosed
	}
	d.closed = true
	return unix.Close(d.fd)
}
