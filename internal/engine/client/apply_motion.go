package client

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// move is the Transform that the present frame's Motion section gives an entity.
type move struct {
	id components.NetID
	// taken is set once it has been joined with a record.
	taken bool
	// entity is nil while its spawn waits for the view.
	entity  *entity
	kind    *registry.Kind
	pose    motion.Pose
	numbers []number
}

// moves is one frame's Motion section, and the history of the earlier ones.
type moves struct {
	list []move
	item motion.Item
	// numbers backs those of the list, and parts is one move's as bytes.
	numbers []number
	parts   []byte
	// transform and body are one move as bytes, alone and in a record.
	transform core.Encoding
	body      []byte
	history   history
}

// baselinesOf returns an entity's baselines, also while its spawn waits for the view, or else nil.
func (c *Client) baselinesOf(m *move) *baselines {
	if e := c.Find(m.id); e != nil {
		m.entity, m.kind = c.record(e), e.Kind
		return &m.entity.baselines
	}
	if u := c.unborn[m.id]; u != nil {
		m.kind = u.kind
		return &u.baselines
	}
	return nil
}

// readMotion decodes a frame's Motion section. Every pose is kept, even an overtaken one, since the
// server may take it as a baseline once the datagram is acknowledged.
func (c *Client) readMotion(f *session.Frame) error {
	c.moves.list, c.moves.numbers = c.moves.list[:0], c.moves.numbers[:0]
	item := &c.moves.item
	r := motion.Read(f.Sections[wire.Motion])
	for r.Next(item) {
		if err := c.readItem(item, f); err != nil {
			return fmt.Errorf("the motion of entity %d %w", item.ID, err)
		}
	}
	return core.BadSection("motion", r.Err())
}

var (
	errOutOfRange = errors.New("is out of range")
	errNoBaseline = errors.New("names a baseline that the client lacks")
)

func (c *Client) readItem(item *motion.Item, f *session.Frame) error {
	m, tick := move{id: item.ID}, f.Stamp
	b := c.baselinesOf(&m)
	if b == nil || tick <= b.whole.tick {
		return nil
	}
	// A later item has overtaken this one by so much that it is of no use, and its baselines may be gone.
	if tick+motion.MaxAge < b.newest {
		return nil
	}
	h := &c.moves.history
	from := motion.Baselines{Ages: item.Ages}
	if !h.find(b, tick, item.Newer, &from.NewerPose) || !h.find(b, tick, item.Older, &from.OlderPose) {
		if f.Early {
			return nil // the baseline may be in a commit on its way, and the datagram comes again after that
		}
		return errNoBaseline
	}
	var ok bool
	m.pose, ok = item.Pose(&from)
	if !ok {
		return errOutOfRange
	}
	if len(item.Numbers) > 0 {
		if err := c.readNumbers(&m, item, tick); err != nil {
			return err
		}
	}
	h.add(b, tick, &m.pose)
	if m.entity != nil {
		m.entity.dropOldSeries()
	}
	b.moved = int32(len(c.moves.list))
	c.moves.list = append(c.moves.list, m)
	return nil
}

// moveOf returns what the present frame's Motion section has for an entity, or nil.
func (c *Client) moveOf(id components.NetID) *move {
	list := c.moves.list
	if len(list) == 0 {
		return nil
	}
	b := c.baselinesOf(&move{id: id})
	if b == nil || int(b.moved) >= len(list) || list[b.moved].id != id {
		return nil
	}
	return &list[b.moved]
}

// takeMove applies a Transform together with the other parts of a record, which may be empty.
func (c *Client) takeMove(m *move, others []byte, tick components.Tick) error {
	m.taken = true
	fresh := m.entity != nil && !m.entity.Dead && tick > m.entity.Tick
	onlyMoves := fresh && len(others)+len(m.numbers) == 0
	if onlyMoves && c.onlyWatches(m.entity) {
		return c.takePose(m.entity, &m.pose, tick)
	}
	transform := &c.moves.transform
	if !transform.SetPose(m.kind.Transform.Parts, &m.pose) {
		return fmt.Errorf("the motion of entity %d %w", m.id, errOutOfRange)
	}
	if onlyMoves {
		c.applyTransform(m.entity, transform, tick)
		return nil
	}
	mask, parts := wire.SplitMask(others)
	body := c.moves.body[:0]
	body = append(body, mask...)
	if len(mask) == 0 {
		body = append(body, 0)
	}
	body[0] |= wire.TransformParts
	c.moves.body = append(append(body, transform.Bytes...), parts...)
	if fresh {
		return c.applyWithNumbers(m.entity, c.moves.body, m.numbers, tick)
	}
	return c.takeOrDefer(m.id, c.moves.body, tick)
}

// onlyWatches reports whether an entity's Transform concerns nothing but its interpolation, as is so for most.
func (c *Client) onlyWatches(e *entity) bool {
	return !e.Motion.Empty() && !e.wasControlled && e.Rig == nil && !c.mayControl(e) && len(c.blenders) == 0 &&
		(len(c.Hooks.OnChange) == 0 || len(c.Hooks.OnChange[e.Kind.Transform]) == 0)
}

// takePose is applyTransform for an entity that the client only watches. It decodes no bytes.
func (c *Client) takePose(e *entity, pose *motion.Pose, tick components.Tick) error {
	sample := e.Motion.Newest().Value
	if !e.Values[0].TakePose(pose, &sample.Transform) {
		return fmt.Errorf("the motion of entity %d %w", e.ID, errOutOfRange)
	}
	e.Tick, *e.Transform = tick, sample.Transform
	core.AddPose(&e.Motion, tick, &sample, c.doubt(e), c.keepFrom(e))
	return nil
}

// applyTransform is applyRecord for a record that has nothing else.
func (c *Client) applyTransform(e *entity, transform *core.Encoding, tick components.Tick) {
	v := e.Values[0]
	e.Tick = tick
	var moved core.Parts
	for i := range v.Parts {
		if !bytes.Equal(v.Part(i), transform.Part(i)) {
			moved |= 1 << i
		}
	}
	if moved != 0 {
		c.noteChange(e, v, transform.Bytes)
		v.Assign(transform)
		if !e.Kind.Interpolated {
			c.refresh(e, v)
		}
	}
	c.sample(e, moved)
}
