package offload

import "net"

// GrowBuffers makes a socket's read and write buffers as near to size as the system allows.
func GrowBuffers(socket *net.UDPConn, size int) {
	growBuffer(size, socket.SetReadBuffer)
	growBuffer(size, socket.SetWriteBuffer)
	forceBuffers(socket, size)
}

// growBuffer halves the size until the system accepts it. Linux trims a size that is too large,
// but the BSDs refuse it.
func growBuffer(size int, set func(int) error) {
	const usualDefault = 256 << 10
	for size > usualDefault && set(size) != nil {
		size /= 2
	}
}
