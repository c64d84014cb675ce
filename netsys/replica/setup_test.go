package replica_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAMistakenDeclarationPanicsWithNameAndRemedy(t *testing.T) {
	type health struct{ HP int }
	type shield struct{ HP int }
	type mistyped struct {
		HP int `net:"maxx=3"`
	}
	type unsupported struct{ Done chan int }
	for want, declare := range map[string]func(*schema.Schema){
		`"X" is declared twice: give each its own name`: func(s *schema.Schema) { replica.Declare[health](s, "X"); replica.Declare[shield](s, "X") },
		`kind "X" is declared twice`:                    func(s *schema.Schema) { replica.DeclareKind(s, "X"); replica.DeclareKind(s, "X") },
		`"X".*already "Y", so give it a type`:           func(s *schema.Schema) { replica.Declare[health](s, "Y"); replica.Declare[health](s, "X") },
		`"X".*HP.*maxx.*max`:                            func(s *schema.Schema) { replica.Declare[mistyped](s, "X") },
		`"X".*Done.*net:"-"`:                            func(s *schema.Schema) { replica.Declare[unsupported](s, "X") },
		`"X".*declare a type of your own`:               func(s *schema.Schema) { replica.Declare[components.Transform](s, "X") },
		`"X".*package-level var`:                        func(s *schema.Schema) { s.Manifest(); replica.DeclareKind(s, "X") },
		`"X".*choose one`:                               func(s *schema.Schema) { replica.Declare[health](s, "X", replica.OwnerOnly, replica.SkipOwner) },
		`"X".*drop one of the options`:                  func(s *schema.Schema) { replica.Declare[health](s, "X", replica.OwnerWrites, replica.SpawnOnly) },
		`"X".*choose among`:                             func(s *schema.Schema) { replica.DeclareKind(s, "X", replica.OwnerMoves, replica.Shared(0)) },
		`"X".*both AlwaysVisible and Private`:           func(s *schema.Schema) { replica.DeclareKind(s, "X", replica.AlwaysVisible, replica.Private) },
		`"X's Transform".*step`:                         func(s *schema.Schema) { replica.DeclareKind(s, "X", replica.Precision(0, 0)) },
		`"X".*use 0 for none`:                           func(s *schema.Schema) { replica.DeclareKind(s, "X", replica.Shared(-1)) },
		`settings.*put all of them in one struct`:       func(s *schema.Schema) { replica.DeclareSettings(s, health{}); replica.DeclareSettings(s, shield{}) },
		`settings.*make them a struct`:                  func(s *schema.Schema) { replica.DeclareSettings(s, 3) },
	} {
		assert.Regexp(t, want, fixture.Panic(func() { declare(schema.New("test")) }))
	}
}

func TestWhatCanNeverWorkOnASidePanicsWithNameAndRemedy(t *testing.T) {
	type health struct{ HP int }
	s := schema.New("test")
	tank, hp := replica.DeclareKind(s, "Tank"), replica.Declare[health](s, "Health")
	m := fixture.New(t, s, nil)
	e := m.Spawn(tank, fixture.Owner(m.A), ecs.With(health{}))
	client, mine := m.A.World, m.A.Replica(e)
	for want, mistake := range map[string]func(){
		"Spawning a Tank belongs on the server: move it to Game.Server": func() { tank.Spawn(client, components.Nobody()) },
		"SetOwner belongs on the server":                                func() { _ = replica.SetOwner(client, mine, components.Nobody()) },
		"SetGroup belongs on the server":                                func() { _ = replica.SetGroup(client, mine, 1) },
		"AllowTransfer belongs on the server":                           func() { tank.AllowTransfer(client, nil) },
		"Assume belongs on a client: move it to Game.Client":            func() { _ = hp.Assume(m.World, e, health{}) },
		"TakeControl belongs on a client":                               func() { _ = replica.TakeControl(m.World, e, nil) },
		"Health.*declare it with replica.OwnerWrites":                   func() { hp.Validate(m.World, nil) },
		"Tank.*declare it with replica.OwnerMoves or replica.Shared":    func() { tank.ValidateMove(m.World, nil) },
		"keeps its Transform: despawn entity 1 instead":                 func() { ecs.Remove[components.Transform](m.World, e) },
	} {
		assert.Regexp(t, want, fixture.Panic(mistake))
	}
	assert.ErrorContains(t, replica.TakeControl(client, mine, nil), "declare the kind with replica.Shared")
}
