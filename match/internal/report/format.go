package report

import (
	"fmt"
	"math"
	"strconv"
)

// short writes about three digits, and never an exponent.
func short(x float64) string {
	places := 0
	if size := math.Abs(x); size < 10 {
		places = 2
	} else if size < 100 {
		places = 1
	}
	return rounded(x, places)
}

func rounded(x float64, places int) string {
	return strconv.FormatFloat(math.Round(x*math.Pow10(places))/math.Pow10(places), 'f', -1, 64)
}

func scaled(x float64, units ...string) string {
	for len(units) > 1 && x >= 999.5 {
		x, units = x/1000, units[1:]
	}
	return short(x) + " " + units[0]
}

func byteSize(n float64) string { return scaled(n, "B", "kB", "MB", "GB") }

func duration(seconds float64) string { return scaled(seconds*1e6, "µs", "ms", "s") }

func clock(ticks, rate int) string { return fmt.Sprintf("%d:%02d", ticks/rate/60, ticks/rate%60) }
