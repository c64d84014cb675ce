package client

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

// This file is a client's step, from top to bottom. tickwire.Client.Step calls the Begin and End
// methods around the world's phases, and the steps between them run as systems.

// BeginStep starts a step, and runs what other goroutines have asked for. Until the server's welcome
// has come there is no plan, and nothing more to do in the step.
func (c *Client) BeginStep() (plan Plan, welcomed bool, err error) {
	c.leaveFrame()
	c.clock.Steps++
	c.inStep = true
	if c.phase == greeting {
		if welcomed, err := c.awaitWelcome(); !welcomed {
			return Plan{}, false, err
		}
	}
	plan = c.planStep()
	c.World.Advance(plan.First)
	c.mailbox.Run(c.World)
	return plan, true, nil
}

// Phase Receive.

// Receive takes in what has arrived on the connection.
func (c *Client) Receive() {
	c.RefreshLevel()
	c.session.Poll()
}

// Dispatch applies the server's frames that are due, and runs their callbacks and handlers.
func (c *Client) Dispatch() {
	c.showNewest()
	c.applyFrames()
	c.ExpireRequests()
}

// Reconcile compares what the client predicted with the server's newest state. Where they differ
// it goes back to the server's, and runs the later ticks again.
func (c *Client) Reconcile() {
	c.SortStepped()
	for _, e := range c.Stepped {
		if !e.Dead {
			c.reconcile(c.record(e))
		}
	}
	c.withdrawUnconfirmed()
	c.runCallbacks(0)
}

// Interpolate moves the client's view on, and shows the interpolated entities as they were then.
func (c *Client) Interpolate() {
	c.clock.Slide(c.margin(), c.schedule.SendInterval())
	c.releaseDue(stateEvent)
	c.showView()
	c.releaseDue(callEvent)
	c.beginFrames()
}

// Phases BeforeUpdate, Update and AfterUpdate: the game's own systems, once for each tick of the plan.

// BeginPlay starts one tick of the plan, and reports whether the game's systems run in it.
func (c *Client) BeginPlay(tick components.Tick) bool {
	paused := c.phase == awaitingScene || c.phase == ready && c.matchWaiting || c.matchEnding
	if paused || c.session.Ended() != nil {
		return false
	}
	c.World.Advance(tick)
	return true
}

// Predict steps the client's own entities with this tick's inputs, ahead of the server.
func (c *Client) Predict() {
	tick := c.World.Tick()
	c.lastPredicted, c.predicting = tick, true
	c.SortStepped()
	for _, e := range c.Stepped {
		if !e.Dead && e.IsStepped() {
			e.CommitInputs(tick, c.clock.View, c.revision >= 2)
			c.predict(c.record(e), tick)
		}
	}
	*c.lagAt(tick), c.predicting = c.lastLag, false
	c.placeAll()
	c.runCallbacks(0)
}

// Phase Send.

// FlushRPCs drains every RpcQueue, and packs the calls in the order in which they were made.
func (c *Client) FlushRPCs() {
	c.sender.plan.Reset()
	for _, q := range c.Outbox.Drain() {
		c.plan(q)
	}
	c.sender.pack = c.sender.plan.For(nil, nil, nil)
}

// Send gives the server a commit, if there is one, and datagrams with inputs, writes and calls.
func (c *Client) Send() {
	if c.session.Ended() == nil {
		c.send()
	}
	for _, run := range c.sender.plan.Tally() {
		c.countSent(run)
	}
}

// EndStep clears up after a step. If the connection has ended, it tells the game and returns why.
func (c *Client) EndStep() *netsys.Disconnect {
	c.inStep = false
	c.placeAll()
	c.Sweep()
	c.sweepApart()
	if c.session.Ended() != nil {
		c.disconnect()
	}
	return c.ended
}
