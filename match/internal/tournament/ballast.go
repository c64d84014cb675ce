package tournament

import (
	"os"
	"runtime"
)

// ballastSize is the garbage that may pile up between collections. A match makes a world and drops
// it, with little else alive, so by default the collector would run every few matches and stop all
// the jobs each time.
const ballastSize = 32 << 20

// HoldBallast makes the heap seem larger, by memory that is never touched, until release is called.
// Unlike a change of GOGC it costs a large game no more than a small one. It does nothing if the
// user has set GOGC or GOMEMLIMIT.
func HoldBallast() (release func()) {
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastSize)
	}
	return func() { runtime.KeepAlive(ballast) }
}
