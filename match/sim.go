package match

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tickwire/tickwire/match/internal/lockstep"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/watchdog"
	"github.com/tickwire/tickwire/netsys"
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

// simulation plays a match on the simulated network. It keeps its place in its fields, so that when a
// bot hangs, a new goroutine can go on with the next bot of the same tick.
type simulation struct {
	*match
	network  *simnet.Network
	seats    []simSeat
	watchdog *watchdog.Watchdog

	now time.Duration
	// turn is the index of the seat that steps next, or serverTurn.
	turn int
	// over is set if the match had its outcome when this tick began.
	over bool
	// hungConns are the connections of bots that hung, until they are closed.
	hungConns []netsys.Conn
}

const serverTurn = -1

func (m *match) playSim(ctx context.Context) (err error) {
	s := &simulation{match: m, network: simnet.New(m.config.Seed), turn: serverTurn}
	defer func() { err = cmp.Or(err, s.close(ctx)) }()
	return s.supervise(ctx, func() error { return s.play(ctx) })
}

// supervise calls f again each time that a bot hangs in it.
func (s *simulation) supervise(ctx context.Context, f func() error) error {
	for {
		s.watchdog = s.newWatchdog(ctx)
		for _, seat := range s.match.seats {
			seat.Watch(s.watchdog)
		}
		var err error
		passed := s.watchdog.Run(s.config.TimeLimit, func() { err = f() })
		switch {
		case passed == 0:
			return err
		case s.turn != serverTurn:
			s.hungConns = append(s.hungConns, s.seats[s.turn].Abandon(passed))
		default:
			for _, seat := range s.seats {
				seat.Revoke() // the server keeps the network
			}
			return s.abandonServer(s.watchdog, passed)
		}
	}
}

func (s *simulation) start(ctx context.Context) (err error) {
	s.watchdog.Call(player.StartFactor*s.serverLimit(), func() { err = s.startServer(s.network) })
	if err != nil {
		return err
	}
	for _, seat := range s.match.seats {
		link := s.network.Dial(seat.link.Conditions)
		seat.External.Stop = ctx.Done()
		if err := seat.Connect(link.Conn()); err != nil {
			return err
		}
		s.seats = append(s.seats, simSeat{seat: seat, simLink: link, stepsDue: 0.5})
	}
	return nil
}

// play keeps the order of [lockstep.Tick]: the server, the clients, and then the network.
func (s *simulation) play(ctx context.Context) error {
	if s.server == nil {
		if err := s.start(ctx); err != nil {
			return err
		}
	}
	for {
		if s.turn == serverTurn {
			if err := s.stepServer(ctx); err != nil {
				return fmt.Errorf("the server failed in tick %d: %w", s.server.World.Tick(), err)
			}
			s.turn = 0
		}
		if err := s.stepSeats(ctx); err != nil {
			return err
		}
		s.closeHungConns()
		period := lockstep.Period(s.server)
		s.network.Advance(period)
		s.now, s.turn = s.now+period, serverTurn
		if s.over && !slices.ContainsFunc(s.seats, simSeat.Connected) {
			return nil
		}
	}
}

func (s *simulation) stepServer(ctx context.Context) (err error) {
	_, s.over = s.server.Outcome()
	if ctx.Err() != nil && !s.over {
		s.interrupted = true
		s.server.End("the server was stopped")
	}
	s.watchdog.Call(s.serverLimit(), func() { err = s.server.Step() })
	return err
}

// stepSeats stops at the first player that could not join, and returns why.
func (s *simulation) stepSeats(ctx context.Context) error {
	if s.config.Jobs > 1 {
		return s.stepSeatsInJobs(ctx)
	}
	for ; s.turn < len(s.seats); s.turn++ {
		seat := &s.seats[s.turn]
		s.stepSeat(seat)
		if err := seat.JoinError(); err != nil && !s.interrupted {
			return err
		}
	}
	return nil
}

// closeHungConns waits until some bot has joined, or none can. Before that, the server may not have
// seen all the bots connected at once, and would wait for a replacement.
func (s *simulation) closeHungConns() {
	if len(s.hungConns) == 0 || !slices.ContainsFunc(s.seats, simSeat.Joined) && slices.ContainsFunc(s.seats, simSeat.Connected) {
		return
	}
	for _, conn := range s.hungConns {
		conn.Close()
	}
	s.hungConns = nil
}

// close may run the game's code too, but only after a failure.
func (s *simulation) close(ctx context.Context) error {
	if !s.serverHung.Load() && s.over && !slices.ContainsFunc(s.seats, simSeat.Connected) {
		return s.server.Close()
	}
	return s.supervise(ctx, func() error {
		for s.turn = range s.seats {
			s.seats[s.turn].Leave()
		}
		s.turn = serverTurn
		if !s.serverHung.Load() && s.server != nil {
			s.watchdog.Call(s.serverLimit(), func() { s.server.Close() })
		}
		return nil
	})
}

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

func (s *simulation) stepSeat(seat *simSeat) {
	seat.cutOrRestore(s.played, s.now)
	for seat.stepsDue += 1 + seat.link.Drift; seat.stepsDue >= 1; seat.stepsDue-- {
		seat.Step()
	}
}
