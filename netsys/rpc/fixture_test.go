package rpc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// newGame returns a schema with one kind, and a journal for its handlers.
func newGame() (*schema.Schema, *replica.Kind, *fixture.Journal) {
	s := schema.New("test")
	return s, replica.DeclareKind(s, "Tank"), new(fixture.Journal)
}

// onServer returns a set-up that leaves clients out.
func onServer(setup func(*ecs.World)) func(*ecs.World) {
	return func(w *ecs.World) {
		if fixture.IsServer(w) {
			setup(w)
		}
	}
}

// requireDrop returns the detail.
func requireDrop(t *testing.T, want netsys.Drop, err error) string {
	t.Helper()
	var drop *netsys.DropError
	require.ErrorAs(t, err, &drop)
	require.Equal(t, want, drop.Reason, drop.Detail)
	return drop.Detail
}

// each returns a handler that tells f the side on which it runs.
func each[T any](f func(side string)) func(rpc.Call, T) error {
	return func(c rpc.Call, _ T) error {
		f(fixture.Side(c.World))
		return nil
	}
}

type ammo struct{ Rounds uint8 }
