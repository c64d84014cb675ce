package match

import (
	"context"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/match/internal/watchdog"
)

// newWatchdog returns nil for a match with no time limit.
func (m *match) newWatchdog(ctx context.Context) *watchdog.Watchdog {
	if m.config.TimeLimit == 0 {
		return nil
	}
	return watchdog.New(ctx.Done())
}

// serverLimit is never short, so that a tight limit for the bots cannot fail a heavy game.
func (m *match) serverLimit() time.Duration { return max(m.config.TimeLimit, DefaultTimeLimit) }

func (m *match) abandonServer(w *watchdog.Watchdog, limit time.Duration) error {
	m.serverHung.Store(true)
	w.CleanUp(func() { _ = m.stopRecording() }) // nobody is left to hear of an error
	return fmt.Errorf("the server hangs: the game's code did not return within %v", limit)
}
