package components_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
)

func TestQueueCountsCallsUntilTheFlush(t *testing.T) {
	var queue components.RpcQueue
	storage := (*callqueue.Queue)(&queue)
	storage.Push(callqueue.Call{Seq: 1})
	storage.Push(callqueue.Call{Seq: 2})
	assert.Equal(t, 2, queue.Len())
	assert.Equal(t, []callqueue.Call{{Seq: 1}, {Seq: 2}}, storage.Drain())
	assert.Zero(t, queue.Len())
}
