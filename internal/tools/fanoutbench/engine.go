package fanoutbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
)

// engineSender is Tickwire's side of the comparison.
type engineSender struct {
	server *Server
	tap    *tap
	calls  uint64
	// onLane and fallbacks are what the tap found after the latest step.
	onLane    int
	fallbacks uint64
}

func listenEngine(c Config) (*engineSender, childConfig, error) {
	s := &engineSender{tap: &tap{net: c.Net, script: make([]output, 0, warmUpTicks+c.Ticks)}}
	listener, err := c.Net.listen(s.tap)
	if err != nil {
		return nil, childConfig{}, err
	}
	s.server, err = NewGame(c.Workload).Serve(listener)
	if err != nil {
		return nil, childConfig{}, errors.Join(err, listener.Close())
	}
	return s, childConfig{
		Workload: c.Workload, Net: c.Net, Link: c.Link, Seed: c.Seed,
		Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint(),
	}, nil
}

func (s *engineSender) admit() (int, error) {
	err := s.step(false)
	return min(len(s.server.Peers()), s.onLane), err
}

func (s *engineSender) tick() (components.Tick, error) {
	s.tap.script = append(s.tap.script, output{})
	if !s.server.uncounted {
		s.calls += uint64(s.server.game.Calls())
	}
	err := s.step(true)
	return s.server.World.Tick(), err
}

func (s *engineSender) step(calling bool) error {
	s.server.Calling, s.tap.recording = calling, calling
	err := s.server.Step()
	s.tap.recording = false
	s.onLane, s.fallbacks = s.tap.checkLanes()
	return err
}

func (s *engineSender) counters() counters {
	traffic := s.server.Stats().Traffic
	return counters{
		expected: s.calls * uint64(s.server.game.Players), datagrams: traffic.DatagramsSent,
		packets: traffic.PacketsSent, bytesOut: traffic.BytesSent, bytesIn: traffic.BytesReceived,
		replies: s.tap.replies, replyBytes: s.tap.replyBytes, fallbacks: s.fallbacks,
	}
}

func (s *engineSender) close() { _ = s.server.Close() }

type enginePlayer struct {
	client *Client
	lane   laneWatch
	tally  Tally
}

func dialEngine(ctx context.Context, o childConfig, game *Game, index int) (*enginePlayer, error) {
	conn, err := o.Net.dial(ctx, o, o.Seed*MaxPlayers+uint64(index))
	if err != nil {
		return nil, err
	}
	p := &enginePlayer{lane: watchLane(o.Net, conn)}
	p.client, err = game.Join(conn, p.tally.Handler(game.Pattern))
	return p, err
}

func (p *enginePlayer) step() (status, error) {
	if err := p.client.Step(); err != nil {
		return status{}, fmt.Errorf("peer %d: %w", p.client.ID(), err)
	}
	ready := p.lane.check() && p.client.SeesAll()
	return status{Ready: ready, Newest: p.tally.Newest, Received: p.tally.Executed, Wrong: p.tally.Wrong, Fallbacks: p.lane.fallbacks}, nil
}
