package server

import "github.com/tickwire/tickwire/internal/engine/timeline"

// timing is how a peer's inputs, calls and writes keep up with the server's ticks.
type timing struct {
	// viewTime is the time at which the peer saw other entities when it made the running call or input.
	viewTime timeline.Time
	// The counts are as in [Counts].
	inputs, guessedInputs, lateInputs uint64
}
