package train

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
)

// faultLog passes a match's log on, and keeps the cause of its first fault. The engine only counts
// and logs the faults of handlers and step functions, as errors with the message "NAME failed".
type faultLog struct {
	next  slog.Handler
	first *atomic.Pointer[string]
}

func (h faultLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError || h.next.Enabled(ctx, level)
}

func (h faultLog) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelError && strings.HasSuffix(r.Message, " failed") {
		for attr := range r.Attrs {
			if attr.Key == "error" {
				cause := r.Message + ": " + attr.Value.String()
				h.first.CompareAndSwap(nil, &cause)
			}
		}
	}
	if !h.next.Enabled(ctx, r.Level) {
		return nil
	}
	return h.next.Handle(ctx, r)
}

func (h faultLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return faultLog{h.next.WithAttrs(attrs), h.first}
}

func (h faultLog) WithGroup(name string) slog.Handler {
	return faultLog{h.next.WithGroup(name), h.first}
}
