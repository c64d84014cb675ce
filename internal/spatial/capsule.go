package spatial

// coincident is the distance below which two nearest points give no direction.
const coincident = 1e-9

// capsule is all points within a radius of its core, which reaches from center-axis to center+axis.
type capsule struct {
	center, axis point
	radius       float64
}

func (c *capsule) in(f *frame) capsule {
	return capsule{f.pointIn(c.center), f.dirIn(c.axis), c.radius}
}

func (c *capsule) extent() point { return c.axis.abs().add(point{c.radius, c.radius, c.radius}) }

// swept returns the region that the capsule passes through in a move.
func (c *capsule) swept(move point) region {
	return regionAround(c.center.add(move.scale(0.5)), c.extent().add(move.abs().scale(0.5)))
}

// separation is how a capsule stands to a convex shape.
type separation struct {
	// gap is the distance between their surfaces, or minus the depth of their overlap.
	gap float64
	// normal is the unit vector along which the capsule leaves the shape soonest.
	normal point
}

// fromSegment returns the way from the nearest point of the segment between a and b to the core.
func (c *capsule) fromSegment(a, b point) point {
	edge, r := b.sub(a), c.center.sub(a)
	ee, ea, aa := edge.dot(edge), edge.dot(c.axis), c.axis.dot(c.axis)
	er, ar := edge.dot(r), c.axis.dot(r)
	var s float64 // along the core, from -1 to 1
	if det := ee*aa - ea*ea; det > 0 {
		s = clamp((ea*er-ee*ar)/det, -1, 1)
	}
	t := clamp((er+s*ea)/ee, 0, 1)
	if aa > 0 {
		s = clamp((t*ea-ar)/aa, -1, 1)
	}
	return r.add(c.axis.scale(s)).sub(edge.scale(t))
}
