package offload

import (
	"net"
	"syscall"
)

// forceBuffers goes past the system's cap on buffer sizes, if the process is allowed to.
func forceBuffers(socket *net.UDPConn, size int) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUFFORCE, size)
		_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_SNDBUFFORCE, size)
	})
}
