package journal_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/protocol/journal"
)

// failure is an error whose detail may or may not survive JSON.
type failure[T any] struct {
	Code   int
	Detail T
}

func (*failure[T]) Error() string { return "it failed" }

type (
	chain  struct{ Next *chain }
	hidden struct{ seconds int }
	secret struct {
		Key string `json:"-"`
	}
)

// played returns what a resimulation has in an error's place, and where its warnings go.
func played(err error) (*[]string, error) {
	var warnings []string
	result := journal.NewResult(1, new(int), fmt.Errorf("saving: %w", err))
	return &warnings, result.Err(func(what string) { warnings = append(warnings, what) })
}

func warningsOfAs[T any](t *testing.T, detail T) []string {
	t.Helper()
	warnings, err := played(&failure[T]{7, detail})
	if found, ok := errors.AsType[*failure[T]](err); assert.True(t, ok) {
		assert.Equal(t, 7, found.Code)
	}
	return *warnings
}

func TestAsWarnsOfAnErrorThatComesBackInPart(t *testing.T) {
	assert.Empty(t, warningsOfAs(t, "text"))
	assert.Empty(t, warningsOfAs(t, chain{&chain{}}))
	assert.Len(t, warningsOfAs(t, hidden{3}), 1)
	assert.Len(t, warningsOfAs(t, []*secret{{"key"}}), 1)
	assert.Len(t, warningsOfAs(t, map[string]any{"tries": 3}), 1)
}

func TestAsLeavesItsTargetAloneWhenItFails(t *testing.T) {
	warnings, err := played(&fs.PathError{Op: "open", Path: "save", Err: fs.ErrNotExist})
	var target *fs.PathError
	assert.NotErrorAs(t, err, &target)
	assert.Nil(t, target)
	assert.Len(t, *warnings, 1)
}
