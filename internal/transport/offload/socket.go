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

	"github.com/quic-go/quic-go"
)

// Socket is what quic-go makes use of in a UDP socket.
type Socket interface {
	quic.OOBCapablePacketConn
	net.Conn
	SetWriteBuffer(int) error
}
