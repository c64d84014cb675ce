package offload

import (
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// ForServer returns a socket that sends and reads in batches. If the kernel lacks segmentation
// offload it returns s.
func ForServer(s Socket, raw *net.UDPConn) Socket {
	conn, ok := withOption(raw, unix.UDP_SEGMENT, 0)
	if !ok {
		return s
	}
	writer := newBatchWriter(newMmsg(conn, unix.SYS_SENDMMSG).write)
	writer.gsoDisabled = !mayUseGSO(kernelRelease())
	return &serverSocket{
		Socket:      s,
		batchWriter: writer,
		batchReader: batchReader{readBatch: newMmsg(conn, unix.SYS_RECVMMSG).read},
	}
}

// mayUseGSO applies quic-go's own rules. Kernels before 5 accept the option, but can lose what they segment.
func mayUseGSO(kernel string) bool {
	disabled, _ := strconv.ParseBool(os.Getenv("QUIC_GO_DISABLE_GSO"))
	first, _, _ := strings.Cut(kernel, ".")
	major, _ := strconv.Atoi(first)
	return !disabled && major >= 5
}

// kernelRelease returns a text such as "6.1.0-18-amd64", or an empty one.
func kernelRelease() string {
	var name unix.Utsname
	_ = unix.Uname(&name)
	return unix.ByteSliceToString(name.Release[:])
}

type serverSocket struct {
	Socket
	batchWriter *batchWriter
	batchReader batchReader
}

func (s *serverSocket) WriteMsgUDP(b, control []byte, to *net.UDPAddr) (n, controlLen int, err error) {
	return len(b), len(control), s.batchWriter.write(b, control, to)
}

func (s *serverSocket) ReadBatch(into []ipv4.Message, _ int) (int, error) {
	return s.batchReader.read(into)
}

func (s *serverSocket) Close() error {
	s.batchWriter.close()
	return s.Socket.Close()
}

// ForClient returns a socket that receives several of a server's packets in one read. Without
// receive offload it returns s.
func ForClient(s Socket, raw *net.UDPConn) Socket {
	conn, ok := withOption(raw, unix.UDP_GRO, 1)
	if !ok {
		return s
	}
	return &clientSocket{Socket: s, groReader: newGROReader(newMmsg(conn, unix.SYS_RECVMMSG).read)}
}

type clientSocket struct {
	Socket
	groReader *groReader
}

func (s *clientSocket) ReadBatch(into []ipv4.Message, _ int) (int, error) {
	return s.groReader.read(into)
}

func withOption(socket *net.UDPConn, option, value int) (conn syscall.RawConn, ok bool) {
	conn, err := socket.SyscallConn()
	if err == nil {
		_ = conn.Control(func(fd uintptr) { ok = unix.SetsockoptInt(int(fd), unix.SOL_UDP, option, value) == nil })
	}
	return conn, ok
}
