//go:build !linux

package offload

import (
	"net"
	"net/netip"
)

func newRawSocket(*net.UDPConn, Side, func(*Arrival)) (Polled, bool) { return nil, false }

func sourceControl(netip.Addr) []byte { return nil }

// TryWriter returns a function that writes nothing, since only Linux's sockets are written without waiting.
func TryWriter(net.Conn) func([]byte) int { return writeNothing }
