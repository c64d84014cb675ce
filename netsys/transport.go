// Package netsys says what a network is to the engine: a [Transport] that accepts connections, and
// a [Conn] with two lanes, an ordered stream and unreliable datagrams.
//
// Package quicnet implements them over QUIC, wsnet over WebSocket and UDP, and simnet over a seeded simulation.
package netsys

import "time"

// MaxDatagram is the size of the largest datagram, in bytes. It fits QUIC's smallest packet, so
// it survives any change of path.
const MaxDatagram = 1150

// Transport is where a server's connections come from.
type Transport interface {
	// Accept returns the next new connection, if there is one. It never waits.
	Accept() (Conn, bool)
	// Close stops accepting and closes every connection. It waits, up to a deadline, for peers to
	// take what was sent to them.
	Close() error
}

// Conn is one end of a connection. One goroutine uses it at a time, and no method waits.
//
// The engine also uses the methods below if a connection has them. A transport may leave them out,
// and a wrapper should pass them on. A game has no need to call them. Package wsnet describes each.
//
//	CloseWithGoodbye(message []byte, why Disconnect) // only together with PeerGoodbye
//	PeerGoodbye() (why Disconnect, ok bool)
//	EndTick()
type Conn interface {
	// Send queues one tick's output: bytes for the stream, then datagrams. It copies both.
	// Datagrams that find no room are lost. If the stream's backlog would pass its limit, nothing
	// is queued and the error is a *Disconnect with the reason [TooSlow].
	Send(stream []byte, datagrams [][]byte) error
	// ReadStream appends to buf the stream bytes that have arrived. A transport holds a bounded
	// amount, and makes the sender wait until it has been read.
	ReadStream(buf []byte) []byte
	// ReadDatagram returns the next datagram that has arrived. It is valid until the next call.
	ReadDatagram() ([]byte, bool)
	// Stats describes the path and the traffic so far.
	Stats() Stats
	// Err is nil until the connection has ended and its stream has been read to the end. From
	// then on it is a *Disconnect.
	Err() error
	// Close ends the connection in the background. Stream bytes already queued still arrive, if
	// the peer takes them within the transport's deadline.
	Close()
}

// Stats describes one connection as its transport sees it.
type Stats struct {
	// RTT is the smoothed round trip.
	RTT time.Duration
	// Window is the congestion window in bytes, or 0 if the transport has none.
	Window int
	// Backlog is the number of stream bytes that Send has queued and the network has not yet taken.
	Backlog int
	// BytesSent and BytesReceived count UDP payload, with the transport's own overhead.
	BytesSent, BytesReceived uint64
	// PacketsSent counts packets of either lane, and PacketsLost those believed lost.
	PacketsSent, PacketsLost uint64
	// DatagramsSent counts datagrams given to the network, and DatagramsDropped those that found
	// no room in a queue at this end.
	DatagramsSent, DatagramsDropped uint64
}
