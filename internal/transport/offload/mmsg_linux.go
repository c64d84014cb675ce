package offload

import (
	"net"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// batchCall sends or reads messages, and returns how many.
type batchCall func([]ipv4.Message) (int, error)

// mmsg makes the system call sendmmsg or recvmmsg, for one goroutine at a time.
//
// Package ipv4 has both, but tells Go's scheduler that they may block, though Go's sockets are
// non-blocking. A batch takes long enough for the scheduler to move the waiting goroutines to another
// thread, and for the runtime's monitor to wake every 20 µs from then on.
type mmsg struct {
	conn syscall.RawConn
	trap uintptr
	// try is the method attempt, bound once so that a call allocates nothing.
	try func(fd uintptr) bool

	headers []mmsghdr
	names   []sockaddr
	vectors []unix.Iovec
	done    int
	errno   syscall.Errno
}

type mmsghdr struct {
	unix.Msghdr
	length uint32
}

func newMmsg(conn syscall.RawConn, trap uintptr) *mmsg {
	m := &mmsg{conn: conn, trap: trap}
	m.try = m.attempt
	return m
}

// write sends messages, and returns how many went before the first that failed.
func (m *mmsg) write(messages []ipv4.Message) (int, error) {
	m.describe(messages)
	for i := range messages {
		m.headers[i].Namelen = m.names[i].set(messages[i].Addr.(*net.UDPAddr))
	}
	return m.result("sendmmsg", m.conn.Write(m.try))
}

// read waits for a message, and also returns any others that have already arrived.
func (m *mmsg) read(into []ipv4.Message) (int, error) {
	m.describe(into)
	n, err := m.result("recvmmsg", m.conn.Read(m.try))
	for i := range n {
		into[i].N, into[i].NN, into[i].Addr = int(m.headers[i].length), int(m.headers[i].Controllen), m.names[i].get()
	}
	return n, err
}

// poll returns the messages that have arrived, if any, and leaves their addresses in m.names.
func (m *mmsg) poll(into []ipv4.Message) int {
	m.describe(into)
	if m.conn.Read(m.try) != nil || m.errno != 0 {
		return 0
	}
	for i := range m.done {
		into[i].N, into[i].NN = int(m.headers[i].length), int(m.headers[i].Controllen)
	}
	return m.done
}

// describe builds the system call's headers for messages.
func (m *mmsg) describe(messages []ipv4.Message) {
	m.vectors = m.vectors[:0]
	for i := range messages {
		for _, b := range messages[i].Buffers {
			m.vectors = append(m.vectors, unix.Iovec{Base: unsafe.SliceData(b)})
			m.vectors[len(m.vectors)-1].SetLen(len(b))
		}
	}
	m.headers = slices.Grow(m.headers[:0], len(messages))[:len(messages)]
	m.names = slices.Grow(m.names[:0], len(messages))[:len(messages)]
	vectors := m.vectors
	for i := range messages {
		h := unix.Msghdr{
			Name: &m.names[i][0], Namelen: uint32(len(m.names[i])), Iov: &vectors[0], Control: unsafe.SliceData(messages[i].OOB),
		}
		h.SetIovlen(len(messages[i].Buffers))
		h.SetControllen(len(messages[i].OOB))
		m.headers[i], vectors = mmsghdr{Msghdr: h}, vectors[len(messages[i].Buffers):]
	}
}

// attempt reports false if the socket is not ready, and Go's poller then waits for it.
func (m *mmsg) attempt(fd uintptr) bool {
	for {
		n, _, errno := unix.RawSyscall6(m.trap, fd, uintptr(unsafe.Pointer(&m.headers[0])), uintptr(len(m.headers)), unix.MSG_DONTWAIT, 0, 0)
		if errno != unix.EINTR {
			m.done, m.errno = int(n), errno
			return errno != unix.EAGAIN
		}
	}
}

func (m *mmsg) result(call string, err error) (int, error) {
	switch {
	case err != nil:
		return 0, err
	case m.errno != 0:
		return 0, os.NewSyscallError(call, m.errno)
	}
	return m.done, nil
}
