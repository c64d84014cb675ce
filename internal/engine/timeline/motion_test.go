package timeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

func sampleAt(time timeline.Time, x float32) timeline.Sample {
	return timeline.Sample{Time: time, Transform: components.At(components.Vec3{X: x})}
}

func TestTwoSamplesWithOneTimestampGiveTheLaterOne(t *testing.T) {
	var m timeline.Motion
	m.Add(sampleAt(16, 1), 0)
	m.Add(sampleAt(32, 2), 0)
	m.Add(sampleAt(32, 4), 0)

	assert.EqualValues(t, 2.5, m.At(24).Position.X)
	assert.EqualValues(t, 4, m.At(32).Position.X)
	assert.EqualValues(t, 4, m.At(1000).Position.X, "it never extrapolates")
	assert.EqualValues(t, 2, timeline.Between(sampleAt(32, 2), sampleAt(32, 4), 33).Position.X)
}

func TestMotionKeepsABoundedNumberOfSamples(t *testing.T) {
	var m timeline.Motion
	for i := range 1000 {
		m.Add(sampleAt(timeline.Time(16*(i+1)), float32(i)), 0)
	}

	assert.EqualValues(t, timeline.Time(1000-timeline.History(30)), m.At(0).Position.X)
}
