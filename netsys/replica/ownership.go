package replica

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// SetOwner gives an entity to a client, to the server or to nobody. It is for the server.
func SetOwner(w *ecs.World, e ecs.Entity, owner components.Owner) error {
	st, entity, err := onServer(w, "SetOwner", e)
	if peer, ok := owner.Peer(); ok && err == nil {
		_, err = findPlayer(st.Server, peer)
	}
	if err == nil {
		st.SetOwner(entity, owner)
	}
	return err
}

// SetTransfer changes how clients can come to own one entity. It is for the server.
func SetTransfer(w *ecs.World, e ecs.Entity, policy Transfer) error {
	_, entity, err := onServer(w, "SetTransfer", e)
	if err == nil {
		entity.Transfer = registry.Transfer(policy)
	}
	return err
}

// AllowTransfer sets the server's decision on requests for entities whose policy is [OnRequest].
// Without one they are refused.
func (k *Kind) AllowTransfer(w *ecs.World, f func(e ecs.Entity, to components.PeerID) bool) {
	st, kind := k.in(w)
	if st.NeedServer("AllowTransfer"); kind.Grant != nil {
		registry.Panicf("kind %q has an AllowTransfer already: put both decisions in one", k.decl.Name)
	}
	kind.Grant = f
}

// OnOwnerChange adds a callback for a change of owner. It runs on the server and on every observer.
func (k *Kind) OnOwnerChange(w *ecs.World, f func(e ecs.Entity, was, now components.Owner)) {
	_, kind := k.in(w)
	kind.OnOwner = append(kind.OnOwner, f)
}

// RequestOwnership asks the server for an entity. Unless it returns an error, answer runs once and
// says whether the client then owns it. Answer may be nil.
func RequestOwnership(w *ecs.World, e ecs.Entity, answer func(granted bool)) error {
	st, entity, err := onClient(w, "RequestOwnership", e)
	if err != nil {
		return err
	}
	if err := calls.Builtin(st, st.Registry.Builtin.Own, e, true); err != nil || answer == nil {
		return err
	}
	return await(st, entity, func() {}, func() { answer(!entity.Dead && entity.OwnedBy(st.Client.ID)) })
}

// ReleaseOwnership hands a client's entity to the server, with what the client has written so far.
// The server refuses if the entity's policy is [Fixed].
func ReleaseOwnership(w *ecs.World, e ecs.Entity) error {
	st, entity, err := onClient(w, "ReleaseOwnership", e)
	if err != nil {
		return err
	}
	if !entity.OwnedBy(st.Client.ID) {
		return fmt.Errorf("replica: entity %d belongs to %v, so this client cannot release it", entity.ID, entity.Owner)
	}
	return giveUp(st, entity, st.Registry.Builtin.Own, func(v *netstate.Value) bool { return v.OwnerWrites })
}

// giveUp makes the values as they are now the client's last writes, and then the call.
func giveUp(st *netstate.State, e *netstate.Entity, method *registry.Method, affected func(*netstate.Value) bool) error {
	if err := calls.Builtin(st, method, e.Handle, false); err != nil || st.Replaying {
		return err
	}
	var frozen []*netstate.Value
	thaw := func() {
		for _, v := range frozen {
			v.Frozen--
		}
	}
	if err := await(st, e, thaw, nil); err != nil {
		return err
	}
	for _, v := range e.Values {
		if affected(v) {
			if e.Writer(v) == st.Client.ID {
				st.TakeWrite(e, v)
			}
			v.Frozen++
			frozen = append(frozen, v)
		}
	}
	return nil
}

// await runs settle and later then, once the server has handled the calls made so far.
func await(st *netstate.State, e *netstate.Entity, settle, then func()) error {
	err := calls.Builtin(st, st.Registry.Builtin.Confirm, e.Handle, struct{}{})
	if err == nil && !st.Replaying {
		st.Client.Await(e, settle, then)
	}
	return err
}

// assume leaves a value to the client's game until the server has handled the calls made so far.
func assume(st *netstate.State, e *netstate.Entity, v *netstate.Value, then func()) error {
	err := await(st, e, func() {
		v.Assumed--
		if e.Value(v.Component) == v {
			st.Refresh(e, v)
		}
	}, then)
	if err == nil && !st.Replaying {
		v.Assumed++
	}
	return err
}
