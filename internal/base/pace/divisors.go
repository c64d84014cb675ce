package pace

import (
	"strconv"
	"strings"
)

// Divides reports whether something done at a rate falls on every nth tick, for a whole n.
func Divides(rate, tickRate int) bool { return rate > 0 && tickRate%rate == 0 }

// Divisors lists the rates that divide a tick rate, for a message: "1, 2, 5 or 10".
func Divisors(tickRate int) string {
	var lower []string
	for rate := 1; rate < tickRate; rate++ {
		if Divides(rate, tickRate) {
			lower = append(lower, strconv.Itoa(rate))
		}
	}
	if len(lower) == 0 {
		return strconv.Itoa(tickRate)
	}
	return strings.Join(lower, ", ") + " or " + strconv.Itoa(tickRate)
}
