package components

import "github.com/tickwire/tickwire/internal/base/callqueue"

// RpcQueue holds the calls made on an entity since the last flush. A method's Call fills it, and
// systems.FlushRPCs drains it at the end of every tick.
type RpcQueue callqueue.Queue

// Len returns the number of calls that wait for the flush.
func (q *RpcQueue) Len() int { return (*callqueue.Queue)(q).Len() }
