// Package exchange serves a batch of matches to a learner in another process, as the binary arrays
// that docs/training.md describes.
package exchange

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/tickwire/tickwire/match/train"
)

const (
	magic   = "TWTR"
	version = 1

	stepRequest, resetRequest = 1, 2

	// maxClosing is how long the matches may take to end once the learner has gone. A game that hangs
	// is then left behind, so that the process can exit.
	maxClosing = 2 * time.Second
)

var order = binary.LittleEndian

// Hello tells the learner the sizes of the arrays.
type Hello struct {
	// Token shows the learner that the connection comes from the process that it started.
	Token        string `json:"token"`
	Game         string `json:"game"`
	Env          string `json:"env"`
	Observations int    `json:"observations"`
	Choices      []int  `json:"choices"`
	Axes         int    `json:"axes"`
	TickRate     int    `json:"tick_rate"`
	Matches      int    `json:"matches"`
	Agents       int    `json:"agents"`
}

// request has actions for a step, and otherwise seeds for a reset.
type request struct {
	actions []float32
	seeds   map[int]uint64
}

// Serve answers requests until the learner closes the connection or ctx ends. It closes the batch.
// The caller must close the connection.
func Serve(ctx context.Context, conn io.ReadWriter, batch *train.Batch, hello Hello) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Reading goes on during a step, so that the learner's end is noticed even if the game hangs.
	requests, readErr, answerErr := make(chan request), make(chan error, 1), make(chan error, 1)
	go func() { readErr <- read(ctx, bufio.NewReader(conn), hello, requests) }()
	go func() {
		err := answer(ctx, conn, batch, hello, requests)
		batch.Close()
		answerErr <- err
	}()

	var err error
	select {
	case err := <-answerErr:
		return err
	case err = <-readErr:
	case <-ctx.Done():
	}
	cancel()
	select {
	case failed := <-answerErr:
		return cmp.Or(err, failed)
	case <-time.After(maxClosing):
		return errors.Join(err, fmt.Errorf("the matches had not ended %v after the learner did", maxClosing))
	}
}

func read(ctx context.Context, conn io.Reader, h Hello, requests chan<- request) error {
	for {
		var kind uint32
		err := binary.Read(conn, order, &kind)
		if errors.Is(err, io.EOF) {
			return nil
		}
		var r request
		if err == nil {
			r, err = readRequest(conn, kind, h)
		}
		if err != nil {
			return fmt.Errorf("reading the learner's request: %w", err)
		}
		select {
		case requests <- r:
		case <-ctx.Done():
			return nil
		}
	}
}

func readRequest(conn io.Reader, kind uint32, h Hello) (r request, _ error) {
	switch kind {
	case stepRequest:
		r.actions = make([]float32, h.Matches*h.Agents*(len(h.Choices)+h.Axes))
		return r, binary.Read(conn, order, r.actions)
	case resetRequest:
		seeds, chosen := make([]uint64, h.Matches), make([]bool, h.Matches)
		if err := binary.Read(conn, order, seeds); err != nil {
			return r, err
		}
		err := binary.Read(conn, order, chosen)
		r.seeds = map[int]uint64{}
		for i, seed := range seeds {
			if chosen[i] {
				r.seeds[i] = seed
			}
		}
		return r, err
	}
	return r, fmt.Errorf("its kind is %d, not %d for a step or %d for a reset", kind, stepRequest, resetRequest)
}

func answer(ctx context.Context, conn io.Writer, batch *train.Batch, hello Hello, requests <-chan request) error {
	text, err := json.Marshal(hello)
	if err != nil {
		return err
	}
	out := append(order.AppendUint32(order.AppendUint32([]byte(magic), version), uint32(len(text))), text...)
	for {
		if _, err := conn.Write(out); err != nil {
			return fmt.Errorf("writing to the learner: %w", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case r := <-requests:
			if r.actions != nil {
				err = batch.Step(r.actions)
			} else {
				err = batch.Reset(r.seeds)
			}
		}
		if err != nil {
			return err
		}
		out = appendArrays(out[:0], batch)
	}
}

// appendArrays puts the widest numbers first, so that every array is aligned.
func appendArrays(out []byte, b *train.Batch) []byte {
	for _, r := range b.Results {
		out = order.AppendUint64(order.AppendUint64(out, math.Float64bits(r.Score)), math.Float64bits(r.Lead))
	}
	for _, x := range b.Observations {
		out = order.AppendUint32(out, math.Float32bits(x))
	}
	for _, r := range b.Results {
		out = order.AppendUint32(out, math.Float32bits(r.Reward))
	}
	for _, r := range b.Results {
		out = append(out, asByte(r.Terminated), asByte(r.Truncated), asByte(r.Scored))
	}
	return out
}

func asByte(set bool) byte {
	if set {
		return 1
	}
	return 0
}
