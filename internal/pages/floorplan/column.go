package floorplan

import "slices"

// span is a bottom and a top, in steps. It is one number so that spans sort quickly, by their bottoms.
type span uint32

func newSpan(bottom, top float64) span { return spanOf(int(bottom+0.5), int(top+0.5)) }
func spanOf(bottom, top int) span      { return span(bottom)<<16 | span(top) }
func (s span) bottom() int             { return int(s >> 16) }
func (s span) top() int                { return int(s & 0xffff) }

// crossing is where a vertical line meets a triangle. Crossings sort by height, and then with undersides last.
type crossing uint32

func newCrossing(height float64, underside bool) crossing {
	c := crossing(height+0.5) << 1
	if underside {
		c |= 1
	}
	return c
}

func (c crossing) height() int     { return int(c >> 1) }
func (c crossing) underside() bool { return c&1 != 0 }

// column is what the triangles have put in one cell of the grid.
type column struct {
	spans     []span
	crossings []crossing
}

// fill adds the inside of closed shapes, which lies from an underside up to the face that matches it.
// A thick wall is then drawn as solid. A shape that is not closed keeps only its outline.
func (c *column) fill() {
	slices.Sort(c.crossings)
	depth, bottom := 0, 0
	for i := 0; i < len(c.crossings); {
		height, tops, undersides := c.crossings[i].height(), 0, 0
		for ; i < len(c.crossings) && c.crossings[i].height() == height; i++ {
			if c.crossings[i].underside() {
				undersides++
			} else {
				tops++
			}
		}
		if depth > 0 && tops >= depth {
			c.spans = append(c.spans, spanOf(bottom, height))
		}
		if tops >= depth {
			bottom = height
		}
		// A top that closes nothing is a bare floor, on which a shape may stand.
		depth = max(0, depth-tops) + undersides
	}
}

// merge sorts the spans, and joins those that touch.
func (c *column) merge() {
	slices.Sort(c.spans)
	merged := c.spans[:0]
	for _, s := range c.spans {
		if last := len(merged) - 1; last >= 0 && s.bottom() <= merged[last].top()+1 {
			merged[last] = spanOf(merged[last].bottom(), max(merged[last].top(), s.top()))
		} else {
			merged = append(merged, s)
		}
	}
	c.spans = merged
}
