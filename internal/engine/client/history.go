package client

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// historyTicks covers the baselines of any item that can itself still become a baseline.
const historyTicks = 2 * (motion.MaxAge + 1)

// history is the poses that the items of Motion sections have had. It has a row for each recent
// tick and a column for each moving entity, so that one frame reads and writes few lines of cache.
type history struct {
	rows [historyTicks][]knownPose
	// columns counts those handed out, and free lists the ones of despawned entities.
	columns int32
	free    []int32
}

type knownPose struct {
	id   components.NetID
	tick components.Tick
	motion.Pose
}

// baselines is where an entity's items find the poses that they are coded against.
type baselines struct {
	// whole is from the last commit that had the entity whole.
	whole knownPose
	// column is its place in the history plus one, or 0 if no Motion section has had the entity.
	column int32
	// newest is the tick of its latest item, and moved that item's place in the client's moves.
	newest components.Tick
	moved  int32
}

// restart takes the Transform of a whole entity, if that is valid.
func (b *baselines) restart(kind *registry.Kind, r *wire.Entity, tick components.Tick) {
	if len(r.Components) > 0 && core.Valid(kind.Transform, r.Components[0].Bytes) {
		b.whole = knownPose{r.ID, tick, motion.Of(kind.Transform.Parts, r.Components[0].Bytes)}
	}
}

// find reports whether the baseline of some age before a tick is there. One of age 0 is not needed.
func (h *history) find(b *baselines, tick components.Tick, age uint8, into *motion.Pose) bool {
	if age == 0 {
		return true
	}
	tick -= components.Tick(age)
	known := &b.whole
	if row := h.rows[tick%historyTicks]; tick > known.tick && b.column != 0 && int(b.column) <= len(row) {
		known = &row[b.column-1]
	}
	*into = known.Pose
	return known.tick == tick && known.id == b.whole.id
}

func (h *history) add(b *baselines, tick components.Tick, pose *motion.Pose) {
	if b.column == 0 {
		b.column = h.claim()
	}
	row := &h.rows[tick%historyTicks]
	if missing := int(b.column) - len(*row); missing > 0 {
		*row = append(*row, make([]knownPose, missing)...)
	}
	known := &(*row)[b.column-1]
	known.id, known.tick, known.Pose = b.whole.id, tick, *pose
	b.newest = max(b.newest, tick)
}

func (h *history) claim() (column int32) {
	if last := len(h.free) - 1; last >= 0 {
		column, h.free = h.free[last], h.free[:last]
		return column
	}
	h.columns++
	return h.columns
}

// forget gives back the column of an entity that has despawned.
func (h *history) forget(b *baselines) {
	if b.column != 0 {
		h.free, b.column = append(h.free, b.column), 0
	}
}
