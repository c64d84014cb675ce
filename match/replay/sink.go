package replay

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// The queue rides out a disk that stalls for minutes in an ordinary match, and lets a simulated
	// one run far ahead. Past either limit the recording ends, and the match goes on.
	maxQueuedBlocks, maxQueuedBytes = 4096, 64 << 20
	// maxStall is how long closing waits for one write. Then it gives the rest up.
	maxStall = 5 * time.Second
)

// sink compresses and writes blocks on a goroutine of its own.
type sink struct {
	queue  chan block
	queued atomic.Int64
	// wrote gets a value after each block that is written, and is closed after the last.
	wrote chan struct{}
	// failure, once set, stops the writing.
	failure atomic.Pointer[error]
}

func newSink(w io.Writer) (*sink, error) {
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	s := &sink{queue: make(chan block, maxQueuedBlocks), wrote: make(chan struct{}, 1)}
	go s.run(w, packer)
	return s, nil
}

func (s *sink) run(w io.Writer, packer *zstd.Encoder) {
	defer close(s.wrote)
	out := binary.LittleEndian.AppendUint16([]byte(magic), version)
	for b := range s.queue {
		if s.err() != nil {
			continue
		}
		out = b.append(out, packer)
		if _, err := w.Write(out); err != nil {
			s.failure.CompareAndSwap(nil, &err)
		}
		out = out[:0]
		s.queued.Add(-int64(len(b.body)))
		select {
		case s.wrote <- struct{}{}:
		default:
		}
	}
}

func (s *sink) err() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// add takes over the block's bytes, and never waits.
func (s *sink) add(b block) error {
	if err := b.checkSize(); err != nil {
		return err
	}
	if queued := s.queued.Add(int64(len(b.body))); len(s.queue) == cap(s.queue) || queued > maxQueuedBytes {
		return fmt.Errorf("the writer cannot keep up: %d blocks of %d bytes in all are waiting", len(s.queue), queued)
	}
	s.queue <- b
	return s.err()
}

// close waits for as long as the writer makes progress.
func (s *sink) close() error {
	close(s.queue)
	for {
		select {
		case _, more := <-s.wrote:
			if !more {
				return s.err()
			}
		case <-time.After(maxStall):
			err := fmt.Errorf("the writer has been stalled for %v", maxStall)
			s.failure.CompareAndSwap(nil, &err)
			return s.err()
		}
	}
}
