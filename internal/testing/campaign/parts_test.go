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
	// noteOverhead is more than a call takes beyond its padding.
	noteOverhead = 24
)

func (r *run) addBallast() {
	for range heavyEntities {
		r.spawnWith(pick(r, []int{prop, prop, prop, ball, beacon}), r.anyOwner(), ballastBytes)
	}
}

// maxWireSize includes the buffered calls, which a new observer gets with the entity.
func (e *entity) maxWireSize() int {
	size := e.ballast + entityOverhead
	for _, v := range e.sentState().values {
		size += len(v)
	}
	for _, k := range e.buffered {
		size += noteOverhead + len(k.note.Padding)
	}
	return size
}

// sendPart returns the entities that a client gets in this tick, of those that it observes and lacks.
func (r *run) sendPart(c *client, unsent []*visit) []*visit {
	conn, size := c.served, 0
	for e := range conn.view {
		size += e.maxWireSize() // what is sent again for a change of shape counts too
	}
	if !conn.inParts && size <= wholeView {
		return unsent
	}
	var part, chosen, waiting []*visit
	for _, v := range unsent {
		switch {
		case r.calledReliably(c, v.entity):
			if v.waited {
				r.count("an entity pulled in by a call")
			}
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
	c.checkOrderOfParts(chosen, waiting)
	for _, v := range waiting {
		v.waited = true
	}
	conn.inParts = len(waiting) > 0
	return part
}

// checkOrderOfParts requires a peer's own and the always visible entities to go first. A few
// entities that enter the view later may overtake them, since those are not put off at all.
func (c *client) checkOrderOfParts(chosen, waiting []*visit) {
	first := func(v *visit) bool {
		return v.kind == beacon || v.owner == components.OwnedBy(c.id) || v.holder == c.id
	}
	if !slices.ContainsFunc(waiting, first) {
		return
	}
	newcomersWait := slices.ContainsFunc(waiting, func(v *visit) bool { return !v.waited })
	for _, v := range chosen {
		c.r.check(first(v) || v.watchedBy[c.id] || !v.waited && !newcomersWait,
			"peer %d was sent entity %d before its own and the always visible", c.id, v.id)
	}
}

// checkProgress holds ViewProgress to the model on the perfect link. At revision 1 the server does not
// say what remains.
func (c *client) checkProgress() {
	progress := c.ViewProgress()
	c.r.check(progress >= 0 && progress <= 1, "peer %d has a progress of %v", c.id, progress)
	if c.revision > 1 && c == c.r.clients[0] && c.readyOnServer() && c.conn.inParts {
		c.r.count("a view in progress")
		c.r.check(progress < 1, "peer %d has a progress of 1, and lacks some of its view", c.id)
	}
}

func (r *run) calledReliably(c *client, e *entity) bool {
	return slices.ContainsFunc(r.outbox, func(k *call) bool { return k.on == e && k.inCommit() && k.reaches(c.id) })
}

func (c *client) checkLabel(e ecs.Entity, of *entity) {
	label, ok := ecs.Get[Label](c.World, e)
	c.r.check(ok && label.Mark == of.label && len(label.Ballast) == of.ballast, "whole entity: peer %d lacks the Label of entity %d", c.id, of.id)
}
