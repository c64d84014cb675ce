package gltf

import (
	"errors"
	"fmt"
	"math"

	"github.com/tickwire/tickwire/components"
)

// The modes of a primitive. The lower ones are points and lines, which are not solid.
const (
	modeTriangles = 4
	modeStrip     = 5
	modeFan       = 6
)

var errTriangles = fmt.Errorf("the level has more than %d triangles, counting each copy of a mesh", maxTriangles)

// shape is a mesh without the primitives that have no triangles, so the work of placing it follows its triangles.
type shape struct {
	surfaces  []surface
	triangles int
	quantized bool
	box       *box // set once a marker has needed it
}

type box struct{ centre, halfSize vector }

// surface is a primitive that has triangles.
type surface struct {
	positions *elements
	indices   *elements // nil if the vertices are in order
	mode      integer
	triangles int
}

func (r *reader) shape(i integer) (*shape, error) {
	if s, ok := r.shapes[i]; ok {
		return s, nil
	}
	mesh, err := entry(r.doc.Meshes, i, "mesh")
	if err != nil {
		return nil, err
	}
	s := &shape{}
	for _, p := range mesh.Primitives {
		next, err := r.surface(p)
		if err != nil {
			return nil, fmt.Errorf("mesh %d: %w", i, err)
		}
		if next.triangles == 0 {
			continue
		}
		if next.triangles > maxTriangles-s.triangles {
			return nil, errTriangles
		}
		s.surfaces = append(s.surfaces, next)
		s.triangles += next.triangles
		s.quantized = s.quantized || next.positions.componentType != typeFloat32
	}
	r.shapes[i] = s
	return s, nil
}

func (r *reader) surface(p primitive) (surface, error) {
	s := surface{mode: modeTriangles}
	if p.Mode != nil {
		s.mode = *p.Mode
	}
	if s.mode > modeFan {
		return s, fmt.Errorf("the primitive mode %d is unknown", s.mode)
	}
	if s.mode < modeTriangles || p.Attributes.Position == nil {
		return s, nil
	}
	var err error
	s.positions, err = r.accessor(*p.Attributes.Position, "VEC3")
	if err != nil {
		return s, err
	}
	corners := s.positions.count
	if p.Indices != nil {
		s.indices, err = r.accessor(*p.Indices, "SCALAR")
		if err != nil {
			return s, err
		}
		if err := s.indices.checkIndexType(); err != nil {
			return s, err
		}
		corners = s.indices.count
	}
	switch {
	case s.mode != modeTriangles:
		s.triangles = max(corners-2, 0)
	case corners%3 != 0:
		return s, fmt.Errorf("a list of triangles has %d corners, which is not a multiple of 3", corners)
	default:
		s.triangles = corners / 3
	}
	return s, nil
}

// countTriangles takes the triangles of some copies of a shape out of maxTriangles.
func (r *reader) countTriangles(s *shape, copies int) error {
	if int64(s.triangles)*int64(copies) > int64(maxTriangles-r.triangles) {
		return errTriangles
	}
	r.triangles += s.triangles * copies
	return nil
}

// triangle returns the corners of triangle t in the mesh's own space, anticlockwise from the front.
func (s *surface) triangle(t int) (corners [3]vector, err error) {
	order := [3]int{3 * t, 3*t + 1, 3*t + 2}
	switch s.mode {
	case modeStrip:
		order = [3]int{t, t + 1 + t%2, t + 2 - t%2}
	case modeFan:
		order = [3]int{t + 1, t + 2, 0}
	}
	for c, vertex := range order {
		if s.indices != nil {
			index := s.indices.index(vertex)
			if index >= integer(s.positions.count) {
				return corners, fmt.Errorf("vertex %d is out of range: the primitive has %d", index, s.positions.count)
			}
			vertex = int(index)
		}
		s.positions.read(vertex, corners[c][:])
	}
	return corners, nil
}

// place appends a shape's triangles in world space.
func (s *shape) place(triangles [][3]components.Vec3, world *matrix) ([][3]components.Vec3, error) {
	// A mirror turns a triangle inside out, and swapping two corners turns it back.
	order := [3]int{0, 1, 2}
	if world.mirrors() {
		order = [3]int{0, 2, 1}
	}
	for _, surface := range s.surfaces {
		for t := range surface.triangles {
			corners, err := surface.triangle(t)
			if err != nil {
				return nil, err
			}
			var placed [3]components.Vec3
			for c, from := range order {
				placed[c], err = world.point(corners[from]).narrow(maxCoordinate)
				if err != nil {
					return nil, err
				}
			}
			triangles = append(triangles, placed)
		}
	}
	return triangles, nil
}

// bounds returns the box round a shape's triangles, in its own space. An empty's is the cube from -1 to 1.
func (r *reader) bounds(s *shape) (box, error) {
	if s == nil || s.triangles == 0 {
		return box{halfSize: vector{1, 1, 1}}, nil
	}
	if s.box != nil {
		return *s.box, nil
	}
	if err := r.countTriangles(s, 1); err != nil {
		return box{}, err
	}
	lo := vector{1, 1, 1}.scale(math.Inf(1))
	hi := lo.scale(-1)
	for _, surface := range s.surfaces {
		for t := range surface.triangles {
			corners, err := surface.triangle(t)
			if err != nil {
				return box{}, err
			}
			for axis := range 3 {
				lo[axis] = min(lo[axis], corners[0][axis], corners[1][axis], corners[2][axis])
				hi[axis] = max(hi[axis], corners[0][axis], corners[1][axis], corners[2][axis])
			}
		}
	}
	s.box = &box{centre: hi.add(lo).scale(0.5), halfSize: hi.add(lo.scale(-1)).scale(0.5)}
	return *s.box, nil
}

// copies are the places at which a node puts its mesh: one, or several with EXT_mesh_gpu_instancing.
type copies struct {
	count                        int
	translation, rotation, scale *elements // each may be nil
}

func (r *reader) copies(n *node) (copies, error) {
	if n.Mesh == nil || n.Extensions.Instancing == nil {
		return copies{count: 1}, nil
	}
	var c copies
	for _, attribute := range []struct {
		name, elementType string
		into              **elements
	}{{"TRANSLATION", "VEC3", &c.translation}, {"ROTATION", "VEC4", &c.rotation}, {"SCALE", "VEC3", &c.scale}} {
		i, ok := n.Extensions.Instancing.Attributes[attribute.name]
		if !ok {
			continue
		}
		e, err := r.accessor(i, attribute.elementType)
		if err != nil {
			return c, err
		}
		if e.count == 0 || c.count != 0 && e.count != c.count {
			return c, errors.New("the attributes of its instances are empty, or differ in length")
		}
		*attribute.into, c.count = e, e.count
	}
	c.count = max(c.count, 1) // with no transforms, all instances lie on the node
	if c.count > maxInstances-r.instances {
		return c, fmt.Errorf("the level has more than %d instances", maxInstances)
	}
	r.instances += c.count
	for i := 0; c.rotation != nil && i < c.count; i++ {
		var q [4]float64
		c.rotation.read(i, q[:])
		if err := checkRotation(q); err != nil {
			return c, fmt.Errorf("instance %d: %w", i, err)
		}
	}
	return c, nil
}

// world returns the transform of copy i of a node.
func (c copies) world(i int, node *matrix) matrix {
	p := restPose
	if c.translation != nil {
		c.translation.read(i, p.translation[:])
	}
	if c.rotation != nil {
		c.rotation.read(i, p.rotation[:])
	}
	if c.scale != nil {
		c.scale.read(i, p.scale[:])
	}
	return node.mul(p.matrix())
}
