package fanoutbench

import "github.com/tickwire/tickwire/netsys"

// output is the sizes of what one connection was sent in one tick.
type output struct {
	stream    int
	datagrams []int
}

// tap watches a server's connections. It records the sizes of what they send, for a baseline to
// repeat. Every player is sent the same calls, so the script is of the first connection only.
type tap struct {
	net   Net
	lanes []laneWatch
	// recording is set during a tick with calls, whose output is the last in the script.
	recording           bool
	script              []output
	replies, replyBytes uint64
}

func (t *tap) add(conn netsys.Conn) tappedConn {
	t.lanes = append(t.lanes, watchLane(t.net, conn))
	return tappedConn{conn: conn, tap: t, first: len(t.lanes) == 1}
}

// checkLanes returns how many connections are on the lane that was asked for, and how often one has left it.
func (t *tap) checkLanes() (on int, fallbacks uint64) {
	for i := range t.lanes {
		if t.lanes[i].check() {
			on++
		}
		fallbacks += t.lanes[i].fallbacks
	}
	return on, fallbacks
}

type tappedConn struct {
	conn  netsys.Conn
	tap   *tap
	first bool
}

func (c *tappedConn) send(stream []byte, datagrams [][]byte) error {
	if c.first && c.tap.recording {
		now := &c.tap.script[len(c.tap.script)-1]
		now.stream += len(stream)
		for _, d := range datagrams {
			now.datagrams = append(now.datagrams, len(d))
		}
	}
	return c.conn.Send(stream, datagrams)
}

func (c *tappedConn) readDatagram() ([]byte, bool) {
	d, ok := c.conn.ReadDatagram()
	if ok {
		c.tap.replies++
		c.tap.replyBytes += uint64(len(d))
	}
	return d, ok
}

// laneConn is a connection whose datagrams may be on UDP or on TCP.
type laneConn interface{ OnUDP() bool }

// laneWatch counts how often one end of a connection falls back from UDP to TCP.
type laneWatch struct {
	// conn is nil on a transport that has no lane to leave.
	conn      laneConn
	on        bool
	fallbacks uint64
}

func watchLane(n Net, conn netsys.Conn) laneWatch {
	if n != UDPLane {
		return laneWatch{}
	}
	return laneWatch{conn: conn.(laneConn)}
}

// check reports whether the datagrams travel the way that was asked for.
func (w *laneWatch) check() bool {
	was := w.on
	w.on = w.conn == nil || w.conn.OnUDP()
	if was && !w.on {
		w.fallbacks++
	}
	return w.on
}
