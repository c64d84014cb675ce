package view

import (
	"github.com/tickwire/tickwire/components"
)

// Poses is the ticks for which a client has an entity's pose: from an acknowledged item of a
// Motion section, or from the commit that had the entity whole.
type Poses struct {
	// Since is when the track began. Earlier items may be another entity's, or from before a despawn.
	Since components.Tick

	// acknowledged has a bit for each tick before newest, from that tick itself.
	newest       components.Tick
	acknowledged uint32
}

// Ages returns a bit for each acknowledged tick, by how far it lies before another.
func (p *Poses) Ages(now components.Tick) uint32 { return p.acknowledged << (now - p.newest) }

// Add notes that the client has the pose of a tick, or will have before it reads an item that names it.
func (p *Poses) Add(tick components.Tick) {
	switch {
	case tick < p.Since:
	case tick > p.newest:
		p.newest, p.acknowledged = tick, p.Ages(tick)|1
	default:
		p.acknowledged |= 1 << (p.newest - tick)
	}
}

// WithPose marks a slot, for [View.Sent], whose entity has an item in the datagram's Motion section.
func WithPose(slot int32) int32 { return ^slot }
