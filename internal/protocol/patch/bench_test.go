package patch_test

import (
	"testing"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/patch"
)

// BenchmarkNote is what the server spends, once for all clients, on a tick's change of a list of 400.
func BenchmarkNote(b *testing.B) {
	type row struct{ Kind, Count, Wear int32 }
	for name, edit := range map[string]func(*[]row){
		"one": func(l *[]row) { (*l)[200].Count++ },
		"all": func(l *[]row) {
			for i := range *l {
				(*l)[i].Count++
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			first := make([]row, 400)
			for i := range first {
				first[i].Kind = int32(i)
			}
			s := newSubject(b, first)
			s.tick(b, edit)
			for tick := components.Tick(3); b.Loop(); tick++ {
				s.history = s.differ.Note(s.shape, s.history, patch.Change{Was: s.states[2-tick%2], Now: s.states[1+tick%2], Last: tick - 1, Tick: tick})
			}
		})
	}
}
