// Package topdown holds what the report and the live page share: the script that draws a match from
// above, and the stylesheet.
package topdown

import _ "embed"

// Script is an ES module with no imports, so it can be served or inlined.
//
//go:embed topdown.js
var Script string

// PlanScript and CutawayScript are the modules that add a level to the drawing. The second imports the first.
var (
	//go:embed plan.js
	PlanScript string
	//go:embed cutaway.js
	CutawayScript string
)

// Style is the pages' stylesheet.
//
//go:embed topdown.css
var Style string
