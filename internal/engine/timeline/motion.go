package timeline

import (
	"slices"

	"github.com/tickwire/tickwire/components"
)

// Sample is where the server had an entity at one time.
type Sample struct {
	Time      Time
	Transform components.Transform
	// Teleports differs between two samples if the entity jumped between them.
	Teleports uint8
}

// Motion is an entity's samples from the one before the view to the newest. It holds at most
// History of them, and then loses the oldest.
type Motion struct{ samples []Sample }

// Clear forgets every sample.
func (m *Motion) Clear() { m.samples = m.samples[:0] }

// Add appends the newest sample. One at the same time replaces it.
func (m *Motion) Add(s Sample, view Time) {
	if last := len(m.samples) - 1; last >= 0 {
		if m.samples[last].Time >= s.Time {
			m.samples = m.samples[:last]
		} else if view < s.Time {
			// The entity has been shown at rest until now, so it moves off from here.
			m.samples[last].Time = max(m.samples[last].Time, view)
		}
	}
	if len(m.samples) == minHistory {
		m.samples = slices.Delete(m.samples, 0, 1)
	}
	m.samples = append(m.samples, s)
}

// Newest returns the last sample's Transform. There must be one.
func (m *Motion) Newest() components.Transform { return m.samples[len(m.samples)-1].Transform }

// At returns the Transform to show at a time, and forgets what lies before it. It never
// extrapolates, and never blends across a teleport. There must be a sample.
func (m *Motion) At(view Time) components.Transform {
	passed := 0
	for passed+1 < len(m.samples) && m.samples[passed+1].Time <= view {
		passed++
	}
	m.samples = slices.Delete(m.samples, 0, passed)
	if len(m.samples) == 1 {
		return m.samples[0].Transform
	}
	return Between(m.samples[0], m.samples[1], view)
}

// Between returns the Transform at a time from a's to before b's.
func Between(a, b Sample, at Time) components.Transform {
	if at <= a.Time || b.Time <= a.Time || a.Teleports != b.Teleports {
		return a.Transform
	}
	t := float32(at-a.Time) / float32(b.Time-a.Time)
	blend := components.Transform{Position: a.Transform.Position.Lerp(b.Transform.Position, t), Rotation: a.Transform.Rotation}
	if a.Transform.Rotation != b.Transform.Rotation {
		blend.Rotation = a.Transform.Rotation.Lerp(b.Transform.Rotation, t)
	}
	return blend
}
