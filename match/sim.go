package match

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/match/internal/lockstep"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// simSeat is a player on the simulated network.
type simSeat struct {
	seat
	simLink *simnet.Link
	// stepsDue is the fraction of a step by which the player's clock is ahead of its last step.
	stepsDue float64
	// outageEnds is 0 until the link has been cut.
	outageEnds time.Duration
}

func (m *match) playSim(ctx context.Context) error {
	network := simnet.New(m.config.Seed)
	if err := m.startServer(network); err != nil {
		return err
	}
	defer m.server.Close()
	seats := make([]simSeat, len(m.seats))
	for i, s := range m.seats {
		seats[i] = simSeat{seat: s, simLink: network.Dial(s.link.Conditions), stepsDue: 0.5}
		s.External.Stop = ctx.Done()
		if err := s.Connect(seats[i].simLink.Conn()); err != nil {
			return err
		}
		defer s.Client.Close()
	}
	for now := time.Duration(0); ; now += lockstep.Period(m.server) {
		_, over := m.server.Outcome()
		if ctx.Err() != nil && !over {
			m.interrupted = true
			m.server.End("the server was stopped")
		}
		var joinErr error
		if err := lockstep.Tick(m.server, network, func() { joinErr = m.stepSeats(seats, now) }); err != nil {
			return fmt.Errorf("the server failed: %w", err)
		}
		if joinErr != nil || over && !slices.ContainsFunc(seats, simSeat.connected) {
			return joinErr
		}
	}
}

// stepSeats stops at the first player that could not join, and returns why.
func (m *match) stepSeats(seats []simSeat, now time.Duration) error {
	for i := range seats {
		s := &seats[i]
		s.cutOrRestore(m.played, now)
		s.step()
		if err := s.JoinError(); err != nil && !m.interrupted {
			return err
		}
	}
	return nil
}

func (s simSeat) connected() bool { return s.Client.Disconnected() == nil }

func (s *simSeat) cutOrRestore(played int, now time.Duration) {
	switch {
	case s.link.Outage == 0:
	case s.outageEnds == 0 && played >= max(1, s.link.OutageAt):
		s.outageEnds = now + s.link.Outage
		s.simLink.Cut()
	case s.outageEnds != 0 && now >= s.outageEnds:
		s.link.Outage = 0
		s.simLink.Restore()
	}
}

func (s *simSeat) step() {
	for s.stepsDue += 1 + s.link.Drift; s.stepsDue >= 1; s.stepsDue-- {
		s.Step()
	}
}
