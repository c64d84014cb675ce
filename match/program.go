package match

import (
	"fmt"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/match/internal/botline"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/process"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// startFactor is how many time limits the first answer may take.
	startFactor = 3
	// maxLoading is how long a match in real time waits for a program to start. Then it begins
	// without it, well before it would fail.
	maxLoading = maxJoinSeconds * time.Second / 2
	// maxCause bounds a forfeit's cause, which may quote the program. The rest is cut off.
	maxCause = 2 << 10
)

// program plays one client by a process.
type program struct {
	client    *tickwire.Client
	host      *player.Host
	talk      *botline.Talk
	timeLimit time.Duration
	// process is nil once it has ended, or if it could not start.
	process  *process.Process
	startErr error

	// askedAt is zero unless an answer is due.
	askedAt time.Time
	greeted bool
	// loaded makes the client ready, if that waits for the program.
	loaded func()
}

// startProgram keeps a failure for the first tick. A player that left sooner would leave the server
// waiting for it.
func startProgram(c *tickwire.Client, argv []string, timeLimit time.Duration) {
	p := &program{client: c, host: ecs.Resource[player.Host](c.World), talk: botline.New(c.World), timeLimit: timeLimit}
	p.startErr = p.start(argv)
	p.host.Release = p.close
	c.World.AddSystem("match.Command", p.tick)
	c.OnDisconnect(p.disconnected)
	if p.host.RealTime {
		c.OnLoad(func(_ string, done func()) { p.loaded = done })
	}
}

func (p *program) start(argv []string) error {
	hello, err := p.talk.Hello()
	if err == nil {
		p.process, err = process.Start(argv, netstate.Of(p.client.World).Log)
	}
	if err != nil {
		return fmt.Errorf("it could not be started: %w", err)
	}
	p.ask(hello)
	return nil
}

func (p *program) tick(*ecs.World) error {
	if err := p.play(); err != nil {
		p.forfeit(err)
	}
	return p.host.Forfeit
}

// play shows the program this tick, unless it is still busy with an earlier one.
func (p *program) play() error {
	if p.process == nil {
		return p.startErr
	}
	if err := p.listen(0); err != nil {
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
	if err != nil {
		return err
	}
	p.ask(view)
	// A quick answer counts in its own tick, as on the simulated network.
	return p.listen(time.Second / time.Duration(4*p.client.World.TickRate()))
}

func (p *program) ask(line []byte) {
	p.process.Ask(line)
	p.askedAt = time.Now()
}

// listen acts on the answer that is due, if any. In real time it waits only so long for it.
func (p *program) listen(patience time.Duration) error {
	if p.askedAt.IsZero() {
		return nil
	}
	limit := p.timeLimit
	if !p.greeted {
		limit *= startFactor
	}
	if !p.host.RealTime {
		patience = limit - time.Since(p.askedAt)
	}
	select {
	case answer := <-p.process.Answers:
		return p.take(answer)
	case <-p.host.Stop:
		return nil
	case <-time.After(patience):
	}
	switch {
	case len(p.process.Answers) > 0:
		return p.take(<-p.process.Answers)
	case time.Since(p.askedAt) >= limit:
		return fmt.Errorf("it did not answer within %v (does it end each answer with a newline, and flush?)", limit)
	default:
		return nil
	}
}

func (p *program) take(answer process.Answer) error {
	p.askedAt = time.Time{}
	switch {
	case answer.Err != nil:
		return answer.Err
	case p.greeted:
		return p.talk.Act(answer.Line)
	default:
		p.greeted = true
		return botline.CheckGreeting(answer.Line)
	}
}

func (p *program) forfeit(cause error) {
	f := &Forfeit{Tick: p.client.World.Tick(), Cause: text.Printable(cause.Error(), maxCause)}
	if p.process != nil {
		f.Stderr = p.process.Kill()
	}
	p.process, p.startErr, p.host.Forfeit = nil, nil, f
}

func (p *program) disconnected(why *netsys.Disconnect) {
	switch {
	case p.process == nil:
	case why.Reason == netsys.OverLimit || why.Reason == netsys.InvalidCall:
		p.forfeit(fmt.Errorf("the server sent it away: %s", why.Detail))
	case !p.host.RealTime:
		p.close()
	}
}

func (p *program) close() {
	switch {
	case p.process == nil:
	case !p.host.RealTime && !p.askedAt.IsZero():
		p.process.Kill() // the match was stopped, and each player's grace would add to the wait
	default:
		p.process.Close()
	}
	p.process = nil
}
