package systems

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/spatial"
	"github.com/tickwire/tickwire/internal/spatial/grid"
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

	characters, obstacles []*body
	grid                  grid.Grid
	// widest is how far the widest character reaches sideways from its point in the grid.
	widest float32
	ids    []int32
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
		c.sort(n.bodies, 4*n.mover.Radius)
	}
	return c
}

func (c *crowd) sort(x *bodies, cellWidth float32) {
	c.characters, c.obstacles = c.characters[:0], c.obstacles[:0]
	c.widest = 0
	c.grid.Reset(cellWidth)
	for b := range x.All() {
		if Layers(b.Collider.Layers)&c.layers == 0 {
			c.obstacles = append(c.obstacles, b)
			continue
		}
		c.grid.Add(int32(len(c.characters)), b.Transform.Position, b.Transform.Position)
		c.characters, c.widest = append(c.characters, b), max(c.widest, b.Collider.SideReach(b.Transform))
	}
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
	near := spatial.Around(p.From, p.From).Grown(radius + c.widest + crowdSlack)
	c.ids = c.grid.Query(near.Lo, near.Hi, c.ids[:0])
	for _, id := range c.ids {
		if b := c.characters[id]; !b.Removed() && b.Owner.entity != p.ignore {
			p.near.giveWay(p.world, b, b.Collider, b.Transform)
		}
	}
}
