package offload

import (
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// TryWriter returns a function that writes as much as a stream socket takes without waiting. One
// goroutine calls it at a time. An error shows at the next ordinary write.
func TryWriter(conn net.Conn) func([]byte) int {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return writeNothing
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return writeNothing
	}
	var rest []byte
	attempt := func(fd uintptr) bool {
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.SliceData(rest))), uintptr(len(rest)), unix.MSG_NOSIGNAL|unix.MSG_DONTWAIT, 0, 0)
		if errno == 0 {
			rest = rest[n:]
		}
		return true
	}
	return func(b []byte) int {
		rest = b
		_ = raw.Write(attempt)
		return len(b) - len(rest)
	}
}
