package client

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// applyState takes in a frame's records, each of which is the changes of one entity.
func (c *Client) applyState(f *session.Frame) error {
	if err := c.readMotion(f); err != nil {
		return err
	}
	var record wire.Record
	r := wire.ReadState(f.Sections[wire.State], f.Stamp)
	for r.Next(&record) {
		if record.Needs > c.session.Applied() {
			continue // the datagram comes again at its gate
		}
		var err error
		if moved := c.moveOf(record.ID); moved != nil {
			err = c.takeMove(moved, record.Body, f.Stamp)
		} else {
			err = c.takeOrDefer(record.ID, record.Body, f.Stamp)
		}
		if err != nil {
			return err
		}
	}
	if r.Err() != nil {
		return core.BadSection("state", r.Err())
	}
	for i := range c.moves.list {
		if moved := &c.moves.list[i]; !moved.taken {
			if err := c.takeMove(moved, nil, f.Stamp); err != nil {
				return err
			}
		}
	}
	return c.applyExact(f)
}

func (c *Client) takeOrDefer(id components.NetID, body []byte, tick components.Tick) error {
	if c.deferRecord(wire.Record{ID: id, Body: body}, tick) {
		return nil
	}
	return c.takeRecord(id, body, tick)
}

func (c *Client) takeRecord(id components.NetID, body []byte, tick components.Tick) error {
	switch e := c.Find(id); {
	case e == nil:
	case patch.IsStreamed(body):
		return c.applyStreamed(c.record(e), body, tick)
	case tick > e.Tick:
		return c.applyRecord(c.record(e), body, tick)
	case tick < e.Tick:
		c.sampleLate(c.record(e), body, tick)
	}
	return nil
}

// applyExact keeps the exact states that go with the frame's records and whole entities.
func (c *Client) applyExact(f *session.Frame) error {
	r := wire.ReadExact(f.Sections[wire.Exact])
	for id, state, ok := r.Next(); ok; id, state, ok = r.Next() {
		shared := c.Find(id)
		if shared == nil || shared.Tick != f.Stamp || shared.Owner != c.Self || !shared.Kind.Predicted || c.matchEnding {
			continue
		}
		e := c.record(shared)
		if e.has().exact == nil {
			e.keep().exact = &core.Exact{}
		}
		if err := c.ParseExact(e.has().exact, shared, state); err != nil {
			return fmt.Errorf("the exact state of entity %d: %w", id, err)
		}
		for _, running := range e.has().exact.Running {
			c.InputBuffer(shared, running.Input).RunFrom(f.Stamp + 1)
		}
	}
	return core.BadSection("exact state", r.Err())
}
