package level

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/gltf"
)

// Marker is a place that the level's author marked, such as a spawn point or a trigger.
//
// A named node with no mesh is a marker, unless it is a camera or a joint of a skeleton. So is a node with a mesh
// and the extra "collision" set to false or 0. No mesh on or below a node with that extra is solid.
type Marker struct {
	Name string
	// Transform is the centre of the marker's box and how it is turned, in world space.
	Transform components.Transform
	// HalfSize is half the box's size along the marker's own axes. For a node with no mesh it is the
	// node's scale in the world, as Blender's cube empty shows it. For a mesh it is the scaled bounds.
	HalfSize components.Vec3
	// Extras is the node's extras, which Blender calls custom properties, or nil. [Extras] decodes them.
	Extras json.RawMessage
}

// Extras decodes a marker's extras as encoding/json does. A marker without any gives the zero T.
func Extras[T any](m Marker) (T, error) {
	var extras T
	if len(m.Extras) == 0 {
		return extras, nil
	}
	if err := json.Unmarshal(m.Extras, &extras); err != nil {
		return extras, fmt.Errorf("the extras of marker %s: %w", gltf.Quote(m.Name), err)
	}
	return extras, nil
}

// Markers returns a copy of all markers, sorted by name. Those of one name are in the scene's order.
func (l *Level) Markers() []Marker { return l.Named("") }

// Marker returns the first marker that has exactly this name.
func (l *Level) Marker(name string) (Marker, bool) {
	i, found := l.findMarker(name)
	if !found {
		return Marker{}, false
	}
	return l.markers[i].clone(), true
}

// Named returns a copy of the markers whose names start with prefix, sorted by name.
// "spawn" finds Blender's "spawn" and "spawn.001", and Unity's "spawn (1)".
func (l *Level) Named(prefix string) []Marker {
	var named []Marker
	first, _ := l.findMarker(prefix)
	for _, m := range l.markers[first:] {
		if !strings.HasPrefix(m.Name, prefix) {
			break
		}
		named = append(named, m.clone())
	}
	return named
}

func (l *Level) findMarker(name string) (int, bool) {
	return slices.BinarySearchFunc(l.markers, name, func(m Marker, name string) int { return strings.Compare(m.Name, name) })
}

// clone keeps a caller from changing the level through Extras.
func (m Marker) clone() Marker {
	m.Extras = slices.Clone(m.Extras)
	return m
}
