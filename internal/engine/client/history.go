package client

import (
	"encoding/binary"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

const (
	// orderlyTicks covers the baselines of any item that comes in its turn.
	orderlyTicks = motion.MaxAge + 1
	// historyTicks covers those of any overtaken item that can itself still become a baseline.
	historyTicks = 2 * orderlyTicks
)

// blockColumns is how many entities share a block of the history.
const blockColumns = 16

// history is the poses that the items of Motion sections have had. It has a row for each recent
// tick and a column for each moving entity, so that one frame reads and writes few lines of cache.
type history struct {
	blocks [][]row
	// deep is set once every block has historyTicks rows. Until then each has orderlyTicks.
	deep bool
	// columns counts those handed out, and free lists the ones of despawned entities.
	columns int32
	free    []int32
}

type row [blockColumns]packedPose

// packedPose is three axes of 24 bits, which hold any valid count of steps, and the rotation.
type packedPose [13]byte

func (p *packedPose) set(pose *motion.Pose) {
	for i, steps := range &pose.Position {
		binary.LittleEndian.PutUint32(p[3*i:], uint32(steps)) // the next field overwrites the top byte
	}
	binary.LittleEndian.PutUint32(p[9:], pose.Rotation)
}

func (p *packedPose) get(pose *motion.Pose) {
	axis := func(at int) int32 { return int32(binary.LittleEndian.Uint32(p[at:])<<8) >> 8 }
	pose.Position, pose.Rotation = [3]int32{axis(0), axis(3), axis(6)}, binary.LittleEndian.Uint32(p[9:])
}

type knownPose struct {
	tick components.Tick
	motion.Pose
}

// baselines is where an entity's items find the poses that they are coded against.
type baselines struct {
	// whole is from the last commit that had the entity whole.
	whole knownPose
	// moved is the place of its latest item in the client's moves.
	moved int32
	items
}

// items is an entity's share of the history.
type items struct {
	// column is its place plus one, or 0 if no Motion section has had the entity.
	column int32
	// newest is the tick of its latest item. Bit i of known is set if it had one i ticks before that.
	newest components.Tick
	known  uint64
}

// restart takes the Transform of a whole entity, if that is valid.
func (b *baselines) restart(kind *registry.Kind, r *wire.Entity, tick components.Tick) {
	if len(r.Components) > 0 && core.Valid(kind.Transform, r.Components[0].Bytes) {
		b.whole = knownPose{tick, motion.Of(kind.Transform.Parts, r.Components[0].Bytes)}
	}
}

func (h *history) at(column int32, tick components.Tick) *packedPose {
	i, r := uint32(column-1), tick%orderlyTicks
	if h.deep {
		r = tick % historyTicks
	}
	return &h.blocks[i/blockColumns][r][i%blockColumns]
}

// deepen makes room for the baselines of overtaken items. It must come before the frame that overtakes.
func (h *history) deepen() {
	if !h.deep {
		h.deep = true
		for i, rows := range h.blocks {
			h.blocks[i] = slices.Repeat(rows, historyTicks/orderlyTicks) // each tick's new row then has its pose
		}
	}
}

func (h *history) rows() int {
	if h.deep {
		return historyTicks
	}
	return orderlyTicks
}

// find reports whether the baseline of some age before a tick is there. One of age 0 is not needed.
func (h *history) find(b *baselines, tick components.Tick, age uint8, into *motion.Pose) bool {
	switch tick -= components.Tick(age); {
	case age == 0:
		return true
	case tick <= b.whole.tick:
		*into = b.whole.Pose
		return tick == b.whole.tick
	case b.known>>(b.newest-tick)&1 == 0:
		return false
	}
	h.at(b.column, tick).get(into)
	return true
}

// add keeps the pose of a tick, which is at most motion.MaxAge before the newest.
func (h *history) add(b *baselines, tick components.Tick, pose *motion.Pose) {
	if b.column == 0 {
		b.column = h.claim()
	}
	if tick > b.newest {
		b.newest, b.known = tick, b.known<<(tick-b.newest)
	}
	b.known = (b.known | 1<<(b.newest-tick)) & (1<<h.rows() - 1)
	h.at(b.column, tick).set(pose)
}

func (h *history) claim() (column int32) {
	if last := len(h.free) - 1; last >= 0 {
		column, h.free = h.free[last], h.free[:last]
		return column
	}
	if h.columns%blockColumns == 0 {
		h.blocks = append(h.blocks, make([]row, h.rows()))
	}
	h.columns++
	return h.columns
}

// forget gives back the column of an entity that has despawned.
func (h *history) forget(b *baselines) {
	if b.column != 0 {
		h.free, b.items = append(h.free, b.column), items{}
	}
}
