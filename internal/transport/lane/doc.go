// Package lane is the WebSocket transport's UDP lane: datagrams sealed with SFrame, under keys that
// the WebSocket has delivered. A connection has no goroutine and no timer. It does its upkeep when
// its tick reads or sends. docs/protocol.md specifies the packets.
package lane
