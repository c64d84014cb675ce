//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheTableRanksByCallsExecutedAndOnlyNamesSlowServers(t *testing.T) {
	var rows table
	for _, drift := range []float64{1, 2, 3} {
		rows.add("reference", figures{cpu: 4000 * drift, hz: 30, executed: 1})
		rows.add("dropper", figures{cpu: 3000 * drift, hz: 30, executed: 0.5})
		rows.add("laggard", figures{cpu: 1000 * drift, hz: 12, executed: 1})
		rows.add("cheap", figures{cpu: 2000 * drift, hz: 29.9, executed: 1, fallbacks: 1})
	}
	rows.add("stuck", figures{})
	assert.True(t, rows.isFarTooSlow("stuck"))
	assert.True(t, rows.isFarTooSlow("laggard"))
	assert.False(t, rows.isFarTooSlow("cheap"))
	assert.False(t, rows.isFarTooSlow("not yet run"))

	var out strings.Builder
	rows.print(&out)
	printed := strings.Join(strings.Fields(out.String()), " ")

	assert.Contains(t, printed, "| cheap | 3 | 4.00 | 2.00–6.00 | 100.00% | 100.00% | 0.50 | "+
		"| reference | 3 | 8.00 | 4.00–12.00 | 100.00% | 100.00% | 1.00 | "+
		"| dropper | 3 | 6.00 | 3.00–9.00 | 50.00% | 50.00% | 1.50 |")
	assert.NotContains(t, printed, "| laggard")
	assert.Contains(t, printed, "- laggard: 12.0 Hz")
	assert.Contains(t, printed, "- stuck: it stalled")
	assert.Contains(t, printed, "cheap: some connections fell back to TCP")
}
