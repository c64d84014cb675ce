package server

import (
	"cmp"
	"slices"
)

const (
	// usualRecordHead is what the budget reckons for a record beyond its body.
	usualRecordHead = 2

	// An entity's priority is its kind's, times the ticks that it has waited, times these.
	ownWeight    = 4
	repeatWeight = 0.25 // the client may have it already: nothing has changed since it last left
	// halfWeightDistance is the distance at which priority has halved, if there is no view distance.
	halfWeightDistance = 25
)

// cost returns what the budget reckons for a record. A code alone has next to no head.
func (r *record) cost() int {
	if len(r.Body) == 0 && r.code != nil {
		return r.size()
	}
	return r.size() + usualRecordHead
}

// fit returns the records that fit in so many bytes, choosing the most pressing, and about their size.
func (s *Server) fit(p *peer, records []record, bytes int) ([]record, int) {
	total := 0
	for i := range records {
		total += records[i].cost()
	}
	if total <= bytes {
		return records, total
	}
	s.prioritise(p, records)
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.ID, b.ID))
	})
	// The last one may overdraw the budget, or a large record would never get its turn.
	n := 0
	for total = 0; n < len(records) && total < bytes; n++ {
		total += records[n].cost()
	}
	slices.SortFunc(records[:n], func(a, b record) int { return cmp.Compare(a.ID, b.ID) })
	return records[:n], total
}

// prioritise lets waiting outweigh everything else in the end, so that nothing starves.
func (s *Server) prioritise(p *peer, records []record) {
	half := float32(halfWeightDistance)
	if distance := s.visibility.distance; distance > 0 {
		half = distance / 4
	}
	for i := range records {
		r := &records[i]
		r.priority = r.entity.Kind.Priority * float32(s.now-r.track.Sent)
		if r.entity.OwnedBy(p.id) {
			r.priority *= ownWeight
		}
		if r.entity.Tick <= r.track.Sent {
			r.priority *= repeatWeight
		}
	}
	for from := range s.viewpoints(p) {
		for i := range records {
			r := &records[i]
			// The comparison is false for a position that is not a number.
			if weight := half / (half + r.entity.Transform.Position.Distance(from)); weight > 0 {
				r.priority *= weight
			}
		}
		break // the first viewpoint stands for all
	}
}
