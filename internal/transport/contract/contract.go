// Package contract holds what every [netsys.Conn] must do alike: which sends it refuses, and the
// errors by which it reports an orderly close.
package contract

import (
	"fmt"

	"github.com/tickwire/tickwire/netsys"
)

// ErrPageClosed ends the connection of a browser page that was closed, and counts as its goodbye.
// A closing page cannot wait for its goodbye message to arrive, so it also sends a close code.
//
// Match it with [errors.Is]. It is a plain *Disconnect, not a wrapper, because [netsys.Conn]
// promises that type to callers of Err.
var ErrPageClosed error = &netsys.Disconnect{Reason: netsys.Left, Detail: "the page was closed"}

// CheckSend returns the error, if any, with which every transport refuses a Send. backlog is
// the number of stream bytes that already wait for the peer, and limit the most that may.
func CheckSend(stream []byte, datagrams [][]byte, backlog, limit int) error {
	for _, d := range datagrams {
		if len(d) > netsys.MaxDatagram {
			return fmt.Errorf("a datagram of %d bytes is over the limit of %d: split it, or use the stream",
				len(d), netsys.MaxDatagram)
		}
	}
	if len(stream) > 0 && backlog+len(stream) > limit {
		return &netsys.Disconnect{
			Reason: netsys.TooSlow,
			Detail: fmt.Sprintf("%d stream bytes wait for the peer, and %d more would pass the limit of %d",
				backlog, len(stream), limit),
		}
	}
	return nil
}

// Disconnectf returns a [*netsys.Disconnect] with a formatted detail.
func Disconnectf(reason netsys.Reason, format string, args ...any) error {
	return &netsys.Disconnect{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// Closed returns the error of a connection that was closed in good order.
func Closed() error {
	return &netsys.Disconnect{Reason: netsys.Left, Detail: "the connection was closed"}
}

// BatchedConn is a [netsys.Conn] that holds its packets back, so that a whole tick's leave in a few system calls.
type BatchedConn interface {
	// EndTick says that every connection has been sent this tick's output.
	EndTick()
}
