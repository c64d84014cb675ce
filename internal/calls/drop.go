package calls

import (
	"errors"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/netsys"
)

// errDropped stands for the drop of a call whose caller is not here to read why.
var errDropped = errors.New("the call was dropped")

const (
	lacksHandler   = "%v has no handler for it (register one with Handle)"
	madeInOldScene = "it was made before the scene changed"
)

// drop counts and logs the call, and returns the error for its caller.
func (d *Draft) drop(e *netstate.Entity, reason netsys.Drop, format string, args ...any) error {
	return d.dropTimes(1, e, reason, format, args...)
}

// dropTimes is drop for a call that fails to reach n of its receivers.
func (d *Draft) dropTimes(n int, e *netstate.Entity, reason netsys.Drop, format string, args ...any) error {
	dropped := netstate.Dropped{Method: d.m, From: d.sender(), Reason: reason, Count: n}
	if e == nil && !d.on.IsZero() {
		e = d.st.Entity(d.on)
	}
	if e != nil {
		dropped.Entity = e.ID
	}
	d.st.Drop(dropped, format, args...)
	if d.unattended {
		return errDropped
	}
	return dropped.Err(format, args...)
}

// sender tells the server from a client that has not been welcomed, which has no ID either.
func (d *Draft) sender() components.Owner {
	if d.from == 0 && (d.st.Server != nil || d.st.Client.ID != 0) {
		return components.Server()
	}
	return components.OwnedBy(d.from)
}

func (d *Draft) notOwner(e *netstate.Entity) error {
	return d.drop(e, netsys.DropNotOwner, "entity %d belongs to %v (declare it with rpc.AnyCaller to allow this)", e.ID, e.Owner)
}

func (d *Draft) lacksComponent(e *netstate.Entity) error {
	return d.drop(e, netsys.DropMissingComponent, "entity %d has no %s", e.ID, d.m.Component.Name)
}

func (d *Draft) noHandler(e *netstate.Entity) error {
	return d.drop(e, netsys.DropNoHandler, lacksHandler, d.st.Self())
}

// dropped names n of the span's calls, from the one on an entity.
func (d *delivery) dropped(first components.NetID, n int, reason netsys.Drop) netstate.Dropped {
	return netstate.Dropped{Method: d.m, Entity: first, From: netstate.Sender(d.from), Reason: reason, Count: n}
}

// dropMissing drops the span's next call, whose entity is not there, and at one stroke those that
// follow it for the same reason.
func (d *delivery) dropMissing() {
	first := d.span.Entity
	_, despawned := d.st.Tombstone(first)
	n := d.span.Count
	if d.span.Stride != 0 {
		for n = 1; n < d.span.Count; n++ {
			id := first + components.NetID(n)
			if _, known := d.st.Tombstone(id); known != despawned || d.find(id) != nil {
				break
			}
		}
	}
	d.span.Skip(n)
	d.missing(first, n)
}

func (d *delivery) missing(id components.NetID, n int) {
	switch owner, known := d.st.Tombstone(id); {
	case !known:
		d.st.Drop(d.dropped(id, n, netsys.DropUnknownEntity), "entity %d is unknown", id)
	case owner == netstate.Sender(d.from):
		d.st.Drop(d.dropped(id, n, netsys.DropDespawned), "entity %d, which the sender owned, has been despawned", id)
	default:
		d.st.Drop(d.dropped(id, n, netsys.DropDespawned), "entity %d, which belonged to %v, has been despawned", id, owner)
	}
}

// DiscardAll drops the waiting calls of a client whose connection has ended.
func DiscardAll(st *netstate.State) {
	for _, q := range Drain(st) {
		_ = waiting(st, q).drop(q.Entity, netsys.DropNotReady, "the connection ended before it could leave")
	}
}

// DiscardOldScene drops a client's waiting calls, but for those that outlast a scene.
func DiscardOldScene(st *netstate.State) {
	var kept []*Draft
	for _, q := range Drain(st) {
		if d := waiting(st, q); outlastsScene(d.m) {
			d.args = slices.Clone(q.Args)
			kept = append(kept, d)
		} else {
			_ = d.drop(q.Entity, netsys.DropOldEpoch, madeInOldScene)
		}
	}
	for _, d := range kept {
		d.push(nil, callqueue.Call{Args: d.args})
	}
}

func waiting(st *netstate.State, q netstate.Queued) *Draft {
	return &Draft{st: st, m: &st.Methods[q.Method], from: st.Client.ID, unattended: true}
}

// outlastsScene holds for asking for a group, since a peer keeps its groups from scene to scene.
func outlastsScene(m *netstate.Method) bool { return m.Method == m.Registry.Builtin.Subscribe }
