package offload

import (
	"net"
	"syscall"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// ForServer returns a socket that sends and reads in batches. Without segmentation offload it returns s.
func ForServer(s Socket, raw *net.UDPConn) Socket {
	conn, ok := withOption(raw, unix.UDP_SEGMENT, 0)
	if !ok {
		return s
	}
	return &serverSocket{
		Socket:   s,
		sender:   newSender(newMmsg(conn, unix.SYS_SENDMMSG).write),
		gatherer: gatherer{readBatch: newMmsg(conn, unix.SYS_RECVMMSG).read},
	}
}

type serverSocket struct {
	Socket
	sender   *sender
	gatherer gatherer
}

func (s *serverSocket) WriteMsgUDP(b, control []byte, to *net.UDPAddr) (n, controlLen int, err error) {
	return len(b), len(control), s.sender.write(b, control, to)
}

func (s *serverSocket) ReadBatch(into []ipv4.Message, _ int) (int, error) {
	return s.gatherer.read(into)
}

func (s *serverSocket) Close() error {
	s.sender.close()
	return s.Socket.Close()
}

// ForClient returns a socket that receives a server's train of packets in one read. Without
// receive offload it returns s.
func ForClient(s Socket, raw *net.UDPConn) Socket {
	conn, ok := withOption(raw, unix.UDP_GRO, 1)
	if !ok {
		return s
	}
	return &clientSocket{Socket: s, receiver: newReceiver(newMmsg(conn, unix.SYS_RECVMMSG).read)}
}

type clientSocket struct {
	Socket
	receiver *receiver
}

func (s *clientSocket) ReadBatch(into []ipv4.Message, _ int) (int, error) {
	return s.receiver.read(into)
}

func withOption(socket *net.UDPConn, option, value int) (conn syscall.RawConn, ok bool) {
	conn, err := socket.SyscallConn()
	if err == nil {
		_ = conn.Control(func(fd uintptr) { ok = unix.SetsockoptInt(int(fd), unix.SOL_UDP, option, value) == nil })
	}
	return conn, ok
}
