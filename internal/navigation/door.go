package navigation

import (
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/spatial"
)

// maxShutDoors is what a cell's count of doors can hold. Shutting one more panics.
const maxShutDoors = math.MaxUint16

// Door is a box that bars the way while it is shut.
type Door struct {
	planner  *Planner
	centre   vec3
	axes     [3]vec3
	halfSize [3]float32
	// The cells within the agent's radius of the box, and those that the box is in.
	near, in []int32
	shut     bool
}

// Door returns an open door. It panics if the box is not finite or has a negative size.
func (p *Planner) Door(at components.Transform, halfSize vec3) *Door {
	d := &Door{planner: p, centre: at.Position, halfSize: [3]float32{halfSize.X, halfSize.Y, halfSize.Z}}
	var reach vec3
	for i, axis := range [3]vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		axis = at.Rotation.Unit().Rotate(axis)
		d.axes[i] = axis
		reach = reach.Add(vec3{X: abs(axis.X), Z: abs(axis.Z)}.Scale(d.halfSize[i] + p.agent.Radius))
	}
	if !spatial.Finite(at.Position) || !spatial.Finite(reach) || slices.Min(d.halfSize[:]) < 0 {
		panic(fmt.Sprintf("level: a door at %v has the half size %v (both must be finite, and the size not negative)", at, halfSize))
	}
	column := func(v, origin float32, count int) int { return int(min(max((v-origin)/p.size, 0), float32(count-1))) }
	low, high := at.Position.Sub(reach), at.Position.Add(reach)
	for z := column(low.Z, p.minZ, p.depth); z <= column(high.Z, p.minZ, p.depth); z++ {
		first, _ := p.column(column(low.X, p.minX, p.width), z)
		_, end := p.column(column(high.X, p.minX, p.width), z)
		for _, i := range p.stacked[first:end] {
			knee := p.centre(i).Add(vec3{Y: p.agent.StepHeight + slack})
			head := p.centre(i).Add(vec3{Y: p.agent.Height - slack})
			if d.meets(knee, head, p.agent.Radius) {
				d.near = append(d.near, i)
			}
			if d.meets(knee, head, p.size*math.Sqrt2/2) {
				d.in = append(d.in, i)
			}
		}
	}
	p.addDoorway(d.near)
	return d
}

// addDoorway notes the cells that a door can bar, and their neighbours.
func (t *terrain) addDoorway(cells []int32) {
	if t.nearDoor == nil {
		t.nearDoor, t.inDoor = make([]uint16, len(t.cells)), make([]uint16, len(t.cells))
	}
	for _, i := range cells {
		for direction := range uint32(8) {
			if t.cells[i].moves>>direction&1 != 0 {
				t.doorways.Add(int(t.neighbour(i, direction)))
			}
		}
		t.doorways.Add(int(i))
	}
}

// meets reports whether a line meets the box, once that is widened sideways by a margin.
func (d *Door) meets(from, to vec3, margin float32) bool {
	enter, leave := float32(0), float32(1)
	for i, axis := range d.axes {
		half := d.halfSize[i] + margin*vec3{X: axis.X, Z: axis.Z}.Len()
		start, along := from.Sub(d.centre).Dot(axis), to.Sub(from).Dot(axis)
		if along == 0 {
			if abs(start) > half {
				return false
			}
			continue
		}
		a, b := (-half-start)/along, (half-start)/along
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	return enter <= leave
}

// IsShut reports whether the door bars the way.
func (d *Door) IsShut() bool { return d.shut }

// SetShut shuts or opens the door.
func (d *Door) SetShut(shut bool) {
	if d.shut == shut {
		return
	}
	p := d.planner
	change := 1
	switch {
	case !shut:
		change = -1
		p.shut = slices.DeleteFunc(p.shut, func(other *Door) bool { return other == d })
	case len(p.shut) == maxShutDoors:
		panic(fmt.Sprintf("level: more than %d doors are shut (open those that are no longer used)", maxShutDoors))
	default:
		p.shut = append(p.shut, d)
	}
	for _, i := range d.near {
		p.nearDoor[i] += uint16(change)
	}
	for _, i := range d.in {
		p.inDoor[i] += uint16(change)
	}
	d.shut = shut
	p.doorChanges++
}

// doorBetween reports whether a shut door crosses a line. Whoever a door has shut on may leave by
// either side.
func (t *terrain) doorBetween(from, to vec3) bool {
	for _, d := range t.shut {
		if d.meets(from, to, 0) && !d.meets(from, from, 0) {
			return true
		}
	}
	return false
}
