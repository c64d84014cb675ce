package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tickwire/tickwire/match/internal/tournament"
)

// offer is a tournament that a worker can play.
type offer struct {
	id      string
	spec    tournament.Spec
	matches jetstream.Consumer
}

// watch keeps the worker's offers up to date. A tournament is judged by its stream's metadata, so
// declining it touches none of its matches.
func (w *Worker) watch(ctx context.Context) error {
	var known map[string]*offer // nil for one that was declined
	for ; ctx.Err() == nil; waitToRetry(ctx) {
		if err := cmp.Or(w.conn.closedErr(), tournament.CheckHung()); err != nil {
			return err
		}
		if w.conn.nats.IsConnected() {
			known = w.refreshOffers(ctx, known)
		}
	}
	return nil
}

func (w *Worker) refreshOffers(ctx context.Context, before map[string]*offer) map[string]*offer {
	known, offers := map[string]*offer{}, []offer{}
	names := w.conn.js.StreamNames(ctx, jetstream.WithStreamListSubject(subject("*", matches)))
	for name := range names.Name() {
		o, seen := before[name]
		if !seen {
			var err error
			o, err = w.consider(ctx, name)
			if err != nil {
				continue // it is just being made or deleted
			}
		}
		known[name] = o
		if o != nil {
			offers = append(offers, *o)
		}
	}
	if names.Err() != nil {
		return before
	}
	w.offers.Store(&offers)
	return known
}

// consider returns nil for a tournament that the worker declines.
func (w *Worker) consider(ctx context.Context, name string) (*offer, error) {
	stream, err := w.conn.js.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	o := &offer{id: strings.TrimPrefix(name, streamPrefix)}
	o.spec, err = w.accept(stream.CachedInfo().Config.Metadata)
	if err != nil {
		w.Found(o.id, err)
		return nil, nil
	}
	o.matches, err = stream.Consumer(ctx, matches)
	if err != nil {
		return nil, err
	}
	w.Found(o.id, nil)
	return o, nil
}

func (w *Worker) accept(metadata map[string]string) (spec tournament.Spec, err error) {
	if format, err := strconv.Atoi(metadata[formatKey]); err != nil || format < 1 || format > tournament.Format {
		return spec, fmt.Errorf("it is in format %q, and this build reads up to %d", metadata[formatKey], tournament.Format)
	}
	if err := json.Unmarshal([]byte(metadata[specKey]), &spec); err != nil {
		return spec, fmt.Errorf("its description is damaged: %w", err)
	}
	return spec, w.Referee.Check(spec)
}
