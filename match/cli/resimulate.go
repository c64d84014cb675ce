package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/replay"
)

// resimResult is what --resimulate adds to the result of replay.
type resimResult struct {
	Hash       string           `json:"resimulated_hash"`
	DivergedAt *components.Tick `json:"diverged_at"`
	Divergence *divergedState   `json:"divergence,omitempty"`
	// Failure is the first error of the game's systems.
	Failure  string   `json:"failure,omitempty"`
	Warnings []string `json:"warnings"`
}

type divergedState struct {
	Entity      components.NetID `json:"entity"`
	Kind        string           `json:"kind"`
	Component   string           `json:"component"`
	Recorded    string           `json:"recorded"`
	Resimulated string           `json:"resimulated"`
}

// resimulate runs a recording to its end. It has a result even if the match diverged or the game failed, which are its error.
func (a *app) resimulate(ctx context.Context, file *os.File) (*resimResult, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("--resimulate reads the file twice: %w", err)
	}
	r, err := replay.Resimulate(file, a.game, a.log)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	var failure error
	for !r.Done() {
		err := r.Step()
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%s: stopped before the end of the recording", file.Name())
		}
		if !r.Done() {
			failure = cmp.Or(failure, withoutDivergence(err))
		}
	}
	if err := r.RunTo(0); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	result := &resimResult{Hash: r.StateHash(), Warnings: append([]string{}, r.Warnings()...)}
	for _, warning := range result.Warnings {
		printFact(a.stderr, "warning", "%s", warning)
	}
	if failure != nil {
		result.Failure = failure.Error()
	}
	d := r.Divergence()
	if d == nil {
		return result, failure
	}
	result.DivergedAt, result.Divergence = &d.Tick, &divergedState{d.Entity, d.Kind, d.Component, d.Recorded, d.Resimulated}
	return result, errors.Join(d, failure)
}

// withoutDivergence returns the game's own part of a step's error.
func withoutDivergence(err error) error {
	if _, diverged := errors.AsType[*replay.Divergence](err); !diverged {
		return err
	}
	if both, ok := err.(interface{ Unwrap() []error }); ok {
		return errors.Join(both.Unwrap()[1:]...)
	}
	return nil
}

func (r *resimResult) print(w io.Writer) {
	printFact(w, "resimulated", "%s", r.Hash)
	if r.DivergedAt == nil {
		printFact(w, "diverged", "no")
	} else {
		printFact(w, "diverged", "at tick %d", *r.DivergedAt)
	}
}
