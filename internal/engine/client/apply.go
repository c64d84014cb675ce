package client

import (
	"errors"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// applyFrames applies the server's frames that are due.
func (c *Client) applyFrames() {
	// A few bytes can ask for very many calls, so past a frame's worth the rest wait for the next step.
	for calls := 0; calls < wire.MaxCallsPerFrame; {
		f, ok := c.session.Next()
		if !ok {
			return
		}
		n, err := c.applyFrame(f)
		if err != nil {
			c.session.Closef(netsys.Malformed, "tick %d: %v", f.Stamp, err)
		}
		calls += n
	}
}

// applyFrame returns the number of calls that the frame held.
func (c *Client) applyFrame(f *session.Frame) (calls int, err error) {
	if f.Stamp > timeline.LastTick {
		return 0, errors.New("no match lasts that long")
	}
	c.clock.Heard(f.Stamp)
	c.noteLoss(f)
	if !f.Early {
		c.completeTick = max(c.completeTick, f.Stamp)
	}
	if f.Commit {
		return c.applyCommit(f)
	}
	return c.applyDatagram(f)
}

func (c *Client) applyDatagram(f *session.Frame) (calls int, err error) {
	if timing := f.Sections[wire.Timing]; len(timing) > 0 {
		step, err := wire.ParseNumber[components.Tick](timing)
		if err != nil {
			return 0, core.BadSection("timing", err)
		}
		c.clock.Arrived(step, f.Stamp)
	}
	c.inDatagram = true
	err = c.applyState(f)
	c.inDatagram = false
	if err != nil {
		return 0, err
	}
	if err := c.applyCorners(f); err != nil {
		return 0, err
	}
	c.runCallbacks(0)
	if f.Early {
		return 0, nil
	}
	return c.takeCalls(f)
}

// applyCommit follows the order that gives the guarantees: state, then the callbacks about it,
// then calls, and despawns last.
func (c *Client) applyCommit(f *session.Frame) (calls int, err error) {
	for _, apply := range [...]func(*Client, *session.Frame) error{
		(*Client).applyMaster, (*Client).applyScene, (*Client).applyRemaining, (*Client).applyEntities, (*Client).applyState,
	} {
		if err := apply(c, f); err != nil {
			return 0, err
		}
	}
	c.runCallbacks(f.Seen)
	calls, err = c.takeCalls(f)
	if err != nil {
		return calls, err
	}
	if err := c.applyDespawns(f); err != nil {
		return calls, err
	}
	if waiting := f.Sections[wire.Waiting]; len(waiting) > 0 {
		c.matchWaiting = waiting[0] != 0
	}
	if len(f.Sections[wire.Ending]) > 0 && !c.matchEnding {
		c.stopPlaying()
	}
	return calls, nil
}

func (c *Client) applyMaster(f *session.Frame) error {
	if len(f.Sections[wire.Master]) == 0 {
		return nil
	}
	master, err := wire.ParseNumber[components.PeerID](f.Sections[wire.Master])
	if err == nil {
		c.SetMaster(master)
	}
	return core.BadSection("master", err)
}

func (c *Client) applyScene(f *session.Frame) error {
	if len(f.Sections[wire.Scene]) == 0 {
		return nil
	}
	name, err := wire.ParseScene(f.Sections[wire.Scene])
	if err == nil {
		c.releaseAll()
		c.loadScene(name, f.Stamp)
	}
	return core.BadSection("scene", err)
}

func (c *Client) applyRemaining(f *session.Frame) error {
	if len(f.Sections[wire.Remaining]) == 0 {
		return nil
	}
	n, err := wire.ParseNumber[uint32](f.Sections[wire.Remaining])
	c.remaining = int(min(n, math.MaxInt32))
	return core.BadSection("number of remaining entities", err)
}

func (c *Client) applyDespawns(f *session.Frame) error {
	r := wire.ReadDespawns(f.Sections[wire.Despawns])
	for id, destroyed, ok := r.Next(); ok; id, destroyed, ok = r.Next() {
		why := core.OutOfView
		if destroyed {
			why = core.Destroyed
		}
		if c.isOnViewTime(id) {
			c.deferDespawn(id, why, f.Stamp)
		} else {
			c.applyDespawn(id, why)
		}
	}
	c.runCallbacks(0)
	return core.BadSection("despawns", r.Err())
}

func (c *Client) applyDespawn(id components.NetID, why core.DespawnReason) {
	if e := c.Find(id); e != nil {
		c.despawn(e, why)
	}
}

// runCallbacks tells the game what the frame has changed so far. It waits until here so that every
// callback sees whole entities, and references among new ones resolve. Seen is the last of the
// client's commits that the server has handled, or 0.
func (c *Client) runCallbacks(seen components.Tick) {
	c.endConfirmations(seen)
	for i := 0; i < len(c.pendingCallbacks); i++ {
		c.pendingCallbacks[i]()
	}
	clear(c.pendingCallbacks)
	c.pendingCallbacks = c.pendingCallbacks[:0]
}

// later adds to the callbacks that [Client.runCallbacks] runs.
func (c *Client) later(f func()) { c.pendingCallbacks = append(c.pendingCallbacks, f) }
