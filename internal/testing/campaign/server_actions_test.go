package campaign_test

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// Each action is done to the model and then to the engine.

const maxEntities = 16

func (r *run) populate() {
	for range 6 {
		r.spawn(r.rand.IntN(kindCount), r.anyOwner())
	}
	if r.large {
		r.addBallast()
	}
}

func (r *run) actOnServer() {
	live := slices.DeleteFunc(slices.Clone(r.entities), func(e *entity) bool { return e.dead })
	if len(live) == 0 || (len(live) < maxEntities || r.large) && r.chance(12) {
		e := r.spawn(r.rand.IntN(kindCount), r.anyOwner())
		if r.chance(4) {
			r.edit(e)
			r.callFromServer(e)
			r.despawn(e)
		}
		return
	}
	switch e, n := pick(r, live), r.rand.IntN(125); {
	case n >= 100:
		r.actOnSleep(e)
	case n < 3:
		r.editAll(live)
	case n < 7:
		r.flicker(e)
	case n < 30:
		r.edit(e)
	case n < 42:
		r.move(e)
	case n < 72:
		r.callFromServer(e)
	case n < 76:
		r.edit(e)
		r.despawn(e)
	case n < 84:
		was := e.owner
		e.owner = r.anyOwner()
		if e.owner != was {
			r.stir(e, "an owner")
		}
		r.tell("entity %d goes to %v", e.id, e.owner)
		r.must(replica.SetOwner(r.world, e.handle, e.owner))
	case n < 99:
		r.changeVisibility(e)
	case r.chance(3):
		r.changeScene()
	}
}

// anyPeer returns 0 if there is none.
func (r *trial) anyPeer() components.PeerID {
	if peers := r.match.Server.Peers(); len(peers) > 0 {
		return pick(r, peers).ID
	}
	return 0
}

func (r *trial) anyOwner() components.Owner {
	if r.chance(4) {
		return pick(r, []components.Owner{components.Nobody(), components.Server()})
	}
	return components.OwnedBy(r.anyPeer())
}

func (r *run) spawn(kind int, owner components.Owner) *entity { return r.spawnWith(kind, owner, 0) }

func (r *run) spawnWith(kind int, owner components.Owner, ballast int) *entity {
	e := &entity{
		kind: kind, bornIn: r.scene, bornAt: r.now(), label: r.newMark(), ballast: ballast, state: state{owner: owner},
		singledOut: map[components.PeerID]bool{}, askedFor: map[components.PeerID]bool{}, watchedBy: map[components.PeerID]bool{},
	}
	e.handle = kinds[kind].Spawn(r.world, owner, ecs.With(Label{e.label, make([]byte, ballast)}))
	e.id = replica.IDOf(r.world, e.handle)
	r.check(e.id != 0 && r.byID[e.id] == nil, "identity: NetID %d came again", e.id)
	r.tell("entity %d of kind %d spawns for %v", e.id, kind, owner)
	r.entities, r.byID[e.id] = append(r.entities, e), e
	r.move(e)
	for slot := range declared {
		if r.chance(2) && (slot < bulk || r.chance(3)) {
			r.set(e, slot, r.newValue(slot, ""))
		}
	}
	if r.chance(4) {
		r.setAsleep(e, true)
	}
	return e
}

func (r *run) despawn(e *entity) {
	r.tell("entity %d despawns", e.id)
	r.stir(e, "a despawn")
	e.dead = true
	r.world.Despawn(e.handle)
}

func (r *run) move(e *entity) {
	teleports := r.chance(4)
	if teleports {
		r.stir(e, "a teleport")
	}
	r.beforeWrite(e, e.holder != 0 || e.kind == relic && peerOf(e.owner) != 0)
	e.x = r.rand.IntN(lineLength)
	r.tell("entity %d moves to %d", e.id, e.x)
	if to := components.At(components.Vec3{X: float32(e.x)}); teleports {
		r.must(replica.Teleport(r.world, e.handle, to))
	} else {
		*transformOf(r.world, e.handle) = to
	}
}

func (r *run) edit(e *entity) {
	for range 1 + r.rand.IntN(3) {
		slot := r.rand.IntN(componentCount)
		if r.chance(8) {
			r.set(e, slot, "")
		} else if e.values[slot] != "" || r.chance(5) {
			r.set(e, slot, r.newValue(slot, e.values[slot]))
		}
	}
	r.tell("entity %d is now %v", e.id, &e.state)
}

// editAll fills several datagrams, so that a tick's state can arrive in part.
func (r *run) editAll(live []*entity) {
	r.tell("every Bulk changes")
	for _, e := range live {
		if e.values[bulk] != "" || r.chance(3) {
			r.set(e, bulk, r.newMark().text()+strings.Repeat(".", 600))
		}
	}
}

func (r *run) set(e *entity, slot int, value string) {
	if (value == "") != (e.values[slot] == "") {
		r.stir(e, "a change of components")
	}
	r.beforeWrite(e, (slot == paint || slot == mural) && peerOf(e.owner) != 0)
	e.noteSet(slot, value)
	e.values[slot] = value
	declared[slot].set(r.world, e.handle, value)
}

func (r *run) newValue(slot int, was string) string {
	switch slot {
	case score:
		return string([]byte{byte(r.rand.IntN(2)), byte(r.rand.IntN(2))})
	case trail:
		// It cuts out up to one item and puts one there, or drops the head.
		const size = len(mark{})
		if len(was) > size && r.chance(3) {
			return was[size:]
		}
		at := size * r.rand.IntN(len(was)/size+1)
		return was[:at] + r.newMark().text() + was[min(at+size*r.rand.IntN(2), len(was)):]
	case bulk, mural:
		return r.newMark().text() + strings.Repeat(".", pick(r, []int{0, 500, 1000 + r.rand.IntN(150), 2500}))
	default:
		return r.newMark().text()
	}
}

func (r *run) changeVisibility(e *entity) {
	w, id, group := r.world, r.anyPeer(), r.anyGroup()
	if id == 0 {
		return
	}
	switch c := r.peer(id); r.rand.IntN(10) {
	case 0:
		e.singledOut[id] = true
		r.must(replica.Show(w, e.handle, id))
	case 1:
		e.singledOut[id] = false
		r.must(replica.Hide(w, e.handle, id))
	case 2:
		delete(e.singledOut, id)
		r.must(replica.ResetVisibility(w, e.handle, id))
	case 3, 4:
		e.group = group * replica.Group(r.rand.IntN(2))
		r.must(replica.SetGroup(w, e.handle, e.group))
	case 5:
		c.groups[group] = true
		r.must(replica.Subscribe(w, id, group))
	case 6:
		c.groups[group] = false
		r.must(replica.Unsubscribe(w, id, group))
	case 7:
		r.limitsDistance = r.chance(2)
		if r.limitsDistance {
			r.must(replica.SetViewDistance(w, viewDistance))
		} else {
			r.must(replica.SetViewDistance(w, 0))
		}
	case 8:
		c.viewpoint = e
		r.tell("peer %d observes from entity %d", id, e.id)
		r.must(replica.SetViewpoint(w, id, e.handle))
	case 9:
		c.viewpoint = nil
		r.must(replica.SetViewpoint(w, id, ecs.Entity{}))
	}
	r.tell("entity %d has group %d and %v; peer %d has %v; distance %v", e.id, e.group, e.singledOut, id, r.peer(id).groups, r.limitsDistance)
}

func (r *run) newNote(reliable bool) Note {
	n := Note{Mark: r.newMark()}
	if r.chance(10) {
		n.Padding = bytes.Repeat([]byte{byte(r.marks % 128)}, 1+r.rand.IntN(900))
		if reliable {
			n.Padding = bytes.Repeat(n.Padding, 4)
		}
	}
	return n
}

// someReady returns ready peers, and never nil, which would mean everyone.
func (r *run) someReady() []components.PeerID {
	return append([]components.PeerID{}, slices.DeleteFunc(r.readyPeers(), func(components.PeerID) bool { return r.chance(2) })...)
}

func (r *run) send(k *call) {
	r.tell("%s %x leaves for %v but %d", k.method, k.note.Mark.serial(), k.to, k.skip)
	r.outbox, r.order[k] = append(r.outbox, k), len(r.order)
	if k.method == "Engrave" || k.method == "Pin" {
		k.on.buffered = append(k.on.buffered, k)
	}
}

func (r *run) callFromServer(e *entity) {
	w, owner := r.world, peerOf(e.owner)
	note := func(method string, reliable bool, k call) Note {
		k.method, k.reliable, k.note = method, reliable, r.newNote(reliable)
		r.send(&k)
		return k.note
	}
	switch some := r.someReady(); r.rand.IntN(13) {
	case 0:
		r.must(shout.Call(w, e.handle, note("Shout", true, call{on: e})))
	case 1:
		r.must(murmur.Call(w, e.handle, note("Murmur", false, call{on: e})))
	case 2:
		r.must(gossip.Call(w, e.handle, note("Gossip", true, call{on: e, skip: owner})))
	case 3:
		r.must(engrave.Call(w, e.handle, note("Engrave", true, call{on: e})))
	case 4:
		e.buffered = slices.DeleteFunc(e.buffered, func(k *call) bool { return k.method == "Engrave" })
		engrave.ClearBuffered(w, e.handle)
	case 5:
		if slices.Contains(r.readyPeers(), owner) {
			r.must(tell.Call(w, e.handle, note("Tell", true, call{on: e, to: []components.PeerID{owner}})))
		}
	case 6:
		r.must(tell.CallOn(w, e.handle, note("Tell", true, call{on: e, to: some}), some...))
	case 7:
		r.must(hint.CallOn(w, e.handle, note("Hint", false, call{on: e, to: some}), some...))
	case 8:
		r.must(letter.SendTo(w, note("Letter", true, call{to: some}), some...))
	case 9:
		r.must(flyer.Broadcast(w, note("Flyer", false, call{})))
	case 10:
		members := slices.DeleteFunc(append(some[:0], r.readyPeers()...), func(id components.PeerID) bool { return !r.peer(id).groups[1] })
		r.must(letter.SendToGroup(w, note("Letter", true, call{to: members}), 1))
	case 11:
		if len(some) > 0 {
			question := note("Riddle", true, call{to: some[:1]})
			r.must(riddle.AskPeer(w, some[0], question, 2+r.rand.IntN(20), r.awaitReply(question, nil)))
		}
	case 12:
		r.shoutOnAll()
	}
}

// shoutOnAll makes the same call on every entity, which the wire packs into runs.
func (r *run) shoutOnAll() {
	note := Note{Mark: r.newMark()}
	for _, e := range r.entities {
		if !e.dead {
			r.send(&call{method: "Shout", reliable: true, note: note, on: e})
			r.must(shout.Call(r.world, e.handle, note))
		}
	}
}

func peerOf(o components.Owner) components.PeerID {
	id, _ := o.Peer()
	return id
}
