package timeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/engine/timeline"
)

func valueAt(s *timeline.Series[float32], at timeline.Time) float32 {
	from, to, t := s.Around(at, 0)
	return *from + (*to-*from)*t
}

func TestTwoSamplesWithOneTimestampGiveTheLaterOne(t *testing.T) {
	var s timeline.Series[float32]
	s.Add(16, 1, true, timeline.Doubt{})
	s.Add(32, 2, true, timeline.Doubt{})
	s.Add(32, 4, true, timeline.Doubt{})

	assert.EqualValues(t, 2.5, valueAt(&s, 24))
	assert.EqualValues(t, 4, valueAt(&s, 32))
	assert.EqualValues(t, 4, valueAt(&s, 1000), "it never extrapolates")
}

func TestASilenceIsARestUnlessRecordsOfAMovingValueWereLost(t *testing.T) {
	for lost, want := range map[timeline.Time]float32{0: 1, 64: 2} {
		var s timeline.Series[float32]
		s.Add(16, 0, true, timeline.Doubt{})
		s.Add(32, 1, true, timeline.Doubt{})
		s.Add(64, 3, true, timeline.Doubt{Lost: lost})
		assert.Equal(t, want, valueAt(&s, 48))
	}
}

func TestAnOvertakenSampleReplacesAnAssumedRest(t *testing.T) {
	var s timeline.Series[float32]
	s.Add(16, 0, true, timeline.Doubt{})
	s.Add(64, 4, true, timeline.Doubt{})
	s.Insert(48, func(v *float32) { *v = 2 })
	assert.EqualValues(t, 3, valueAt(&s, 56))
}

func TestASeriesKeepsABoundedNumberOfSamples(t *testing.T) {
	var s timeline.Series[float32]
	for i := range 5000 {
		s.Add(timeline.Time(16*(i+1)), float32(i), true, timeline.Doubt{})
	}
	assert.GreaterOrEqual(t, valueAt(&s, 0), float32(5000-1024))
}
