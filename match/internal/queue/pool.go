package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tickwire/tickwire/match/internal/tournament"
)

const (
	// resultTimeout is how long the pool waits for a result before it inspects the stream.
	resultTimeout = time.Second
	// reminderInterval is how often a pool says that it is still waiting.
	reminderInterval = time.Minute
	// resultBatch is how many results are fetched ahead. The others wait in the stream.
	resultBatch = 64
)

// PoolConfig describes a tournament to its workers.
type PoolConfig struct {
	// ID names the stream. A tournament that is resumed under its ID finds the results that came meanwhile.
	ID   string
	Spec tournament.Spec
	// Lease is how long a worker may be silent before its match goes to another.
	Lease time.Duration
	// Waiting is called while no results come, with how many matches are queued and how many workers
	// have taken.
	Waiting func(queued, taken int)
}

// Pool is a [tournament.Pool] of workers.
type Pool struct {
	conn   *Conn
	config PoolConfig

	stream jetstream.Stream
	inbox  jetstream.MessagesContext
	// last is the message of the result that Next returned last.
	last jetstream.Msg
	// open is the matches that were asked for and have no result.
	open map[int]bool
	// lastResult is when the last result came. lastReminder is when Waiting was last called since then.
	lastResult, lastReminder time.Time
}

// NewPool makes the tournament's stream, or takes it up again.
func (c *Conn) NewPool(ctx context.Context, config PoolConfig) (*Pool, error) {
	p := &Pool{conn: c, config: config, open: map[int]bool{}, lastResult: time.Now()}
	// An interrupt must not leave half a stream that nobody will delete.
	ctx = context.WithoutCancel(ctx)
	err := c.awaitLeader(ctx, func(ctx context.Context) error {
		if err := p.declare(ctx); err != nil {
			return err
		}
		// The folder knows better than an earlier run's queue which matches are missing.
		return p.stream.Purge(ctx, jetstream.WithPurgeSubject(subject(config.ID, matches)))
	})
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("making the JetStream stream %s: %w", streamPrefix+config.ID, err)
	}
	return p, nil
}

func (p *Pool) declare(ctx context.Context) error {
	id := p.config.ID
	stream, err := p.conn.declareStream(ctx, id, p.config.Spec)
	if err != nil {
		return err
	}
	if _, err := declareConsumer(ctx, stream, id, matches, p.config.Lease); err != nil {
		return err
	}
	// A result that was lost on its way here comes again soon, however long the lease is.
	consumer, err := declareConsumer(ctx, stream, id, results, requestTimeout)
	if err != nil {
		return err
	}
	batch := min(resultBatch, cmp.Or(consumer.CachedInfo().Config.MaxRequestBatch, resultBatch))
	inbox, err := consumer.Messages(jetstream.PullMaxMessages(batch), jetstream.PullExpiry(requestTimeout))
	if err != nil {
		return err
	}
	if p.inbox != nil {
		p.inbox.Stop()
	}
	p.stream, p.inbox = stream, inbox
	return nil
}

// Add implements [tournament.Pool]. A match that does not reach the stream is found by inspect.
func (p *Pool) Add(index int) {
	p.open[index] = true
	if _, err := p.conn.js.PublishAsync(subject(p.config.ID, matches), strconv.AppendInt(nil, int64(index), 10)); err != nil {
		p.conn.log.Debug("a match was not queued, and will be again", "match", index, "error", err)
	}
}

// Next implements [tournament.Pool]. It waits out a server that is away.
func (p *Pool) Next(ctx context.Context) (tournament.Result, error) {
	for ctx.Err() == nil && p.conn.closedErr() == nil {
		if p.last != nil {
			_ = p.last.Ack() // at worst the result comes again
		}
		wait, cancel := context.WithTimeout(ctx, resultTimeout)
		msg, err := p.inbox.Next(jetstream.NextContext(wait))
		cancel()
		p.last = msg
		if err != nil {
			p.repair(withoutDeadline{ctx}, errors.Is(err, context.DeadlineExceeded))
			continue
		}
		r, err := p.config.Spec.ParseResult(msg.Data())
		if err != nil {
			p.conn.log.Warn("dropped a message among the results", "error", err)
			continue
		}
		delete(p.open, r.Index)
		p.lastResult, p.lastReminder = time.Now(), time.Time{}
		return r, nil
	}
	return tournament.Result{}, errors.Join(ctx.Err(), p.conn.closedErr())
}

// repair makes the stream anew if the server has lost it, or the inbox has broken.
func (p *Pool) repair(ctx context.Context, inboxWorks bool) {
	if !p.conn.nats.IsConnected() {
		waitToRetry(ctx)
		return
	}
	if inboxWorks && p.inspect(ctx) == nil {
		return
	}
	if err := p.declare(ctx); err != nil && ctx.Err() == nil {
		p.conn.log.Warn("cannot reach the tournament's stream, and trying again", "error", err)
	}
	waitToRetry(ctx)
}

// inspect finds out why no results come.
func (p *Pool) inspect(ctx context.Context) error {
	info, err := p.stream.Info(ctx)
	if err != nil {
		return err
	}
	if info.State.Msgs == 0 {
		// Nothing is queued, being played or on its way back, so the open matches were lost.
		for _, index := range slices.Sorted(maps.Keys(p.open)) {
			p.Add(index)
		}
	}
	consumer, err := p.stream.Consumer(ctx, results)
	if err != nil {
		return err
	}
	// The inbox would notice a lost request only in a wait longer than resultTimeout.
	if consumer.CachedInfo().NumWaiting == 0 {
		return errors.New("the request for results was lost")
	}
	consumer, err = p.stream.Consumer(ctx, matches)
	if err != nil {
		return err
	}
	taken := consumer.CachedInfo().NumAckPending
	if (taken == 0 || time.Since(p.lastResult) > 2*p.config.Lease) && time.Since(p.lastReminder) > reminderInterval {
		p.lastReminder = time.Now()
		p.config.Waiting(max(0, len(p.open)-taken), taken)
	}
	return nil
}

// Close deletes the stream, so that workers play no more of it.
func (p *Pool) Close() {
	if p.inbox != nil {
		p.inbox.Stop()
	}
	name := streamPrefix + p.config.ID
	err := p.conn.awaitLeader(context.Background(), func(ctx context.Context) error { return p.conn.js.DeleteStream(ctx, name) })
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		p.conn.log.Warn("could not delete the tournament's stream", "stream", name, "error", err)
	}
}
