package replay

import (
	"maps"
	"math"
	"slices"

	"github.com/tickwire/tickwire"
)

//	outcome  = sized(reason) ticks sized(hash) standing*
//	standing = peer sized(name) score sized((sized(name) figure)*)
//
// This is not JSON, which has no place for a score that is NaN or infinite.

func appendOutcome(b []byte, o tickwire.Outcome) []byte {
	b = putSized(put(putSized(b, o.Reason), o.Ticks), o.StateHash)
	for _, s := range o.Standings {
		var details []byte
		for _, name := range slices.Sorted(maps.Keys(s.Details)) {
			details = put(putSized(details, name), math.Float64bits(s.Details[name]))
		}
		b = putSized(put(putSized(put(b, s.Peer), s.Name), math.Float64bits(s.Score)), details)
	}
	return b
}

func readOutcome(c *cursor) *tickwire.Outcome {
	o := &tickwire.Outcome{Reason: string(c.Sized()), Ticks: c.count(), StateHash: string(c.Sized())}
	for c.More() {
		s := tickwire.Standing{Peer: c.peer(), Name: string(c.Sized()), Score: c.float()}
		c.each(func(detail *cursor) {
			if s.Details == nil {
				s.Details = map[string]float64{}
			}
			name := string(detail.Sized())
			s.Details[name] = detail.float()
		})
		o.Standings = append(o.Standings, s)
	}
	return o
}
