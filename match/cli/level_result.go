package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/match/internal/report"
)

// The table leaves out further markers, and further characters of a name or of extras. The JSON has all.
const maxMarkerRows, maxMarkerText = 100, 60

// levelResult is in the file's own axes, but for GamePosition.
type levelResult struct {
	Triangles int            `json:"triangles"`
	Min       [3]float32     `json:"min"`
	Max       [3]float32     `json:"max"`
	Hash      string         `json:"hash"`
	Markers   []markerResult `json:"markers"`
}

type markerResult struct {
	Name         string          `json:"name"`
	Position     [3]float32      `json:"position"`
	GamePosition [3]float32      `json:"game_position"`
	HalfSize     [3]float32      `json:"half_size"`
	Extras       json.RawMessage `json:"extras,omitempty"`
}

func newLevelResult(l *level.Level) levelResult {
	low, high := report.FileBounds(l)
	r := levelResult{Triangles: l.TriangleCount(), Min: triple(low), Max: triple(high), Hash: l.Hash(), Markers: []markerResult{}}
	for _, m := range l.Markers() {
		at := m.Transform.Position
		r.Markers = append(r.Markers, markerResult{m.Name, triple(report.InFileAxes(at)), triple(at), triple(m.HalfSize), m.Extras})
	}
	return r
}

// triple adds zero, which turns a negative zero into a plain one.
func triple(v components.Vec3) [3]float32 { return [3]float32{v.X + 0, v.Y + 0, v.Z + 0} }

func (r levelResult) print(w io.Writer, path string) {
	point := func(p [3]float32) string { return report.Point(components.Vec3{X: p[0], Y: p[1], Z: p[2]}) }
	fmt.Fprintf(w, "%s, in the file's own axes; the game negates X\n\n", printable(path))
	printFact(w, "triangles", "%s", text.Grouped(r.Triangles))
	printFact(w, "min", "%s", point(r.Min))
	printFact(w, "max", "%s", point(r.Max))
	printFact(w, "hash", "%s", r.Hash)
	printFact(w, "markers", "%s", text.Grouped(len(r.Markers)))
	if !slices.ContainsFunc(r.Markers, func(m markerResult) bool { return m.Extras != nil }) {
		printFact(w, "extras", "%s", "none on any marker (Blender writes them with Include > Custom Properties)")
	}
	if len(r.Markers) == 0 {
		return
	}
	rows := newTable("marker", "in the file", "in the game", "half size", "extras")
	for _, m := range r.Markers[:min(len(r.Markers), maxMarkerRows)] {
		rows.add(shortened(m.Name), point(m.Position), point(m.GamePosition), point(m.HalfSize), shortened(string(m.Extras)))
	}
	fmt.Fprintln(w)
	rows.print(w)
	if more := len(r.Markers) - maxMarkerRows; more > 0 {
		fmt.Fprintf(w, "and %s more, which --json lists\n", text.Grouped(more))
	}
}

func shortened(s string) string {
	if start := fmt.Sprintf("%.*s", maxMarkerText, s); start != s {
		return start + "…"
	}
	return s
}
