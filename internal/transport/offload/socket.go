// Package offload is a UDP socket beneath quic-go that does in one system call what quic-go does in
// many. Only Linux has the calls; elsewhere a socket is left as it is.
//
// quic-go uses segmentation offload only for packets of exactly full size, which those with
// datagrams never are, and it sends for each connection by itself. Here the packets of all
// connections gather for a moment and leave in one sendmmsg, and those of one connection cross the
// kernel as one. Receive offload does the same on the way in.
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
