// Package rooms runs many matches of one game on one port, and gives players seats in them.
//
// A [Host] owns the transport. Each [Room] is an ordinary tickwire.Server with its own goroutine,
// settings, seed and outcome, so any game runs unchanged. A player asks the host's lobby for a seat,
// with a [Client] or plain HTTP, and joins with the [Ticket]'s token like any other client.
// Hosts that share a [Directory] place players on each other.
//
// docs/rooms.md is the guide.
package rooms
