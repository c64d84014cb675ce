package gltf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tickwire/tickwire/components"
)

// placement is a node in its place in the world.
type placement struct {
	node   integer
	world  matrix
	shape  *shape // nil if it has no mesh
	copies copies
}

// scene counts everything first, and only then takes the memory for the triangles.
func (r *reader) scene() (Scene, error) {
	solids, markers, err := r.walk()
	if err != nil {
		return Scene{}, err
	}
	solidTriangles := r.triangles
	var scene Scene
	for _, p := range markers {
		scene.Markers, err = r.appendMarkers(scene.Markers, p)
		if err != nil {
			return Scene{}, fmt.Errorf("%s: %w", r.doc.label(p.node), err)
		}
	}
	scene.Triangles = make([][3]components.Vec3, 0, solidTriangles)
	for _, p := range solids {
		for i := range p.copies.count {
			world := p.copies.world(i, &p.world)
			scene.Triangles, err = p.shape.place(scene.Triangles, &world)
			if err != nil {
				return Scene{}, fmt.Errorf("%s: %w", r.doc.label(p.node), err)
			}
		}
	}
	if len(scene.Triangles) == 0 && len(scene.Markers) == 0 {
		return Scene{}, errors.New("the scene has no triangles and no markers")
	}
	return scene, nil
}

// walk finds the scene's solid nodes and its markers, depth first, and counts the solid triangles.
func (r *reader) walk() (solids, markers []placement, err error) {
	roots, err := r.doc.roots()
	if err != nil {
		return nil, nil, err
	}
	joints, err := r.doc.joints()
	if err != nil {
		return nil, nil, err
	}
	type siblings struct {
		nodes  []integer
		parent matrix
		solid  bool
	}
	for stack := []siblings{{roots, engineAxes, true}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.nodes) == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		i := top.nodes[0]
		top.nodes = top.nodes[1:]
		n := &r.doc.Nodes[i]
		p, world, err := r.place(i, &top.parent)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", r.doc.label(i), err)
		}
		collides := n.collides()
		solid := top.solid && collides
		switch {
		case n.Mesh != nil && solid:
			if err := r.countTriangles(p.shape, p.copies.count); err != nil {
				return nil, nil, err
			}
			solids = append(solids, p)
		case n.Mesh != nil && !collides, n.Mesh == nil && n.Name != "" && n.Camera == nil && !joints[i]:
			markers = append(markers, p)
		}
		stack = append(stack, siblings{n.Children, world, solid})
	}
	return solids, markers, nil
}

// place returns node i's placement, and the transform that its children inherit.
func (r *reader) place(i integer, parent *matrix) (placement, matrix, error) {
	n := &r.doc.Nodes[i]
	local, err := n.local()
	if err != nil {
		return placement{}, matrix{}, err
	}
	world := parent.mul(local)
	p := placement{node: i, world: world}
	p.copies, err = r.copies(n)
	if err != nil || n.Mesh == nil {
		return p, world, err
	}
	p.shape, err = r.shape(*n.Mesh)
	if err != nil || n.Skin == nil {
		return p, world, err
	}
	// glTF ignores the transform of a skinned mesh's node: the bind pose is already in world space.
	// A quantized one is not, since its scale is folded into the skin.
	if p.shape.quantized {
		return p, world, errors.New("its mesh is both skinned and quantized: export it without one of the two")
	}
	p.world = engineAxes
	return p, world, nil
}

// collides reports false if the node's extras set "collision" to false or 0, as a value or as text.
func (n *node) collides() bool {
	var extras map[string]json.RawMessage
	if len(n.Extras) == 0 || json.Unmarshal(n.Extras, &extras) != nil {
		return true
	}
	value := strings.Trim(string(extras["collision"]), `"`)
	f, err := strconv.ParseFloat(value, 64)
	return !strings.EqualFold(value, "false") && (err != nil || f != 0)
}

// appendMarkers appends a marker for each copy of a node.
func (r *reader) appendMarkers(markers []Marker, p placement) ([]Marker, error) {
	if p.copies.count > maxMarkers-len(markers) {
		return nil, fmt.Errorf("the level has more than %d markers", maxMarkers)
	}
	n := &r.doc.Nodes[p.node]
	var extras bytes.Buffer
	if len(n.Extras) > 0 && string(n.Extras) != "null" {
		if err := json.Compact(&extras, n.Extras); err != nil {
			return nil, err
		}
	}
	size := int64(len(n.Name)+extras.Len()) * int64(p.copies.count)
	if size > int64(maxMarkerBytes-r.markerBytes) {
		return nil, fmt.Errorf("the markers' names and extras have more than %d bytes", maxMarkerBytes)
	}
	r.markerBytes += int(size)
	local, err := r.bounds(p.shape)
	if err != nil {
		return nil, err
	}
	m := Marker{Name: n.Name, Extras: slices.Clone(extras.Bytes())}
	for i := range p.copies.count {
		world := p.copies.world(i, &p.world)
		m.Transform.Position, err = world.point(local.centre).narrow(maxCoordinate)
		if err != nil {
			return nil, err
		}
		// A box may be larger than the level, as a sky is.
		m.HalfSize, err = vector{
			world.x.length() * local.halfSize[0],
			world.y.length() * local.halfSize[1],
			world.z.length() * local.halfSize[2],
		}.narrow(math.MaxFloat32)
		if err != nil {
			return nil, err
		}
		m.Transform.Rotation = world.rotation()
		markers = append(markers, m)
	}
	return markers, nil
}
