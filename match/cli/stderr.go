package cli

import (
	"bytes"
	"io"
	"log/slog"
	"sync"
	"time"
)

const (
	// maxQueuedLog is tens of thousands of lines. Further ones are dropped and counted.
	maxQueuedLog = 4 << 20
	// maxLogStall is how long a command, at its end, waits for one write to standard error. Then it
	// gives up the lines that are left.
	maxLogStall = 3 * time.Second
	// logBatch is what Linux writes to a pipe in one piece, so other processes cannot split a line.
	logBatch = 4096
)

// logQueue is standard error for logs and progress. Any goroutine may write to it, and none waits:
// a goroutine of its own writes the lines out, so that a slow reader cannot hold up the tick.
type logQueue struct {
	out io.Writer
	// wrote gets a value after each write to out.
	wrote chan struct{}

	mu      sync.Mutex
	batches [][]byte
	size    int
	dropped int
	// writingSince is when the present write to out began. It is zero while nothing is left to write.
	writingSince time.Time
}

func newLogQueue(out io.Writer) *logQueue {
	return &logQueue{out: out, wrote: make(chan struct{}, 1)}
}

// Write queues a line, or drops it if there is no room.
func (q *logQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size+len(line) > maxQueuedLog {
		q.dropped++
	} else {
		q.noteDropped()
		q.push(line)
	}
	return len(line), nil
}

// close queues a command's last words, for which there is always room, and flushes.
func (q *logQueue) close(last string) {
	q.mu.Lock()
	q.noteDropped()
	if last != "" {
		q.push([]byte(last))
	}
	q.mu.Unlock()
	q.flush()

	q.mu.Lock()
	defer q.mu.Unlock()
	q.batches, q.size = nil, 0
}

// flush waits until all is written, for as long as the reader makes progress.
func (q *logQueue) flush() {
	for {
		q.mu.Lock()
		since := q.writingSince
		q.mu.Unlock()
		if since.IsZero() || time.Since(since) >= maxLogStall {
			return
		}
		select {
		case <-q.wrote:
		case <-time.After(maxLogStall - time.Since(since)):
		}
	}
}

// noteDropped queues the count of dropped lines, in their place. The caller holds the lock.
func (q *logQueue) noteDropped() {
	if q.dropped == 0 {
		return
	}
	var note bytes.Buffer
	slog.New(slog.NewTextHandler(&note, nil)).Warn("standard error was read too slowly, so lines were dropped", "dropped", q.dropped)
	q.dropped = 0
	q.push(note.Bytes())
}

// push queues a copy of a line, and starts the writer if there is none. The caller holds the lock.
func (q *logQueue) push(line []byte) {
	if last := len(q.batches) - 1; last >= 0 && len(q.batches[last])+len(line) <= logBatch {
		q.batches[last] = append(q.batches[last], line...)
	} else {
		q.batches = append(q.batches, bytes.Clone(line))
	}
	q.size += len(line)
	if q.writingSince.IsZero() {
		q.writingSince = time.Now()
		go q.drain()
	}
}

func (q *logQueue) drain() {
	for more := true; more; {
		var batch []byte
		batch, more = q.next()
		if more {
			_, _ = q.out.Write(batch) // there is nowhere else to report a failure
		}
		select {
		case q.wrote <- struct{}{}:
		default:
		}
	}
}

// next takes the oldest batch. If it reports false, the writer must end.
func (q *logQueue) next() ([]byte, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.batches) == 0 {
		q.noteDropped()
	}
	if len(q.batches) == 0 {
		q.writingSince = time.Time{}
		return nil, false
	}
	batch := q.batches[0]
	q.batches[0] = nil
	q.batches, q.size, q.writingSince = q.batches[1:], q.size-len(batch), time.Now()
	return batch, true
}
