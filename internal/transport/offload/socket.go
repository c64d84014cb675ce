// Package offload is a UDP socket beneath quic-go that does in one system call what quic-go does in
// many. Only Linux has the calls; elsewhere a socket is left as it is.
//
// quic-go uses segmentation offload (GSO) only for packets of exactly full size, and packets that
// carry datagrams never are. It also makes separate system calls for each connection. Here the
// packets of all connections collect for a moment and leave in one sendmmsg, and consecutive packets
// of one connection cross the kernel as one GSO message. A client uses receive offload (GRO) to read
// them as one.
package offload

import (
	"net"
	"syscall"
)

// Socket is the methods of a UDP socket that quic-go uses.
type Socket interface {
	net.PacketConn
	net.Conn
	syscall.Conn
	ReadMsgUDP(b, control []byte) (n, controlLen, flags int, from *net.UDPAddr, err error)
	WriteMsgUDP(b, control []byte, to *net.UDPAddr) (n, controlLen int, err error)
	SetReadBuffer(int) error
	SetWriteBuffer(int) error
}
