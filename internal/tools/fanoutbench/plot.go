package fanoutbench

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The picture's size, and the edges of the area inside the axes.
const (
	plotWidth, plotHeight    = 760, 480
	left, right, top, bottom = 72.0, 730.0, 84.0, 424.0
)

const oursColour, plainColour, faintColour = "#0b62b8", "#c4560a", "#666"

// Plot draws a sweep of at least one result as SVG: the server's CPU against players, on log axes,
// with the baseline and the fit.
func Plot(sweep []Result) []byte {
	sweep = slices.SortedFunc(slices.Values(sweep), func(a, b Result) int { return a.Players - b.Players })
	fit := FitCost(sweep)
	c := newCanvas(sweep, fit)
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">`, plotWidth, plotHeight)
	c.printf(`<rect width="100%%" height="100%%" fill="white"/>`)
	c.text(left, 28, `font-size="17" font-weight="bold"`, fmt.Sprintf("Server CPU per tick: %s, %s calls over %s", sweep[0].Pattern, sweep[0].Delivery, sweep[0].Net.Title()))
	c.axes()
	c.series(sweep, left, "Tickwire", oursColour, func(r Result) float64 { return r.ServerCPU })
	if sweep[0].HasBaseline() {
		c.series(sweep, left+110, sweep[0].Baseline.Title(), plainColour, func(r Result) float64 { return r.PlainCPU })
	}
	if fit != nil {
		c.curve(*fit, left+250)
	}
	c.printf(`</svg>`)
	return []byte(c.svg.String())
}

// canvas maps players and microseconds to the picture.
type canvas struct {
	svg              strings.Builder
	minN, maxN       float64
	minCost, maxCost float64
}

func newCanvas(sweep []Result, fit *Fit) *canvas {
	c := &canvas{minN: math.Inf(1), minCost: tickMicros, maxCost: tickMicros}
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
	return left + (right-left)*math.Log(n/c.minN)/math.Log(c.maxN/c.minN)
}

func (c *canvas) y(micros float64) float64 {
	return bottom - (bottom-top)*math.Log(max(micros, c.minCost)/c.minCost)/math.Log(c.maxCost/c.minCost)
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.svg, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(text))
}

// line takes an x and a y for each point.
func (c *canvas) line(attributes string, points ...float64) {
	c.printf(`<polyline fill="none" %s points="%s"/>`, attributes, strings.Trim(fmt.Sprintf("%.1f", points), "[]"))
}

func (c *canvas) axes() {
	const grid = `stroke="#e4e4e4"`
	for n := 1.0; n <= c.maxN; n *= 2 {
		if n >= c.minN {
			c.line(grid, c.x(n), top, c.x(n), bottom)
			c.text(c.x(n), bottom+18, `text-anchor="middle"`, fmt.Sprint(n))
		}
	}
	for decade := 1.0; decade <= c.maxCost; decade *= 10 {
		for _, cost := range []float64{decade, 2 * decade, 5 * decade} {
			if cost >= c.minCost && cost <= c.maxCost {
				c.line(grid, left, c.y(cost), right, c.y(cost))
				c.text(left-8, c.y(cost)+4, `text-anchor="end"`, fmt.Sprint(cost/1000))
			}
		}
	}
	c.line(`stroke="black"`, left, top, left, bottom, right, bottom)
	c.text((left+right)/2, bottom+42, `text-anchor="middle"`, "players who all see each other (N)")
	c.text(-(top+bottom)/2, 22, `text-anchor="middle" transform="rotate(-90)"`, "milliseconds of CPU per tick")
	c.line(`stroke="`+faintColour+`"`, left, c.y(tickMicros), right, c.y(tickMicros))
	c.text(left+8, c.y(tickMicros)-6, `fill="`+faintColour+`"`, fmt.Sprintf("one core at %d Hz", TickRate))
}

func (c *canvas) legend(x float64, stroke, name string) {
	c.line(stroke, x, 56, x+24, 56)
	c.text(x+30, 60, "", name)
}

func (c *canvas) series(sweep []Result, legendX float64, name, colour string, cost func(Result) float64) {
	var points []float64
	for _, r := range sweep {
		x, y := c.x(float64(r.Players)), c.y(cost(r))
		points = append(points, x, y)
		c.printf(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s"><title>%s, %d players: %.0f µs</title></circle>`, x, y, colour, name, r.Players, cost(r))
	}
	stroke := `stroke="` + colour + `" stroke-width="2"`
	c.line(stroke, points...)
	c.legend(legendX, stroke, name)
}

func (c *canvas) curve(fit Fit, legendX float64) {
	const segments, stroke = 48, `stroke="` + oursColour + `" stroke-dasharray="5 4"`
	var points []float64
	for i := range segments + 1 {
		n := c.minN * math.Pow(c.maxN/c.minN, float64(i)/segments)
		points = append(points, c.x(n), c.y(fit.Cost(n)))
	}
	c.line(stroke, points...)
	c.legend(legendX, stroke, fmt.Sprintf("fit: %.3g·N + %.3g·N² µs", fit.A, fit.B))

	x, y := c.x(float64(max(1, fit.Capacity))), c.y(tickMicros)
	label := fmt.Sprintf("%d players", fit.Capacity)
	if fit.Extrapolated {
		label += " (extrapolated)"
	}
	c.printf(`<circle cx="%.1f" cy="%.1f" r="4" fill="white" stroke="%s"/>`, x, y, oursColour)
	c.text(max(x-8, left+300), y-8, `text-anchor="end" fill="`+oursColour+`"`, label)
}
