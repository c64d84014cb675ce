package spatial

import "math"

const (
	// leafSize is the most triangles in a leaf of the tree.
	leafSize = 4
	// splitBins is how many places along an axis the builder weighs for each split.
	splitBins = 8
	// maxWeighedDepth is the depth from which the builder halves by count, so that maxDepth holds for any mesh.
	maxWeighedDepth = 32
	maxDepth        = maxWeighedDepth + 32
)

// Mesh is triangles in a bounding-volume tree. It never changes, so any number of goroutines may query it.
// The nil Mesh is empty.
type Mesh struct {
	// nodes starts with the root and an unused node, so that two siblings share a cache line.
	nodes     []node
	triangles []Triangle
}

type node struct {
	lo, hi [3]float32
	// A leaf has count triangles from first on. Any other node has none, and first is its first child.
	first, count uint32
}

var emptyNode = node{
	lo: [3]float32{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32},
	hi: [3]float32{-math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32},
}

func (n *node) include(lo, hi *[3]float32) {
	n.lo[0], n.lo[1], n.lo[2] = lesser(n.lo[0], lo[0]), lesser(n.lo[1], lo[1]), lesser(n.lo[2], lo[2])
	n.hi[0], n.hi[1], n.hi[2] = greater(n.hi[0], hi[0]), greater(n.hi[1], hi[1]), greater(n.hi[2], hi[2])
}

// merge adds another node's box and count.
func (n *node) merge(other *node) {
	n.include(&other.lo, &other.hi)
	n.count += other.count
}

// cost is the surface area heuristic: the chance that a line meets the box, times the triangles to test then.
func (n *node) cost() float64 {
	x, y, z := float64(n.hi[0]-n.lo[0]), float64(n.hi[1]-n.lo[1]), float64(n.hi[2]-n.lo[2])
	return (x*y + y*z + z*x) * float64(n.count)
}

func (n *node) middle(axis int) float32 { return n.lo[axis]/2 + n.hi[axis]/2 }

// NewMesh copies the triangles that have an area. Their corners must be finite.
func NewMesh(triangles []Triangle) *Mesh {
	items := make([]node, 0, len(triangles))
	for i := range triangles {
		t := &triangles[i]
		if a := pointOf(t[0]); pointOf(t[1]).sub(a).cross(pointOf(t[2]).sub(a)) == (point{}) {
			continue
		}
		item := node{axes(t[0]), axes(t[0]), uint32(i), 1}
		for _, corner := range [...][3]float32{axes(t[1]), axes(t[2])} {
			item.include(&corner, &corner)
		}
		items = append(items, item)
	}
	if len(items) == 0 {
		return nil
	}
	m := &Mesh{make([]node, 2, 2+len(items)*3/4), make([]Triangle, 0, len(items))}
	m.build(0, items, triangles, 0)
	return m
}

// build fills in the node at an index. Each item is a triangle's box, with its index as first.
func (m *Mesh) build(index uint32, items []node, source []Triangle, depth int) {
	n := emptyNode
	if len(items) <= leafSize {
		n.first = uint32(len(m.triangles))
		for i := range items {
			n.merge(&items[i])
			m.triangles = append(m.triangles, source[items[i].first])
		}
		m.nodes[index] = n
		return
	}
	left := len(items) / 2
	if depth < maxWeighedDepth {
		left = split(items)
	}
	n.first = uint32(len(m.nodes))
	m.nodes = append(m.nodes, node{}, node{})
	for i, half := range [...][]node{items[:left], items[left:]} {
		child := n.first + uint32(i)
		m.build(child, half, source, depth+1)
		n.include(&m.nodes[child].lo, &m.nodes[child].hi)
	}
	m.nodes[index] = n
}

// split puts the items in two groups along their longest spread, and returns the size of the first.
func split(items []node) int {
	spread := emptyNode
	for i := range items {
		middle := [3]float32{items[i].middle(0), items[i].middle(1), items[i].middle(2)}
		spread.include(&middle, &middle)
	}
	axis, width := 0, 0.0
	for i := range 3 {
		if w := float64(spread.hi[i]) - float64(spread.lo[i]); w > width {
			axis, width = i, w
		}
	}
	if width == 0 {
		return len(items) / 2
	}
	start, perUnit := float64(spread.lo[axis]), splitBins/width
	binOf := func(item *node) int { return min(int((float64(item.middle(axis))-start)*perUnit), splitBins-1) }
	var bins [splitBins]node
	for i := range bins {
		bins[i] = emptyNode
	}
	for i := range items {
		bins[binOf(&items[i])].merge(&items[i])
	}
	left, last := 0, cheapestCut(&bins)
	for i := range items {
		if binOf(&items[i]) <= last {
			items[left], items[i] = items[i], items[left]
			left++
		}
	}
	return left
}

// cheapestCut returns the last bin of the first group. The first and the last bin are never empty.
func cheapestCut(bins *[splitBins]node) (last int) {
	var costs [splitBins - 1]float64
	before, after := emptyNode, emptyNode
	for i := range costs {
		before.merge(&bins[i])
		after.merge(&bins[splitBins-1-i])
		costs[i] += before.cost()
		costs[len(costs)-1-i] += after.cost()
	}
	for i, cost := range costs {
		if cost < costs[last] {
			last = i
		}
	}
	return last
}

// HalfSize returns that of the least box that is centred on the origin and holds the mesh.
func (m *Mesh) HalfSize() vec {
	if m == nil {
		return vec{}
	}
	root := &m.nodes[0]
	return vec{X: max(-root.lo[0], root.hi[0]), Y: max(-root.lo[1], root.hi[1]), Z: max(-root.lo[2], root.hi[2])}
}
