// Package view keeps what one connection has of the server's entities: which it observes, and for
// which it may be behind. Entities are slot numbers here.
//
// Once a client has acknowledged an entity's latest state, the server keeps only one bit for that
// pair. Every other visible entity is pending, and has a [Track].
package view

import (
	"math/bits"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
)

// Track is where a client stands with an entity that it may be behind on.
type Track struct {
	// Base is the baseline: the client holds this tick's state or a later one, once it has Needs.
	Base components.Tick
	// Needs is the last commit that moved Base, or 0.
	Needs components.Tick
	// Sent is when a record last left.
	Sent  components.Tick
	Poses Poses
}

// idleTicks is how long after an entity last became pending a view with nothing pending gives back its storage.
const idleTicks = 16

// Scratch is storage that the views of one world share.
type Scratch struct{ entries []entry }

// View is what one connection observes, and how far behind it may be.
type View struct {
	// Visible is what the client observes. Entered and Left are this tick's changes to it.
	Visible, Entered, Left bitset.Set
	// Pending is the visible entities that have a Track.
	Pending bitset.Set
	// Unsent is the visible entities that wait to be sent whole, and get no records until then.
	// Absent is those of them that the client does not have at all.
	Unsent, Absent bitset.Set

	tracks  table
	idle    int
	scratch *Scratch
	flights flights
}

// New returns a view of nothing.
func New(scratch *Scratch) *View { return &View{scratch: scratch} }

// Retarget makes want the visible set, and notes what entered and left.
func (v *View) Retarget(want bitset.Set) {
	v.Entered.Assign(want)
	v.Entered.Subtract(v.Visible)
	v.Left.Assign(v.Visible)
	v.Left.Subtract(want)
	v.Pending.Subtract(v.Left)
	if len(v.Unsent) > 0 {
		v.Unsent.Subtract(v.Left)
		v.Left.Subtract(v.Absent) // the client never heard of them
		v.Absent.Intersect(v.Unsent)
		if v.Unsent.Empty() {
			v.Unsent, v.Absent = nil, nil
		}
	}
	v.Visible.Assign(want)
	v.idle++
	if v.idle%idleTicks == 0 && len(v.tracks.entries) > minTableSize && v.Pending.Empty() {
		v.tracks = table{}
	}
}

// Forget drops an entity from the view.
func (v *View) Forget(slot int) {
	v.Visible.Remove(slot)
	v.Unsent.Remove(slot)
	v.Absent.Remove(slot)
	v.MarkCurrent(slot)
}

// MarkChanged notes that these entities changed in this tick.
func (v *View) MarkChanged(changed bitset.Set, now components.Tick) {
	for i, word := range changed {
		for word &= v.Visible.Word(i) &^ v.Pending.Word(i) &^ v.Unsent.Word(i); word != 0; word &= word - 1 {
			v.Touch(i<<6+bits.TrailingZeros64(word), now)
		}
	}
}

// Touch makes a visible entity pending and returns its track.
func (v *View) Touch(slot int, now components.Tick) *Track {
	if v.Pending.Has(slot) {
		return v.Track(slot)
	}
	track := v.claim(slot)
	v.Pending.Add(slot)
	v.idle = 0
	// It was not pending, so what the client holds is also the state of the last tick.
	*track = Track{Base: now - 1, Sent: now - 1, Poses: Poses{Since: now}}
	return track
}

// Postpone notes that a visible entity, which is due to be sent whole, goes in a later commit.
func (v *View) Postpone(slot int) {
	if v.Entered.Has(slot) {
		v.Entered.Remove(slot)
		v.Absent.Add(slot)
	}
	v.Unsent.Add(slot)
	v.Pending.Remove(slot)
}

// SentWhole notes that this tick's commit has an entity whole. One that was absent has entered only now.
func (v *View) SentWhole(slot int, now components.Tick) {
	if v.Absent.Has(slot) {
		v.Absent.Remove(slot)
		v.Entered.Add(slot)
	}
	v.Unsent.Remove(slot)
	v.Rebase(slot, now)
}

// Rebase notes that this tick's commit brings the client up to date on an entity.
func (v *View) Rebase(slot int, now components.Tick) {
	*v.Touch(slot, now) = Track{Base: now, Needs: now, Sent: now, Poses: Poses{Since: now}}
}

// Track returns a pending entity's track, which is good until another entity becomes pending.
func (v *View) Track(slot int) *Track { return &v.tracks.find(slot).Track }

// MarkCurrent notes that the client is up to date on an entity.
func (v *View) MarkCurrent(slot int) { v.Pending.Remove(slot) }
