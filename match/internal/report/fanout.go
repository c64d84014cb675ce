package report

import (
	"html/template"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

type fanoutPage struct {
	layout
	First    fanoutbench.Result
	Rows     []fanoutbench.Result
	Fit      *fanoutbench.Fit
	TickRate int
	// The stylesheet shows the plot that suits the screen.
	Plot, NarrowPlot template.HTML
}

// Fanout returns the report of a sweep of at least one result.
func Fanout(sweep []fanoutbench.Result) ([]byte, error) {
	p := fanoutPage{
		layout: newLayout("Fan-out report"), First: sweep[0], Rows: sweep, Fit: fanoutbench.FitCost(sweep),
		TickRate: fanoutbench.TickRate, Plot: template.HTML(fanoutbench.Plot(sweep)), NarrowPlot: template.HTML(fanoutbench.NarrowPlot(sweep)),
	}
	return render("fanout.html", p)
}
