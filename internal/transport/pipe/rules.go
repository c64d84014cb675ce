package pipe

import (
	"fmt"

	"github.com/tickwire/tickwire/netsys"
)

// MaxBacklog is how many stream bytes may wait for a peer on any transport, unless it is configured
// otherwise: room for a large world's first commit. Past it, Send fails with the reason TooSlow.
const MaxBacklog = 8 << 20

// PageLeft is the detail of an ending with the reason Left that counts as a goodbye. A page that is
// being closed cannot wait for its goodbye to arrive, so it repeats it in its close code.
const PageLeft = "the page was closed"

// CheckSend returns the error, if any, with which every transport refuses a Send.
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

// Left returns the error of a connection that was closed in good order.
func Left() error {
	return &netsys.Disconnect{Reason: netsys.Left, Detail: "the connection was closed"}
}
