package player

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// dialSpacing keeps a crowd's handshakes from all being in progress at once, which a server refuses.
	dialSpacing = 2 * time.Millisecond
	// redialPause keeps a player from spinning on a link that fails at once.
	redialPause = 100 * time.Millisecond
)

// Play connects and runs the player until it is out of the match and its connections are gone. Once
// the context dialing ends, the player makes no new connection. Once playing ends, it leaves.
func (p *Player) Play(dialing, playing context.Context, r Route) {
	p.External.RealTime = true
	pause(dialing, time.Duration(p.index)*dialSpacing)
	if r.Lobby != nil {
		p.playInRooms(dialing, playing, r)
	} else {
		p.playOn(dialing, playing, r)
	}
}

// playOn is Play on one server.
func (p *Player) playOn(dialing, playing context.Context, r Route) {
	defer p.release()
	var conns sync.WaitGroup
	defer conns.Wait()
	dial := func(ctx context.Context) (netsys.Conn, error) {
		conn, err := r.dial(ctx, p.config.Seed)
		if err != nil {
			return nil, err
		}
		p.dialed = conn
		conns.Go(func() { <-conn.Done() })
		return conn, nil
	}

	conn, err := dial(dialing)
	if err != nil {
		if why, ok := errors.AsType[*netsys.Disconnect](err); ok && dialing.Err() == nil {
			p.Disconnects, p.Err = append(p.Disconnects, why.Reason), err
		}
		return
	}
	p.Err = p.Connect(conn)
	if p.Err != nil {
		conn.Close()
		return
	}
	passed := p.watchdog.Run(p.TimeLimit, func() {
		p.run(playing)
		for r.ResumeFor > 0 && p.Client.CanResume() && p.joined && linkLost(p.Err) {
			if !p.resume(dialing, playing, r.ResumeFor, dial) {
				return
			}
		}
	})
	if passed > 0 {
		p.Abandon(passed).Close()
	}
}

// run steps the player by the clock until its connection ends. It leaves when ctx ends.
func (p *Player) run(ctx context.Context) {
	var clock pace.Clock
	for p.Connected() {
		// The lane is noted before the step that may find the connection closed.
		p.Lane = laneOf(p.dialed)
		if _, running := clock.Wait(ctx, p.Client.World.TickRate()); !running {
			p.Leave()
			p.noteDisconnect(nil)
		}
		p.Step()
	}
}

// resume reports whether the player got back in. If so, it has played until that link ended too.
func (p *Player) resume(dialing, playing context.Context, timeout time.Duration, dial func(context.Context) (netsys.Conn, error)) bool {
	ctx, cancel := context.WithTimeout(dialing, timeout)
	defer cancel()
	lost, before := p.Err, p.Resumes
	for ; ctx.Err() == nil && linkLost(p.Err); pause(ctx, redialPause) {
		var conn netsys.Conn
		conn, p.Err = dial(ctx)
		if p.Err != nil {
			continue
		}
		p.Err = p.Client.Resume(p.revocable(conn))
		if p.Err != nil {
			conn.Close()
			return false
		}
		p.run(playing)
		if p.Resumes > before || p.Err == nil {
			return true
		}
	}
	if linkLost(p.Err) {
		p.Err = fmt.Errorf("%w, and the server did not answer again within %v", lost, timeout)
	} else {
		p.Err = fmt.Errorf("%w, and it could not resume: %w", lost, p.Err)
	}
	return false
}

func linkLost(err error) bool {
	why, ok := errors.AsType[*netsys.Disconnect](err)
	return ok && (why.Reason == netsys.TimedOut || why.Reason == netsys.LinkFailed)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
