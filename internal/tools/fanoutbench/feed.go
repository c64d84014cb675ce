package fanoutbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tickwire/tickwire/components"
)

// status is a line of the clients' output. There is about one a tick.
type status struct {
	// Ready is set while every client has joined and, if the transport has a UDP lane, is on it.
	Ready bool
	// Newest is the latest tick that has reached every client.
	Newest components.Tick
	// Received counts the calls executed or, for a baseline's clients, the bytes read.
	Received, Wrong uint64
	// Fallbacks counts the times that a client has left the UDP lane.
	Fallbacks uint64 `json:",omitempty"`
	CPU       time.Duration
	Failure   string `json:",omitempty"`
}

func (s status) checkArguments() error {
	if s.Wrong > 0 {
		return fmt.Errorf("%d calls reached a handler with the wrong arguments", s.Wrong)
	}
	return nil
}

// feed reads the clients' statuses, in the server's process.
type feed struct {
	// updates holds the latest status that has not been taken, and is closed when the output ends.
	updates chan status
	last    status
}

func newFeed(output io.Reader) *feed {
	f := &feed{updates: make(chan status, 1)}
	go f.listen(output)
	return f
}

func (f *feed) listen(output io.Reader) {
	defer close(f.updates)
	for lines := json.NewDecoder(output); ; {
		var s status
		if lines.Decode(&s) != nil {
			return
		}
		select {
		case <-f.updates:
		default:
		}
		f.updates <- s
	}
}

// await waits until the status satisfies done, and reports false if that takes too long.
func (f *feed) await(ctx context.Context, limit time.Duration, done func(status) bool) (bool, error) {
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	for len(f.updates) > 0 || !done(f.last) {
		select {
		case s, open := <-f.updates:
			if !open {
				return false, errors.New("the clients' process ended in the middle of the run")
			}
			f.last = s
			if s.Failure != "" {
				return false, fmt.Errorf("the clients failed: %s", s.Failure)
			}
		case <-timeout.C:
			return false, nil
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	return true, nil
}
