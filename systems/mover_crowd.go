package systems

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/spatial"
)

const (
	// crowdSlack is how far a character may move in a tick and still be found by the others in that
	// tick. One that is missed only pushes them a tick later.
	crowdSlack = 0.5
	// maxListedObstacles is how many obstacles a step tries one by one. With more it asks the index.
	maxListedObstacles = 32
)

// crowd sorts a world's bodies into characters and the rest, once a tick. The index's cells allow for
// much more movement, so in a dense crowd it would give each character all the others.
type crowd struct {
	layers Layers
	// sorted is when that was done, and added is the count of bodies that had been added by then.
	sorted moment
	added  uint64

	obstacles []*body
	// characters ascends by X.
	characters []member
	// widest is how far the widest character reaches sideways.
	widest float32
}

// member is a character, and where it was when the crowd was sorted.
type member struct {
	x, z float32
	body *body
}

// crowdOf returns the crowd of the characters in some layers, up to date.
func (n *neighbours) crowdOf(w *ecs.World, layers Layers) *crowd {
	i := slices.IndexFunc(n.crowds, func(c *crowd) bool { return c.layers == layers })
	if i < 0 {
		i, n.crowds = len(n.crowds), append(n.crowds, &crowd{layers: layers})
	}
	c := n.crowds[i]
	if now := n.bodies.now(w); c.sorted != now || c.added != n.bodies.added {
		c.sorted, c.added = now, n.bodies.added
		c.sort(n.bodies)
	}
	return c
}

func (c *crowd) sort(x *bodies) {
	c.characters, c.obstacles, c.widest = c.characters[:0], c.obstacles[:0], 0
	for b := range x.All() {
		if at := b.Transform.Position; Layers(b.Collider.Layers)&c.layers == 0 {
			c.obstacles = append(c.obstacles, b)
		} else if spatial.Finite(at) {
			c.characters, c.widest = append(c.characters, member{at.X, at.Z, b}), max(c.widest, b.Collider.SideReach(b.Transform))
		}
	}
	slices.SortFunc(c.characters, func(a, b member) int { return cmp.Compare(a.x, b.x) })
}

// tryAround is [probe.tryPresent] for a character of some radius, whose probe reaches as far as its obstacles can lie.
func (c *crowd) tryAround(p *probe, radius float32) {
	if len(c.obstacles) > maxListedObstacles {
		p.tryPresent(func(b *body) bool { return Layers(b.Collider.Layers)&c.layers == 0 })
	} else {
		for _, b := range c.obstacles {
			if !b.Removed() && p.MayTouch(b.Collider, b.Transform) {
				p.try(b, b.Collider, b.Transform)
			}
		}
	}
	at, reach := p.From, radius+c.widest+crowdSlack
	first := sort.Search(len(c.characters), func(i int) bool { return c.characters[i].x >= at.X-reach })
	for _, m := range c.characters[first:] {
		dx, dz := m.x-at.X, m.z-at.Z
		if dx > reach {
			break
		}
		if b := m.body; dx*dx+dz*dz <= reach*reach && !b.Removed() && b.Owner.entity != p.ignore {
			p.near.giveWay(p.world, b, b.Collider, b.Transform)
		}
	}
}
