// Package topdown holds what the report and the live page share: the script that draws a match from
// above, and the stylesheet.
package topdown

import _ "embed"

// Script is an ES module with no imports, so it can be served or inlined.
//
//go:embed topdown.js
var Script string

// Style is the pages' stylesheet.
//
//go:embed topdown.css
var Style string
