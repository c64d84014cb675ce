package view

import (
	"slices"

	"github.com/tickwire/tickwire/components"
)

// maxFlights is a second of datagrams at the highest rate. Further ones are not remembered, so
// their state is sent again; forgetting old ones instead could leave none to be acknowledged.
const maxFlights = 1024

// flights is the datagrams with state that are on their way, oldest first.
type flights struct {
	datagrams []flight
	slots     []int32
}

type flight struct {
	seq     uint32
	tick    components.Tick
	records int
}

// Sent notes that a datagram of this tick carries records for these entities.
func (v *View) Sent(seq uint32, now components.Tick, slots []int32) {
	if f := &v.flights; len(f.datagrams) < maxFlights {
		f.datagrams = append(f.datagrams, flight{seq, now, len(slots)})
		f.slots = append(f.slots, slots...)
	}
}

// Ack advances the baselines of the entities in the datagrams that the client has applied.
// Older datagrams that it has not applied count as lost.
func (v *View) Ack(newest uint32, missing uint64) {
	f := &v.flights
	landed, records := 0, 0
	for _, d := range f.datagrams {
		if d.seq > newest {
			break
		}
		if age := newest - d.seq; age == 0 || age <= 64 && missing&(1<<(age-1)) == 0 {
			v.advance(f.slots[records:records+d.records], d.tick)
		}
		landed, records = landed+1, records+d.records
	}
	f.datagrams = slices.Delete(f.datagrams, 0, landed)
	f.slots = slices.Delete(f.slots, 0, records)
}

// advance is harmless for a slot that has been reused or has re-entered: its baseline is later.
func (v *View) advance(slots []int32, to components.Tick) {
	for _, marked := range slots {
		slot := int(max(marked, WithPose(marked)))
		if !v.Pending.Has(slot) {
			continue
		}
		track := v.Track(slot)
		track.Base = max(track.Base, to)
		if marked < 0 {
			track.Poses.Add(to)
		}
	}
}
