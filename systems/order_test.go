package systems_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// These tests give the bodies another order than that of their NetIDs, as a client may have.

var (
	orderSchema = schema.New("order")
	orderState  = replica.Declare[systems.Character](orderSchema, "Character")
	thing       = replica.DeclareKind(orderSchema, "Thing", replica.Attachable)
	halfKnown   = replica.DeclareKind(orderSchema, "HalfKnown", replica.Predicted(), replica.Attachable)
	rooted      = replica.DeclareKind(orderSchema, "Rooted", replica.Predicted(orderState))
)

// spawnInReverse returns a server's world and two entities with one collider, which the second was given first.
func spawnInReverse(t *testing.T, c systems.Collider) (w *ecs.World, first, second ecs.Entity) {
	w = matchtest.New(t, tickwire.Game{Schema: orderSchema}).Server.World
	systems.Overlap(w, systems.Ball{}, nil)
	first, second = thing.Spawn(w, components.Server()), thing.Spawn(w, components.Server())
	ecs.Set(w, second, c)
	ecs.Set(w, first, c)
	return w, first, second
}

func TestOfTwoFlushPlatformsTheLowerNetIDCarries(t *testing.T) {
	w, first, _ := spawnInReverse(t, systems.Box(vec{X: 4, Z: 4}, walls))
	e, rider := thing.Spawn(w, components.Server(), ecs.With(components.At(person.Above(vec{}))), ecs.With(systems.Character{})), person
	rider.Platforms = walls
	rider.Step(w, e)
	parent, _, _ := replica.Parent(w, e)
	assert.Equal(t, first, parent)
}

func TestATriggerIsEnteredInTheOrderOfNetIDs(t *testing.T) {
	w, first, second := spawnInReverse(t, systems.Sphere(1, players))
	w.Spawn(ecs.With(components.Transform{}), ecs.With(systems.Trigger{Radius: 1}))
	var entered []ecs.Entity
	systems.OnTrigger(w, func(_, e ecs.Entity) { entered = append(entered, e) }, nil)
	require.NoError(t, w.Run(ecs.AfterUpdate))
	assert.Equal(t, []ecs.Entity{first, second}, entered)
}

func TestAMoverNamesWhatItsKindLacks(t *testing.T) {
	w, rider := matchtest.New(t, tickwire.Game{Schema: orderSchema}).Server.World, person
	rider.Platforms = walls
	for kind, want := range map[*replica.Kind]string{halfKnown: "list it in replica.Predicted", rooted: "with replica.Attachable"} {
		e := kind.Spawn(w, components.Server(), ecs.With(systems.Character{}))
		assert.Contains(t, fixture.Panic(func() { rider.Step(w, e) }), want)
	}
}
