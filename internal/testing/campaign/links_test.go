package campaign_test

import (
	"bytes"
	"strconv"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// The first client keeps a perfect link and never leaves. The others suffer.

const maxClients = 6

func (r *run) join() {
	c := &client{r: r, groups: map[replica.Group]bool{}, replicas: map[components.NetID]*visit{}, writes: map[write][]string{}}
	c.revision = 1 + r.rand.IntN(2)
	c.spectator = len(r.clients) > 1 && r.chance(5)
	c.forger = r.hasAuth && len(r.clients) > 1 && r.chance(5)
	name := strconv.Itoa(len(r.clients))
	c.Client = r.match.Connect(r.game(), tickwire.ClientConfig{
		Name: name, Token: c.token(name), Spectator: c.spectator, Revision: c.revision, Setup: c.setUp, Timeout: 1500 * time.Millisecond,
	})
	r.clients = append(r.clients, c)
	c.conn = c.newConnection()
	c.watchLink()
}

func (c *client) newConnection() *connection {
	conn := &connection{view: map[*entity]*visit{}, mayRun: map[mark]*call{}, mayHear: map[mark]bool{}}
	c.connections = append(c.connections, conn)
	return conn
}

func (c *client) watchLink() {
	r, conn := c.r, c.conn
	if c != r.clients[0] {
		c.Link.Set(r.anyConditions())
	}
	c.Link.Up.Tap(r.sum)
	c.Link.Down.Tap(func(stream []byte, datagrams [][]byte) {
		r.sum(stream, datagrams)
		if conn == c.conn {
			c.served = conn
		}
		conn.sent = append(conn.sent, stream...)
		for _, d := range datagrams {
			conn.sent = append(conn.sent, d...)
		}
	})
}

func (r *run) sum(stream []byte, datagrams [][]byte) {
	// A secret for resuming must not follow from the seed.
	if !bytes.Contains(stream, []byte(`"resume"`)) {
		r.sent.Write(stream)
	}
	for _, d := range datagrams {
		r.sent.Write(d)
	}
}

func (r *trial) anyConditions() netsys.Conditions {
	return netsys.Conditions{
		Latency:   time.Duration(r.rand.IntN(80)) * time.Millisecond,
		Jitter:    pick(r, []time.Duration{0, 30, 150}) * time.Millisecond,
		Loss:      pick(r, []float64{0, 0.05, 0.3}),
		Burst:     pick(r, []float64{0, 3}),
		Duplicate: pick(r, []float64{0, 0.2}),
		Bandwidth: pick(r, []int{0, 0, 8_000, 40_000}),
	}
}

func (r *run) actOnLinks() {
	if len(r.clients) < maxClients && r.chance(50) {
		r.join()
	}
	switch c, n := pick(r, r.clients[1:]), r.rand.IntN(200); {
	case c.Disconnected() != nil:
		if n < 40 && c.ID() != 0 && len(c.connections) < 3 {
			c.resume()
		}
	case n < 20:
		r.spoilLink(c.Client)
	case n < 23 && c.ID() != 0 && c.served == c.conn:
		if r.chance(2) {
			c.Link.Cut()
		}
		c.resume()
	case n == 23 && c.id != 0:
		r.tell("peer %d is kicked", c.id)
		c.kicked = true
		r.match.Server.Kick(c.id, "bad luck")
	case n == 24:
		r.tell("peer %d closes", c.id)
		c.closed = true
		c.Close()
	}
}

func (c *client) resume() {
	c.r.tell("peer %d resumes", c.id)
	c.conn = c.newConnection()
	c.Resume()
	c.watchLink()
}

func (r *trial) spoilLink(c *matchtest.Client) {
	link := c.Link
	path, fault := pick(r, []*simnet.Path{link.Up, link.Down}), r.rand.IntN(6)
	r.tell("peer %d has fault %d (upward: %v)", c.ID(), fault, path == link.Up)
	switch fault {
	case 0:
		path.HoldStream()
		r.after(20, path.ReleaseStream)
	case 1:
		path.HoldDatagrams()
		r.after(20, path.ReleaseDatagrams)
	case 2:
		path.LoseDatagrams(true)
		r.after(20, func() { path.LoseDatagrams(false) })
	case 3:
		link.Cut()
		r.after(50, link.Restore)
	case 4:
		c.Frozen = true
		r.after(15, func() { c.Frozen = false })
	case 5:
		link.Set(r.anyConditions())
	}
}

func mendLink(c *matchtest.Client) {
	c.Frozen = false
	c.Link.Set(netsys.Conditions{})
	c.Link.Restore()
	for _, path := range []*simnet.Path{c.Link.Up, c.Link.Down} {
		path.ReleaseStream()
		path.ReleaseDatagrams()
		path.LoseDatagrams(false)
	}
}
