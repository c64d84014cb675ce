package spatial

// maxPlanes bounds the surfaces that one slide meets. The rest of its move is dropped.
const maxPlanes = 6

// planes is the normals of the surfaces that a slide has met.
type planes struct {
	normals [maxPlanes]point
	count   int
}

func (p *planes) full() bool { return p.count == maxPlanes }

func (p *planes) add(n point) { p.normals[p.count], p.count = n, p.count+1 }

// clip returns the nearest move to a wish that goes into none of the planes. It runs along one
// plane, or along the crease between two, or is zero.
func (p *planes) clip(wish point) (best point) {
	if p.allow(wish) {
		return wish
	}
	consider := func(move point) {
		if move.dot(move) > best.dot(best) && p.allow(move) {
			best = move
		}
	}
	for i, n := range p.normals[:p.count] {
		consider(wish.without(n))
		for _, other := range p.normals[:i] {
			if crease := n.cross(other); crease.len() > castTolerance {
				crease = crease.unit()
				consider(crease.scale(wish.dot(crease)))
			}
		}
	}
	return best
}

func (p *planes) allow(move point) bool {
	least := -parallel / 2 * move.len()
	for _, n := range p.normals[:p.count] {
		if move.dot(n) < least {
			return false
		}
	}
	return true
}
