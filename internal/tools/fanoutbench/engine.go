package fanoutbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

const loopback = "127.0.0.1:0"

// engineSender is Tickwire's side of the comparison.
type engineSender struct {
	server *Server
	tap    *tap
	calls  uint64
}

func listenEngine(w Workload, ticks int) (*engineSender, childConfig, error) {
	listener, err := quicnet.Listen(loopback, quicnet.ServerConfig{})
	if err != nil {
		return nil, childConfig{}, err
	}
	s := &engineSender{tap: &tap{Listener: listener, script: make([]output, 0, warmUpTicks+ticks)}}
	s.server, err = NewGame(w).Serve(s.tap)
	if err != nil {
		return nil, childConfig{}, errors.Join(err, listener.Close())
	}
	return s, childConfig{Workload: w, Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint()}, nil
}

func (s *engineSender) admit() (int, error) {
	err := s.server.Step()
	return len(s.server.Peers()), err
}

func (s *engineSender) tick() (components.Tick, error) {
	s.server.Calling = true
	s.tap.script = append(s.tap.script, output{})
	s.calls += uint64(s.server.game.Calls())
	err := s.server.Step()
	return s.server.World.Tick(), err
}

func (s *engineSender) counters() counters {
	traffic := s.server.Stats().Traffic
	return counters{
		expected: s.calls * uint64(s.server.game.Players), datagrams: traffic.DatagramsSent,
		packets: traffic.PacketsSent, bytesOut: traffic.BytesSent, bytesIn: traffic.BytesReceived,
		replies: s.tap.replies, replyBytes: s.tap.replyBytes,
	}
}

func (s *engineSender) close() {
	s.tap.script = append(s.tap.script, output{}) // the goodbye belongs to no tick
	_ = s.server.Close()
}

// output is the sizes of what one connection was sent in one tick.
type output struct {
	stream    int
	datagrams []int
}

// tap records the sizes of what a listener sends, for the baseline to repeat. Every player is sent the
// same calls, so the tap records only the first connection.
type tap struct {
	*quicnet.Listener
	accepted            int
	script              []output
	replies, replyBytes uint64
}

func (t *tap) Accept() (netsys.Conn, bool) {
	conn, ok := t.Listener.Accept()
	if !ok {
		return nil, false
	}
	t.accepted++
	return &tappedConn{Conn: conn.(*quicnet.Conn), tap: t, first: t.accepted == 1}, true
}

type tappedConn struct {
	*quicnet.Conn
	tap   *tap
	first bool
}

func (c *tappedConn) Send(stream []byte, datagrams [][]byte) error {
	if script := c.tap.script; c.first && len(script) > 0 {
		now := &script[len(script)-1]
		now.stream += len(stream)
		for _, d := range datagrams {
			now.datagrams = append(now.datagrams, len(d))
		}
	}
	return c.Conn.Send(stream, datagrams)
}

func (c *tappedConn) ReadDatagram() ([]byte, bool) {
	d, ok := c.Conn.ReadDatagram()
	if ok {
		c.tap.replies++
		c.tap.replyBytes += uint64(len(d))
	}
	return d, ok
}

type enginePlayer struct {
	client *Client
	tally  Tally
}

func dialEngine(ctx context.Context, o childConfig, game *Game) (*enginePlayer, error) {
	conn, err := quicnet.Dial(ctx, o.Addr, quicnet.ClientConfig{Fingerprint: o.Fingerprint})
	if err != nil {
		return nil, err
	}
	p := new(enginePlayer)
	p.client, err = game.Join(conn, p.tally.Handler(game.Pattern))
	return p, err
}

func (p *enginePlayer) step() (status, error) {
	if err := p.client.Step(); err != nil {
		return status{}, fmt.Errorf("peer %d: %w", p.client.ID(), err)
	}
	return status{Ready: p.client.SeesAll(), Newest: p.tally.Newest, Received: p.tally.Executed, Wrong: p.tally.Wrong}, nil
}
