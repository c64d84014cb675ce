package core

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/tickwire/tickwire/ecs"
)

// maxTasks bounds the work that other goroutines put into one tick. Further ones wait their turn.
const maxTasks = 256

var errOver = errors.New("tickwire: the match is over")

// Mailbox brings work from other goroutines to the one that owns a world.
type Mailbox struct {
	tasks chan *task
	// closed is replaced when the mailbox opens again, as a client's does when it resumes.
	closed atomic.Pointer[chan struct{}]
}

type task struct {
	f      func(*ecs.World) error
	result chan error
	// claimed is won either by the tick, which then runs f, or by the caller, which then gives up.
	claimed atomic.Bool
}

// NewMailbox returns an open mailbox.
func NewMailbox() *Mailbox {
	m := &Mailbox{tasks: make(chan *task, maxTasks)}
	m.Open()
	return m
}

// Open undoes Close.
func (m *Mailbox) Open() { m.closed.Store(new(make(chan struct{}))) }

// Close fails the tasks that are waiting, and later ones.
func (m *Mailbox) Close() { close(*m.closed.Load()) }

// Do waits for Run to run f, and returns its error. If ctx ends or the mailbox closes first, f does not run.
func (m *Mailbox) Do(ctx context.Context, f func(*ecs.World) error) error {
	t := &task{f: f, result: make(chan error, 1)}
	queue, err := m.tasks, ctx.Err()
	for err == nil {
		select {
		case queue <- t:
			queue = nil
		case result := <-t.result:
			return result
		case <-ctx.Done():
			err = ctx.Err()
		case <-*m.closed.Load():
			err = errOver
		}
	}
	if t.claimed.CompareAndSwap(false, true) {
		return err
	}
	return <-t.result
}

// Run runs the tasks that are waiting, and reports whether there were any.
func (m *Mailbox) Run(w *ecs.World) (ran bool) {
	for range len(m.tasks) {
		if t := <-m.tasks; t.claimed.CompareAndSwap(false, true) {
			t.result <- Try(func() error { return t.f(w) })
			ran = true
		}
	}
	return ran
}
