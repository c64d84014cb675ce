package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/topdown"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/systems"
)

// Level is what the report of a level shows.
type Level struct {
	Name  string
	Level *level.Level
	// Navigation is where Walker can walk. It is nil if there is a NavigationErr.
	Walker        systems.Mover
	Navigation    *level.Navigation
	NavigationErr error
}

type levelPage struct {
	layout
	Level
	Min, Max, Character string
	Markers             []markerRow
	MarkerCount         int
	// Area is the walkable floor, in square metres.
	Area    float64
	Drawing string
}

type markerRow struct{ Name, InFile, InGame, Extras string }

// levelDrawing is what level.js draws. Its markers are in the order of the table's rows.
type levelDrawing struct {
	Plan     *floorplan.Plan `json:"plan"`
	Walkable *floorplan.Plan `json:"walkable"`
	Markers  []drawnMarker   `json:"markers"`
}

type drawnMarker struct {
	Name     string          `json:"name"`
	Position components.Vec3 `json:"position"`
	Rotation components.Quat `json:"rotation"`
	HalfSize components.Vec3 `json:"halfSize"`
}

// Page returns the level's report.
func (l Level) Page() (_ []byte, err error) {
	low, high := FileBounds(l.Level)
	markers, w := l.Level.Markers(), l.Walker
	p := levelPage{
		layout: newLayout(clip(l.Name)+": level report", topdown.PlanScript, topdown.CutawayScript, topdown.Script, unpack, levelScript),
		Level:  l, Min: Point(low), Max: Point(high), MarkerCount: len(markers),
		Character: fmt.Sprintf("radius %v, height %v, steps to %v, slopes to %s°", w.Radius, w.Height, w.StepHeight, rounded(float64(w.MaxSlope)*180/math.Pi, 1)),
	}
	var floor [][3]components.Vec3
	if l.Navigation != nil {
		floor, p.Area = floorTriangles(l.Navigation)
	}
	solid := make([][3]components.Vec3, 0, l.Level.TriangleCount())
	drawing := levelDrawing{Plan: floorplan.New(slices.AppendSeq(solid, l.Level.Triangles())), Walkable: floorplan.New(floor), Markers: []drawnMarker{}}
	for _, m := range markers[:min(len(markers), maxRows)] {
		at := m.Transform.Position
		p.Markers = append(p.Markers, markerRow{clip(m.Name), Point(InFileAxes(at)), Point(at), clip(string(m.Extras))})
		drawing.Markers = append(drawing.Markers, drawnMarker{clip(m.Name), at, m.Transform.Rotation, m.HalfSize})
	}
	p.Drawing, err = pack(&drawing)
	if err != nil {
		return nil, err
	}
	return render("level.html", p)
}

// floorTriangles lets the walkable floor be reduced to a plan, as a level is.
func floorTriangles(n *level.Navigation) (triangles [][3]components.Vec3, area float64) {
	for low, high := range n.Floor() {
		y := (low.Y + high.Y) / 2
		corner := func(x, z float32) components.Vec3 { return components.Vec3{X: x, Y: y, Z: z} }
		a, b, c, d := corner(low.X, low.Z), corner(low.X, high.Z), corner(high.X, high.Z), corner(high.X, low.Z)
		triangles = append(triangles, [3]components.Vec3{a, b, c}, [3]components.Vec3{a, c, d})
		area += float64(high.X-low.X) * float64(high.Z-low.Z)
	}
	return triangles, area
}

// InFileAxes undoes the negation of X with which a level is loaded.
func InFileAxes(v components.Vec3) components.Vec3 { return components.Vec3{X: -v.X, Y: v.Y, Z: v.Z} }

// FileBounds returns the corners of a level's box in its file's own axes.
func FileBounds(l *level.Level) (low, high components.Vec3) {
	low, high = l.Bounds()
	low.X, high.X = -high.X, -low.X
	return low, high
}

// Point writes a position to the millimetre.
func Point(v components.Vec3) string {
	// Adding zero turns a negative zero into a plain one.
	millimetres := func(f float32) float64 { return math.Round(float64(f)*1000)/1000 + 0 }
	return fmt.Sprintf("(%v, %v, %v)", millimetres(v.X), millimetres(v.Y), millimetres(v.Z))
}
