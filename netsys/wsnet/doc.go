// Package wsnet carries the engine's two lanes over a WebSocket, and moves the datagrams to UDP
// wherever that works. A server calls [Listen], and a client [Dial].
//
// It serves clients that have no QUIC, and networks that block UDP. With the UDP lane it also costs a
// server much less CPU than QUIC does. The lane's packets are sealed with SFrame (RFC 9605), under
// keys that travel inside TLS. It starts, stops and restarts without the game noticing.
//
// docs/protocol.md specifies both, and says what the lane does not protect against.
package wsnet
