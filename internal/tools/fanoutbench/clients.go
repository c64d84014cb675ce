package fanoutbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"
)

const (
	period = time.Second / TickRate
	// phases is how many groups the clients step in, spread over a tick as real players' steps are. If
	// they stepped together, the cost would depend on how their clock happened to line up with the
	// server's.
	phases = 8
	// dialers is how many clients connect at a time. Plain quic-go refuses more than 32.
	dialers = 16
)

// player is one client: the engine's, or the baseline's.
type player interface {
	// step runs one tick, and returns the client's status with no CPU time in it.
	step() (status, error)
}

// RunClients is the child process. It reads its configuration from in, and reports to out until in
// ends. A failure of the clients goes to the parent, and is not returned.
func RunClients(in io.Reader, out io.Writer) error {
	lines := json.NewDecoder(in)
	var o childConfig
	if err := lines.Decode(&o); err != nil {
		return fmt.Errorf("this process is for the fanout command to start: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	r := &reporter{out: json.NewEncoder(out)}
	go r.play(ctx, o)

	var profile profiler
	for path := ""; lines.Decode(&path) == nil; {
		r.fail(profile.switchTo(path))
	}
	return profile.switchTo("")
}

// reporter adds up the statuses of all the phases, and writes the sum to the parent.
type reporter struct {
	mu      sync.Mutex
	out     *json.Encoder
	phases  [phases]status
	sent    status
	sentAt  time.Time
	failure string
}

func (r *reporter) play(ctx context.Context, o childConfig) {
	players, err := dialAll(ctx, o)
	if err != nil {
		r.fail(err)
		return
	}
	for phase := range phases {
		own := players[phase*len(players)/phases : (phase+1)*len(players)/phases]
		time.AfterFunc(period*time.Duration(phase)/phases, func() { r.fail(r.stepPhase(ctx, phase, own)) })
	}
}

func dialAll(ctx context.Context, o childConfig) ([]player, error) {
	game := NewGame(o.Workload)
	players := make([]player, o.Workload.Players)
	var errs [dialers]error
	var group sync.WaitGroup
	for d := range dialers {
		group.Go(func() {
			for i := d; i < len(players) && errs[d] == nil; i += dialers {
				switch o.Baseline {
				case Plain, Batched:
					players[i], errs[d] = dialPlain(ctx, o)
				case Limit:
					players[i], errs[d] = dialLimit(o, i)
				default:
					players[i], errs[d] = dialEngine(ctx, o, game, i)
				}
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return players, nil
}

func (r *reporter) stepPhase(ctx context.Context, phase int, players []player) error {
	clock := time.NewTicker(period)
	defer clock.Stop()
	for ; ctx.Err() == nil; <-clock.C {
		sum := noPlayers()
		for _, p := range players {
			s, err := p.step()
			if err != nil {
				return err
			}
			sum.add(s)
		}
		r.update(phase, sum)
	}
	return nil
}

func noPlayers() status { return status{Ready: true, Newest: math.MaxUint32} }

func (s *status) add(other status) {
	s.Ready, s.Newest = s.Ready && other.Ready, min(s.Newest, other.Newest)
	s.Received, s.Wrong, s.Fallbacks = s.Received+other.Received, s.Wrong+other.Wrong, s.Fallbacks+other.Fallbacks
}

// update writes a status when a tick has reached every client, and seldom otherwise, since each line
// wakes the server.
func (r *reporter) update(phase int, s status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.phases[phase] = s
	sum := noPlayers()
	for _, s := range r.phases {
		sum.add(s)
	}
	if sum.Newest > r.sent.Newest || time.Since(r.sentAt) > period*3/2 {
		r.send(sum)
	}
}

func (r *reporter) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && !errors.Is(err, context.Canceled) && r.failure == "" {
		r.failure = err.Error()
		r.send(r.sent)
	}
}

func (r *reporter) send(s status) {
	s.CPU, s.Failure = processCPU(), r.failure
	r.sent, r.sentAt = s, time.Now()
	_ = r.out.Encode(s) // if the parent has gone, the input ends too
}
