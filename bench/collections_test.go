package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tickwire/tickwire/internal/testing/collections"
	"github.com/tickwire/tickwire/netsys/replica"
)

// BenchmarkCollectionEdit is what one edit of a large component adds to a link of 100 ms, with all its repeats.
func BenchmarkCollectionEdit(b *testing.B) {
	for _, c := range []struct {
		name string
		edit collections.Edit
	}{
		{"slot", collections.ChangeSlot}, {"key", collections.ChangeKey}, {"deletion", collections.DeleteKey}, {"line", collections.Scroll},
	} {
		for _, revision := range []int{1, 2} {
			for _, still := range []bool{false, true} {
				b.Run(fmt.Sprintf("%s/revision=%d/still=%v", c.name, revision, still), func(b *testing.B) {
					for b.Loop() {
						down, up := collections.Scene{Revision: revision, RoundTrip: 100 * time.Millisecond, Still: still}.Cost(b, c.edit)
						b.ReportMetric(float64(down), "B-down")
						b.ReportMetric(float64(up), "B-up")
					}
					b.ReportMetric(0, "ns/op")
				})
			}
		}
	}
}

// BenchmarkCollectionMoves is the share of an entity's positions that arrive while its list of 400 changes in every tick.
func BenchmarkCollectionMoves(b *testing.B) {
	for _, c := range []struct {
		name    string
		edit    collections.Edit
		options []replica.ComponentOption
	}{
		{"edited", collections.Trade, nil},
		{"rewritten", collections.Rewrite, nil},
		{"streamed", collections.Rewrite, []replica.ComponentOption{replica.Streamed}},
	} {
		for _, revision := range []int{1, 2} {
			for _, roundTrip := range []time.Duration{100 * time.Millisecond, 200 * time.Millisecond} {
				b.Run(fmt.Sprintf("%s/revision=%d/%v", c.name, revision, roundTrip), func(b *testing.B) {
					for b.Loop() {
						b.ReportMetric(100*collections.Scene{Revision: revision, RoundTrip: roundTrip, Options: c.options}.Moves(b, c.edit), "%moves")
					}
					b.ReportMetric(0, "ns/op")
				})
			}
		}
	}
}
