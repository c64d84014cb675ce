package timeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/engine/timeline"
)

func TestAScheduleThatNoServerHasIsAnError(t *testing.T) {
	for want, s := range map[string]timeline.Schedule{
		"its send interval is -1":      {Send: -1},
		"its send interval is 61":      {Send: 61},
		"1 update intervals for 2":     {Kinds: []int{1}},
		"interval of kind 1 is 0 tick": {Kinds: []int{1, 0}},
		"interval of kind 0 is 4 tick": {Send: 3, Kinds: []int{4, 3}},
		"interval of kind 1 is 63":     {Send: 3, Kinds: []int{3, 63}},
	} {
		assert.ErrorContains(t, s.Check(60, 2), want)
	}
	assert.NoError(t, (&timeline.Schedule{Send: 3, Kinds: []int{3, 60}}).Check(60, 2))
}
