package campaign_test

import (
	"bytes"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// A large view arrives in parts. The engine chooses the tick in which each entity goes, so the model
// reads that choice from the wire, by the entity's Label, and holds the client to all that follows.

// Label is on every entity, and never changes.
type Label struct {
	Mark    mark
	Ballast []byte
}

var _ = replica.Declare[Label](proto, "Label", replica.SpawnOnly)

const (
	// wholeView is the most bytes of entities that must all be sent in the tick that they enter a view.
	wholeView = 256 << 10
	// A large world has so many more entities, with so many bytes of ballast each.
	heavyEntities = 30
	ballastBytes  = 12 << 10
	// entityOverhead is more than an entity takes on the wire beyond its values and its ballast.
	entityOverhead = 100
)

func (r *run) addBallast() {
	for range heavyEntities {
		r.spawnWith(pick(r, []int{prop, prop, prop, ball, beacon}), r.anyOwner(), ballastBytes)
	}
}

func (e *entity) maxWireSize() int {
	size := e.ballast + entityOverhead
	for _, v := range e.values {
		size += len(v)
	}
	return size
}

// sendPart returns the entities that a client gets in this tick, of those that it observes and lacks.
func (r *run) sendPart(c *client, unsent []*visit) []*visit {
	conn, size := c.served, 0
	for _, v := range unsent {
		size += v.maxWireSize()
	}
	if !conn.inParts && size <= wholeView {
		return unsent
	}
	var part, chosen, waiting []*visit
	for _, v := range unsent {
		switch {
		case r.calledReliably(c, v.entity):
			r.count("an entity pulled in by a call")
			part = append(part, v)
		case v.dead && v.bornAt == r.world.Tick():
			part = append(part, v)
		case bytes.Contains(conn.sent, v.label[:]):
			part, chosen = append(part, v), append(chosen, v)
		case v.dead:
			r.count("an entity that died unsent")
		default:
			r.count("an entity that waits for its part")
			waiting = append(waiting, v)
		}
	}
	conn.inParts = len(waiting) > 0
	first := func(v *visit) bool { return v.kind == beacon || v.owner == components.OwnedBy(c.id) }
	if slices.ContainsFunc(waiting, first) {
		for _, v := range chosen {
			r.check(first(v) || v.holder == c.id, "peer %d was sent entity %d before its own and the always visible", c.id, v.id)
		}
	}
	return part
}

func (r *run) calledReliably(c *client, e *entity) bool {
	return slices.ContainsFunc(r.outbox, func(k *call) bool { return k.on == e && k.inCommit() && k.reaches(c.id) })
}

func (c *client) checkLabel(e ecs.Entity, of *entity) {
	label, ok := ecs.Get[Label](c.World, e)
	c.r.check(ok && label.Mark == of.label && len(label.Ballast) == of.ballast, "whole entity: peer %d lacks the Label of entity %d", c.id, of.id)
}
