package match

import (
	"fmt"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/match/internal/botline"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/process"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxLoading is how long a match in real time waits for a program to start. Then it begins
	// without it, well before it would fail.
	maxLoading = maxJoinSeconds * time.Second / 2
	// maxCause bounds a forfeit's cause, which may quote the program. The rest is cut off.
	maxCause = 2 << 10
)

// program is a bot that runs as a child process and plays one client.
type program struct {
	client    *tickwire.Client
	external  *player.External
	talk      player.Talk
	timeLimit time.Duration
	// process is nil once it has ended, or if it could not start.
	process  *process.Process
	startErr error

	// askedAt is zero unless an answer is due.
	askedAt time.Time
	greeted bool
	// loaded tells the server that the client is ready. It is nil unless loading waits for the program.
	loaded func()
}

// startProgram starts a client's program. If that fails, the player forfeits only in its first tick,
// since the server would go on waiting for a player that left sooner.
func startProgram(c *tickwire.Client, argv []string, timeLimit time.Duration) {
	p := &program{client: c, external: ecs.Resource[player.External](c.World), timeLimit: timeLimit}
	p.talk = p.external.Talk
	if p.talk == nil {
		p.talk = botline.New(c.World)
	}
	p.external.Watchdog.Exempt(func() { p.startErr = p.start(argv) })
	p.external.Release = p.close
	c.World.AddSystem("match.Command", p.tick)
	c.OnDisconnect(func(why *netsys.Disconnect) { p.external.Watchdog.Exempt(func() { p.disconnected(why) }) })
	if p.external.RealTime {
		c.OnLoad(func(_ string, done func()) { p.loaded = done })
	}
}

func (p *program) start(argv []string) error {
	hello, err := p.talk.Hello()
	if err == nil {
		p.process, err = process.Start(argv, inspect.Of(p.client.World).Log())
	}
	if err != nil {
		return fmt.Errorf("it could not be started: %w", err)
	}
	p.external.OnAbandon(p.process.Abort)
	p.ask(hello)
	return nil
}

func (p *program) tick(*ecs.World) error {
	p.external.Watchdog.Exempt(func() {
		if err := p.play(); err != nil {
			p.forfeit(err)
		}
	})
	return p.external.Forfeit
}

// play sends the program this tick's view, unless the program has yet to answer an earlier one.
func (p *program) play() error {
	if p.process == nil {
		return p.startErr
	}
	if err := p.awaitAnswer(0); err != nil {
		return err
	}
	if p.loaded != nil && (p.greeted || time.Since(p.askedAt) > maxLoading) {
		p.loaded()
		p.loaded = nil
	}
	if !p.askedAt.IsZero() || !p.client.Ready() {
		return nil
	}
	view, err := p.talk.View()
	if err != nil || view == nil {
		return err
	}
	p.ask(view)
	// A quick answer counts in its own tick, as on the simulated network.
	return p.awaitAnswer(time.Second / time.Duration(4*p.client.World.TickRate()))
}

func (p *program) ask(line []byte) {
	p.process.Ask(line)
	p.askedAt = time.Now()
}

// awaitAnswer acts on the answer that is due, if any. In real time it waits no longer than timeout,
// and otherwise up to the program's time limit.
func (p *program) awaitAnswer(timeout time.Duration) error {
	if p.askedAt.IsZero() {
		return nil
	}
	limit := p.timeLimit
	if !p.greeted {
		limit *= player.StartFactor
	}
	if !p.external.RealTime {
		timeout = limit - time.Since(p.askedAt)
	}
	select {
	case answer := <-p.process.Answers:
		return p.handleAnswer(answer)
	case <-p.external.Stop:
		return nil
	case <-time.After(timeout):
	}
	switch {
	case len(p.process.Answers) > 0:
		return p.handleAnswer(<-p.process.Answers)
	case time.Since(p.askedAt) >= limit:
		return fmt.Errorf("it did not answer within %v (does it end each answer with a newline, and flush?)", limit)
	default:
		return nil
	}
}

func (p *program) handleAnswer(answer process.Answer) error {
	p.askedAt = time.Time{}
	switch {
	case answer.Err != nil:
		return answer.Err
	case p.greeted:
		return p.talk.Act(answer.Line)
	default:
		p.greeted = true
		return p.talk.CheckGreeting(answer.Line)
	}
}

func (p *program) forfeit(cause error) {
	f := &Forfeit{Tick: p.client.World.Tick(), Cause: text.Printable(cause.Error(), maxCause)}
	if p.process != nil {
		f.Stderr = p.process.Kill()
	}
	p.process, p.startErr, p.external.Forfeit = nil, nil, f
}

func (p *program) disconnected(why *netsys.Disconnect) {
	switch {
	case p.process == nil:
	case why.Reason == netsys.OverLimit || why.Reason == netsys.InvalidCall:
		p.forfeit(fmt.Errorf("the server sent it away: %s", why.Detail))
	case !p.external.RealTime:
		p.close()
	}
}

func (p *program) close() {
	switch {
	case p.process == nil:
	case !p.external.RealTime && !p.askedAt.IsZero():
		p.process.Kill() // the match was stopped, and each player's grace would add to the wait
	default:
		p.process.Close()
	}
	p.process = nil
}
