package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// maxColumnWidth holds any declared name. A wider cell is printed whole, and shifts only its own row.
const maxColumnWidth = 128

// table lines up rows under headings: columns of text to the left, those of figures to the right.
type table struct{ rows [][]string }

func newTable(headings ...string) *table {
	t := &table{}
	t.add(headings...)
	return t
}

// add takes a cell for each heading.
func (t *table) add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = printable(cell)
	}
	t.rows = append(t.rows, row)
}

func (t *table) print(w io.Writer) {
	widths := make([]int, len(t.rows[0]))
	text := make([]bool, len(widths))
	for r, row := range t.rows {
		for i, cell := range row {
			if width := uniseg.StringWidth(cell); width <= maxColumnWidth {
				widths[i] = max(widths[i], width)
			}
			text[i] = text[i] || r > 0 && cell != "" && !strings.ContainsAny(cell[:1], "+-0123456789")
		}
	}
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(cell)))
			if text[i] {
				line.WriteString(cell + padding + "  ")
			} else {
				line.WriteString(padding + cell + "  ")
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}
