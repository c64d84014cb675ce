package fanoutbench

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

const oursColour, plainColour, faintColour = "#0b62b8", "#c4560a", "#666"

// frame is a picture's size, and the edges of the area inside its axes.
type frame struct {
	width, height            int
	left, right, top, bottom float64
	// stacked puts the title on two lines, and the legend's entries under each other.
	stacked bool
}

// Plot draws a sweep of at least one result as SVG: the server's CPU against players, on log axes,
// with the baseline and the fit, unless that is withheld.
func Plot(sweep []Result) []byte {
	return plot(sweep, frame{width: 760, height: 480, left: 72, right: 730, top: 84, bottom: 424})
}

// NarrowPlot is Plot for a phone's screen.
func NarrowPlot(sweep []Result) []byte {
	return plot(sweep, frame{width: 340, height: 440, left: 56, right: 326, top: 116, bottom: 388, stacked: true})
}

func plot(sweep []Result, f frame) []byte {
	sweep = slices.SortedFunc(slices.Values(sweep), func(a, b Result) int { return a.Players - b.Players })
	fit := FitCost(sweep)
	if fit != nil && fit.Withheld != "" {
		fit = nil
	}
	c := newCanvas(f, sweep, fit)
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">`, f.width, f.height)
	c.printf(`<rect width="100%%" height="100%%" fill="white"/>`)
	c.title(fmt.Sprintf("%s, %s calls over %s", sweep[0].Pattern, sweep[0].Delivery, sweep[0].Net.Title()))
	c.axes()
	c.series(sweep, "Tickwire", oursColour, func(r Result) float64 { return r.ServerCPU })
	if sweep[0].HasBaseline() {
		c.series(sweep, sweep[0].Baseline.Title(), plainColour, func(r Result) float64 { return r.PlainCPU })
	}
	if fit != nil {
		c.curve(*fit)
	}
	c.printf(`</svg>`)
	return []byte(c.svg.String())
}

// canvas maps players and microseconds to the picture.
type canvas struct {
	frame
	svg              strings.Builder
	minN, maxN       float64
	minCost, maxCost float64
	// legendX and legendY are where the legend's next entry goes.
	legendX, legendY float64
}

func newCanvas(f frame, sweep []Result, fit *Fit) *canvas {
	c := &canvas{frame: f, minN: math.Inf(1), minCost: tickMicros, maxCost: tickMicros}
	include := func(n, cost float64) {
		c.minN, c.maxN = min(c.minN, n), max(c.maxN, n)
		c.minCost, c.maxCost = min(c.minCost, max(cost, 1)), max(c.maxCost, cost)
	}
	for _, r := range sweep {
		include(float64(r.Players), r.ServerCPU)
		if r.HasBaseline() {
			include(float64(r.Players), r.PlainCPU)
		}
	}
	if fit != nil {
		include(float64(max(1, fit.Capacity)), tickMicros)
		include(c.minN, fit.Cost(c.minN))
		include(c.maxN, fit.Cost(c.maxN))
	}
	c.minN, c.maxN, c.minCost, c.maxCost = c.minN/1.25, c.maxN*1.25, c.minCost/1.7, c.maxCost*1.7
	return c
}

func (c *canvas) x(n float64) float64 {
	return c.left + (c.right-c.left)*math.Log(n/c.minN)/math.Log(c.maxN/c.minN)
}

func (c *canvas) y(micros float64) float64 {
	return c.bottom - (c.bottom-c.top)*math.Log(max(micros, c.minCost)/c.minCost)/math.Log(c.maxCost/c.minCost)
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.svg, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(text))
}

// line takes an x and a y for each point.
func (c *canvas) line(attributes string, points ...float64) {
	c.printf(`<polyline fill="none" %s points="%s"/>`, attributes, strings.Trim(fmt.Sprintf("%.1f", points), "[]"))
}

func (c *canvas) title(workload string) {
	if c.stacked {
		c.text(10, 22, `font-size="15" font-weight="bold"`, "Server CPU per tick")
		c.text(10, 40, `font-size="12"`, workload)
		c.legendX, c.legendY = 10, 60
	} else {
		c.text(c.left, 28, `font-size="17" font-weight="bold"`, "Server CPU per tick: "+workload)
		c.legendX, c.legendY = c.left, 56
	}
}

func (c *canvas) axes() {
	const grid = `stroke="#e4e4e4"`
	const labelWidth = 36
	step := 2.0
	if c.x(2)-c.x(1) < labelWidth {
		step = 4
	}
	for n := 1.0; n <= c.maxN; n *= step {
		if n >= c.minN {
			c.line(grid, c.x(n), c.top, c.x(n), c.bottom)
			c.text(c.x(n), c.bottom+18, `text-anchor="middle"`, fmt.Sprint(n))
		}
	}
	for decade := 1.0; decade <= c.maxCost; decade *= 10 {
		for _, cost := range []float64{decade, 2 * decade, 5 * decade} {
			if cost >= c.minCost && cost <= c.maxCost {
				c.line(grid, c.left, c.y(cost), c.right, c.y(cost))
				c.text(c.left-8, c.y(cost)+4, `text-anchor="end"`, fmt.Sprint(cost/1000))
			}
		}
	}
	c.line(`stroke="black"`, c.left, c.top, c.left, c.bottom, c.right, c.bottom)
	c.text((c.left+c.right)/2, c.bottom+42, `text-anchor="middle"`, "players who all see each other (N)")
	c.text(-(c.top+c.bottom)/2, c.left/2-14, `text-anchor="middle" transform="rotate(-90)"`, "milliseconds of CPU per tick")
	c.line(`stroke="`+faintColour+`"`, c.left, c.y(tickMicros), c.right, c.y(tickMicros))
	c.text(c.left+8, c.y(tickMicros)+16, `fill="`+faintColour+`"`, fmt.Sprintf("one core at %d Hz", TickRate))
}

func (c *canvas) legend(stroke, name string) {
	const letterWidth = 7.5
	c.line(stroke, c.legendX, c.legendY, c.legendX+24, c.legendY)
	c.text(c.legendX+30, c.legendY+4, "", name)
	if c.stacked {
		c.legendY += 18
	} else {
		c.legendX += 50 + letterWidth*float64(len(name))
	}
}

func (c *canvas) series(sweep []Result, name, colour string, cost func(Result) float64) {
	var points []float64
	for _, r := range sweep {
		x, y := c.x(float64(r.Players)), c.y(cost(r))
		points = append(points, x, y)
		c.printf(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s"><title>%s, %d players: %.0f µs</title></circle>`, x, y, colour, name, r.Players, cost(r))
	}
	stroke := `stroke="` + colour + `" stroke-width="2"`
	c.line(stroke, points...)
	c.legend(stroke, name)
}

func (c *canvas) curve(fit Fit) {
	const segments, stroke = 48, `stroke="` + oursColour + `" stroke-dasharray="5 4"`
	var points []float64
	for i := range segments + 1 {
		n := c.minN * math.Pow(c.maxN/c.minN, float64(i)/segments)
		points = append(points, c.x(n), c.y(fit.Cost(n)))
	}
	c.line(stroke, points...)
	c.legend(stroke, "fit: "+fit.String())

	x, y := c.x(float64(max(1, fit.Capacity))), c.y(tickMicros)
	label := fmt.Sprintf("%d players", fit.Capacity)
	if fit.Extrapolated {
		label += " (extrapolated)"
	}
	c.printf(`<circle cx="%.1f" cy="%.1f" r="4" fill="white" stroke="%s"/>`, x, y, oursColour)
	c.text(max(x-8, c.left+200), y-8, `text-anchor="end" fill="`+oursColour+`"`, label)
}
