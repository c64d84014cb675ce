//go:build !linux

package offload

import "net"

// forceBuffers does nothing: only Linux has a way past the system's cap on buffer sizes.
func forceBuffers(*net.UDPConn, int) {}
