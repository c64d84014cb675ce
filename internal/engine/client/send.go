package client

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// clocksPerSecond is how often a client with no inputs to send has its clock measured, so that its
// first input is on time.
const clocksPerSecond = 5

// minInputs is how many ticks of inputs a datagram has at least, unless the server has run them.
const minInputs = 2

// sender is the storage in which the client's frames are put together.
type sender struct {
	core.Frames
	plan fanout.Plan
	// pack is the last flush's calls, or nil.
	pack   *fanout.Pack
	writes []write
	track  wire.InputTrack
	// counted backs the track's inputs that have counts of presses.
	counted []byte
	// item is one track, write or target, on its way into a section.
	item []byte
}

// plan adds a call to the plan, and notes which entities' writes must travel with it.
func (c *Client) plan(q core.Queued) {
	m := &c.Methods[q.Method]
	c.sender.plan.Add(fanout.Call{Call: c.OnWire(q), Slot: fanout.NoSlot, InCommit: m.Reliable}, true)
	switch {
	case m.Reliable && q.Entity != nil && !q.Entity.Dead:
		c.record(q.Entity).keep().calledAt = c.clock.Steps
	case m.Method == c.Registry.Builtin.Done:
		// The last word of each write must be in before the server compares replicas.
		for _, e := range c.writable {
			e.keep().calledAt = c.clock.Steps
		}
	}
}

// send gives the server this step's frames: first the commit, then datagrams with inputs, writes and calls.
func (c *Client) send() {
	out, tick := &c.sender, c.World.Tick()
	out.Begin(c.State, c.session, c.clock.Steps)
	clock := out.Filled(wire.Clock, wire.AppendClock(out.Buffer(wire.Clock), tick, core.Lag(tick, cmp.Or(c.calledAtView, c.clock.View))))
	out.writes = c.gatherWrites(out.writes[:0])
	c.sendCommit(clock, out.writes)

	clockDue := len(c.Inputs) > 0 && !c.matchEnding &&
		(len(c.Stepped) > 0 || int(c.clock.Steps)%max(1, c.World.TickRate()/clocksPerSecond) == 0)
	if clockDue || out.pack != nil && len(out.pack.Chunks) > 0 {
		out.Datagram[wire.Clock] = clock
	}
	if clockDue {
		c.sendInputs()
	}
	c.sendWrites(out.writes)
	out.Finish(out.pack)
}

func (c *Client) sendCommit(clock []byte, writes []write) {
	out := &c.sender
	b := out.Buffer(wire.Writes)
	for _, w := range writes {
		if w.inCommit {
			b = wire.AppendWrite(b, w.Write)
		}
	}
	out.Commit[wire.Writes] = out.Filled(wire.Writes, b)
	if out.pack != nil && len(out.pack.Commit) > 0 {
		out.Commit[wire.Clock], out.Commit[wire.Calls] = clock, out.pack.Commit
	}
	if out.Commit.Size() > 0 {
		out.SendCommit()
		c.stampConfirmations()
	}
}

// sendInputs ignores the budget: a late input costs more than a queued byte.
func (c *Client) sendInputs() {
	out := &c.sender
	for _, e := range c.Stepped {
		if e.Dead || e.ID == 0 {
			continue
		}
		for _, b := range e.Inputs {
			if track := c.unacknowledged(e, b); len(track.Inputs) > 0 {
				out.item = wire.AppendInputs(out.item[:0], track, c.World.Tick())
				out.Add(wire.Inputs, out.item)
			}
		}
		if predicted := c.record(e).prediction.at(c.World.Tick()); predicted != nil && c.revision >= 2 {
			out.item = wire.AppendCheck(out.item[:0], e.ID, predicted.Checksum(e.Kind))
			out.Add(wire.Checks, out.item)
		}
	}
}

// unacknowledged returns the inputs for the ticks that the server, for all the client has heard, has
// not run yet. Before them come the earlier ones with a press that may not have arrived.
func (c *Client) unacknowledged(e *core.Entity, b *core.InputBuffer) *wire.InputTrack {
	out, now := &c.sender, c.World.Tick()
	out.track = wire.InputTrack{ID: e.ID, Type: uint32(b.Index), Inputs: out.track.Inputs[:0]}
	out.counted = out.counted[:0]
	b.Unacknowledged = slices.DeleteFunc(b.Unacknowledged, func(p core.SentPress) bool {
		return p.Datagram != 0 && p.Datagram <= c.acknowledged || b.Given(p.Tick) == nil
	})
	presses := b.Unacknowledged[:min(len(b.Unacknowledged), wire.MaxInputRepeats/2)]
	first := max(min(c.clock.Newest+1, now), now-min(now, components.Tick(wire.MaxInputRepeats-1-len(presses))), 1)
	// Inputs that would come too late only keep the server's guess fresh, which matters little without loss.
	if c.revision >= 2 && !c.session.Lossy() {
		first = max(first, min(c.clock.SoonestArrival(), now-min(now, minInputs-1)))
	}
	for i := range presses {
		presses[i].Datagram = cmp.Or(presses[i].Datagram, c.session.NextDatagram())
		if presses[i].Tick < first {
			out.addInput(b, b.Given(presses[i].Tick))
		}
	}
	for tick := first; tick <= now; tick++ {
		if entry := b.Given(tick); entry != nil {
			out.addInput(b, entry)
		}
	}
	// If the game has stopped giving inputs, the last one has to start the server's steps and bring the count of presses.
	if last := b.Newest(); len(out.track.Inputs) == 0 && last != nil && c.revision >= 2 {
		out.addInput(b, last)
	}
	return &out.track
}

func (s *sender) addInput(b *core.InputBuffer, entry *timeline.Entry) {
	bytes := entry.Bytes
	if entry.Counted && len(b.Buttons) > 0 {
		start := len(s.counted)
		s.counted = append(append(s.counted, bytes...), entry.Made[:len(b.Buttons)]...)
		bytes = s.counted[start:]
	}
	s.track.Inputs = append(s.track.Inputs, wire.Input{Tick: entry.Tick, Lag: entry.Lag, Bytes: bytes})
}

// sendWrites starts at another write each step, so that a tight budget starves none.
func (c *Client) sendWrites(writes []write) {
	out := &c.sender
	for i := range writes {
		w := writes[(i+int(c.clock.Steps))%len(writes)]
		if !w.inCommit && c.session.Allowance() > out.Load() {
			out.item = wire.AppendWrite(out.item[:0], w.Write)
			out.Add(wire.Writes, out.item)
		}
	}
}

func (c *Client) countSent(run fanout.Run) {
	m := c.WireMethods[run.Method].Method
	m.Stats.Bytes += uint64(run.Bytes)
	// The server counts a relay's receivers when it passes the relay on.
	if m.Kind != manifest.Relay {
		m.Stats.Expected += uint64(run.Calls)
	}
}
