//go:build !linux

package offload

import "net"

// ForServer returns s.
func ForServer(s Socket, _ *net.UDPConn) Socket { return s }

// ForClient returns s.
func ForClient(s Socket, _ *net.UDPConn) Socket { return s }
