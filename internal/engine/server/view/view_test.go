package view_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/server/view"
)

func setOf(members ...int) (s bitset.Set) {
	for _, n := range members {
		s.Add(n)
	}
	return s
}

func viewOf(members ...int) *view.View {
	v := view.New(new(view.Scratch))
	v.Retarget(setOf(members...))
	return v
}

func TestOnlyVisibleChangesArePendingAndOnlyWhileVisible(t *testing.T) {
	v := viewOf(1, 2, 100)
	v.MarkChanged(setOf(2, 3, 100), 10)
	v.MarkChanged(setOf(2), 11)
	assert.Equal(t, []int{2, 100}, slices.Collect(v.Pending.All()))
	assert.EqualValues(t, 9, v.Track(2).Base, "a further change leaves the baseline")
	v.Retarget(setOf(2, 3))
	assert.Equal(t, []int{3}, slices.Collect(v.Entered.All()))
	assert.Equal(t, []int{1, 100}, slices.Collect(v.Left.All()))
	assert.Equal(t, []int{2}, slices.Collect(v.Pending.All()))
}

func TestOnlyAnAcknowledgedDatagramAdvancesItsBaselines(t *testing.T) {
	v := viewOf(0, 1, 2, 3, 4)
	v.MarkChanged(v.Visible, 10)
	// Too old to be named, applied, missing, the newest, and still on its way.
	for slot, seq := range []uint32{35, 36, 99, 100, 101} {
		v.Sent(seq, 10, []int32{int32(slot)})
	}
	v.Ack(100, 1)
	var bases []components.Tick
	for slot := range 5 {
		bases = append(bases, v.Track(slot).Base)
	}
	assert.Equal(t, []components.Tick{9, 10, 9, 10, 9}, bases)
}

func TestALateAcknowledgementLeavesTheSlotsNextEntityAlone(t *testing.T) {
	v := viewOf(0)
	v.MarkChanged(v.Visible, 10)
	v.Sent(1, 10, []int32{view.WithPose(0)})
	v.Forget(0)
	v.Retarget(setOf(0))
	v.Rebase(0, 12)
	v.Ack(1, 0)
	assert.Equal(t, view.Track{Base: 12, Needs: 12, Sent: 12, Poses: view.Poses{Since: 12}}, *v.Track(0))
}

func TestDatagramsThatAreNeverAcknowledgedAreNotAllRemembered(t *testing.T) {
	v := viewOf(0)
	v.MarkChanged(v.Visible, 10)
	for seq := range uint32(5000) {
		v.Sent(seq+1, 10, []int32{0})
	}
	v.Ack(5000, 0)
	assert.EqualValues(t, 9, v.Track(0).Base)
	v.Sent(5001, 11, []int32{0})
	v.Ack(5001, 0)
	assert.EqualValues(t, 11, v.Track(0).Base, "it recovers")
}
