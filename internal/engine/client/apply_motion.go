package client

import (
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// historyTicks covers the baselines of any item that can itself still become a baseline.
const historyTicks = 2 * (motion.MaxAge + 1)

// history is the poses that an entity's items in Motion sections have had.
type history struct {
	poses  [historyTicks]datedPose
	newest components.Tick
	// moved is the place in the client's moves of its item in the present frame, if that is its own.
	moved int
}

type datedPose struct {
	tick components.Tick
	motion.Pose
}

// move is the Transform that the present frame's Motion section gives an entity.
type move struct {
	id        components.NetID
	transform []byte
	// taken is set once it has been joined with a record.
	taken bool
}

// moves is the storage for one frame's Motion section.
type moves struct {
	list []move
	// transforms backs the list, and body is one record.
	transforms, body []byte
	// spare is the histories of despawned entities, since projectiles come and go in every tick.
	spare []*history
}

// maxSpareHistories bounds moves.spare. Further ones are left to the garbage collector.
const maxSpareHistories = 64

func (m *moves) newHistory() *history {
	last := len(m.spare) - 1
	if last < 0 {
		return &history{}
	}
	h := m.spare[last]
	*h, m.spare = history{}, m.spare[:last]
	return h
}

func (m *moves) recycle(e *entity) {
	if e.history != nil && len(m.spare) < maxSpareHistories {
		m.spare, e.history = append(m.spare, e.history), nil
	}
}

// historyOf returns where an entity's history is kept, also while its spawn waits for the view. It
// returns nil if the client did not have the entity by a tick.
func (c *Client) historyOf(id components.NetID, by components.Tick) (**history, *registry.Kind) {
	if e := c.Find(id); e != nil && e.Since <= by {
		return &c.record(e).history, e.Kind
	}
	if u := c.unborn[id]; u != nil && u.tick <= by {
		return &u.history, u.kind
	}
	return nil, nil
}

// readMotion decodes a frame's Motion section. Every pose is kept, even an overtaken one, since the
// server may take it as a baseline once the datagram is acknowledged.
func (c *Client) readMotion(f *session.Frame) error {
	m := &c.moves
	m.list, m.transforms = m.list[:0], m.transforms[:0]
	var item motion.Item
	r := motion.Read(f.Sections[wire.Motion])
	for r.Next(&item) {
		at, kind := c.historyOf(item.ID, f.Stamp)
		if at == nil {
			continue
		}
		if *at == nil {
			*at = c.moves.newHistory()
		}
		// A later item has overtaken this one by so much that it is of no use, and its baselines may be gone.
		if f.Stamp+motion.MaxAge < (*at).newest {
			continue
		}
		if err := c.takePose(*at, kind, &item, f.Stamp); err != nil {
			return fmt.Errorf("the motion of entity %d %w", item.ID, err)
		}
	}
	return core.BadSection("motion", r.Err())
}

func (c *Client) takePose(h *history, kind *registry.Kind, item *motion.Item, tick components.Tick) error {
	from := motion.Baselines{Ages: item.Ages}
	if !h.find(tick, item.Newer, &from.NewerPose) || !h.find(tick, item.Older, &from.OlderPose) {
		return errors.New("names a baseline that the client lacks")
	}
	m := &c.moves
	start := len(m.transforms)
	pose, ok := item.Pose(&from)
	if ok {
		m.transforms, ok = motion.Append(m.transforms, kind.Transform.Parts, pose)
	}
	if !ok {
		return errors.New("is out of range")
	}
	h.poses[tick%historyTicks], h.newest, h.moved = datedPose{tick, pose}, max(h.newest, tick), len(m.list)
	m.list = append(m.list, move{id: item.ID, transform: m.transforms[start:]})
	return nil
}

// find reports whether a baseline is there. One of age 0 is not needed.
func (h *history) find(tick components.Tick, age uint8, into *motion.Pose) bool {
	tick -= components.Tick(age)
	known := &h.poses[tick%historyTicks]
	*into = known.Pose
	return age == 0 || known.tick == tick && tick != 0
}

// withMotion returns a record's body with the Transform that the Motion section has for its entity, if any.
func (c *Client) withMotion(id components.NetID, body []byte, tick components.Tick) []byte {
	m := &c.moves
	if len(m.list) == 0 {
		return body
	}
	at, _ := c.historyOf(id, tick)
	if at == nil || *at == nil || (*at).moved >= len(m.list) || m.list[(*at).moved].id != id {
		return body
	}
	return m.join(&m.list[(*at).moved], body)
}

// join puts a Transform in front of the other parts of a record, which may be empty.
func (m *moves) join(moved *move, body []byte) []byte {
	mask, parts := wire.SplitMask(body)
	m.body = append(m.body[:0], mask...)
	if len(mask) == 0 {
		m.body = append(m.body, 0)
	}
	m.body[0] |= wire.TransformParts
	m.body, moved.taken = append(append(m.body, moved.transform...), parts...), true
	return m.body
}
