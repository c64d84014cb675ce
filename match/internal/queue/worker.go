package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tickwire/tickwire/match/internal/tournament"
)

// maxDeliveries keeps a match that crashes its worker from crashing workers for ever. A match that is
// handed out more often counts as failed.
const maxDeliveries = 10

// maxRefusals is how often a full stream may refuse a result, in about five seconds. Then the match is
// handed back.
const maxRefusals = 20

// MinLease is the shortest [PoolConfig.Lease].
const MinLease = time.Second

// renewInterval suits every lease, since a tournament may be resumed with another in mid-match.
const renewInterval = MinLease / 4

// Worker plays the matches of every tournament that passes its referee's Check.
type Worker struct {
	Referee tournament.Referee
	// Jobs is how many matches it plays at once.
	Jobs int
	// Found is called once for each tournament, with the reason if the worker declines it.
	Found func(id string, declined error)

	conn   *Conn
	offers atomic.Pointer[[]offer]
	played atomic.Int64
}

// Run works until ctx ends, hands back its unfinished matches, and returns how many it played.
func (w *Worker) Run(ctx context.Context, conn *Conn) (played int, err error) {
	defer tournament.HoldBallast()()
	w.conn = conn
	w.offers.Store(new([]offer))
	ctx, stop := context.WithCancel(withoutDeadline{ctx})
	var jobs sync.WaitGroup
	for range w.Jobs {
		jobs.Go(func() { w.work(ctx) })
	}
	err = w.watch(ctx)
	stop()
	jobs.Wait()
	return int(w.played.Load()), err
}

// work takes a match from each tournament in turn, so that none starves.
func (w *Worker) work(ctx context.Context) {
	for ctx.Err() == nil {
		busy := false
		for _, o := range *w.offers.Load() {
			if ctx.Err() != nil || !w.conn.nats.IsConnected() {
				break
			}
			batch, err := o.matches.FetchNoWait(1)
			if err != nil {
				continue
			}
			for msg := range batch.Messages() {
				w.handle(ctx, o, msg)
				busy = true
			}
		}
		if !busy {
			waitToRetry(ctx)
		}
	}
}

func (w *Worker) handle(ctx context.Context, o offer, msg jetstream.Msg) {
	index, err := strconv.Atoi(string(msg.Data()))
	if err != nil || index < 0 {
		w.conn.log.Warn("dropped a message that is not the index of a match", "tournament", o.id)
		_ = msg.Term() // at worst it is dropped again
		return
	}
	release := renewLease(msg)
	r, whole := w.play(ctx, o, msg, index)
	sent := whole && w.report(ctx, o, r)
	// If either answer is lost, the lease runs out and the match is played again.
	release()
	if sent {
		w.played.Add(1)
		_ = msg.Ack()
	} else {
		_ = msg.Nak()
	}
}

func (w *Worker) play(ctx context.Context, o offer, msg jetstream.Msg, index int) (tournament.Result, bool) {
	if meta, err := msg.Metadata(); err == nil && meta.NumDelivered > maxDeliveries {
		return tournament.Failure(o.spec.Match(index), fmt.Errorf("workers took it %d times and never finished it", maxDeliveries)), true
	}
	return w.Referee.Play(ctx, o.spec, index)
}

// renewLease keeps a message from going to another worker, until release is called.
func renewLease(msg jetstream.Msg) (release func()) {
	done := make(chan struct{})
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for {
			select {
			case <-time.After(renewInterval):
				_ = msg.InProgress() // the next one may get through
			case <-done:
				return
			}
		}
	})
	return func() { close(done); renewer.Wait() }
}

// report tries until the stream has the result, the tournament is over or ctx ends. It gives up on a
// stream that stays full: its tournament was killed, and must not hold up the others.
func (w *Worker) report(ctx context.Context, o offer, r tournament.Result) bool {
	text, _ := json.Marshal(r) // its scores are finite
	for refusals := 0; ctx.Err() == nil && refusals < maxRefusals; {
		_, err := w.conn.js.Publish(ctx, subject(o.id, results), text)
		if err == nil || errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrMaxPayload) {
			return err == nil
		}
		if hasCode(err, codeStoreFailed, codeAccountFull) {
			refusals++
		}
		if ctx.Err() == nil {
			w.conn.log.Warn("could not send a result, and trying again", "match", r.Index, "error", err)
		}
		waitToRetry(ctx)
	}
	return false
}
