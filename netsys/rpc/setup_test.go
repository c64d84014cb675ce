package rpc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAMistakenDeclarationPanicsWithNameAndRemedy(t *testing.T) {
	type mistyped struct {
		Speed float32 `net:"stpe=0.1"`
	}
	type unexported struct{ speed float32 }
	type unsupported struct{ Next *int }
	foreign := replica.Declare[ammo](schema.New("other"), "Ammo")
	for remedy, declare := range map[string]func(*schema.Schema){
		"give each its own name": func(s *schema.Schema) {
			rpc.Server[int](s, "Fire", rpc.Reliable)
			rpc.Multicast[string](s, "Fire", rpc.Reliable)
		},
		"declared twice": func(s *schema.Schema) {
			rpc.Server[int](s, "Fire", rpc.Reliable)
			rpc.Server[int](s, "Shoot", rpc.Reliable, rpc.Alias("Fire"))
		},
		"declare it in a package-level var": func(s *schema.Schema) { s.Manifest(); rpc.Server[int](s, "Fire", rpc.Reliable) },
		"Speed.*stpe.*step":                 func(s *schema.Schema) { rpc.Server[mistyped](s, "Fire", rpc.Reliable) },
		`speed.*net:"-"`:                    func(s *schema.Schema) { _ = unexported{}.speed; rpc.Server[unexported](s, "Fire", rpc.Reliable) },
		"Next.*NetID":                       func(s *schema.Schema) { rpc.Server[unsupported](s, "Fire", rpc.Reliable) },
		"reply.*Next":                       func(s *schema.Schema) { rpc.Request[int, unsupported](s, "Fire") },
		"rpc.Reliable or rpc.Unreliable":    func(s *schema.Schema) { rpc.Server[int](s, "Fire", 0) },
		"so declare it rpc.Reliable":        func(s *schema.Schema) { rpc.Server[[2000]byte](s, "Fire", rpc.Unreliable) },
		"AnyCaller is for server methods":   func(s *schema.Schema) { rpc.Client[int](s, "Fire", rpc.Reliable, rpc.AnyCaller) },
		"SkipOwner is for multicasts":       func(s *schema.Schema) { rpc.Relay[int](s, "Fire", rpc.Reliable, rpc.SkipOwner) },
		"only a reliable multicast":         func(s *schema.Schema) { rpc.Multicast[int](s, "Fire", rpc.Unreliable, rpc.Buffered) },
		"component of another schema":       func(s *schema.Schema) { rpc.Server[int](s, "Fire", rpc.Reliable, rpc.BoundTo(foreign)) },
		"so choose another":                 func(s *schema.Schema) { rpc.Server[int](s, "tickwire.Fire", rpc.Reliable) },
		"only a method on an entity": func(s *schema.Schema) {
			rpc.Message[int](s, "Fire", rpc.Reliable, rpc.BoundTo(replica.Declare[ammo](s, "Ammo")))
		},
	} {
		text := fixture.Panic(func() { declare(schema.New("test")) })
		assert.Contains(t, text, `Fire"`, remedy)
		assert.Regexp(t, remedy, text)
	}
}

func TestAMisplacedOrSecondHandlerPanicsWithNameAndRemedy(t *testing.T) {
	s, _, _ := newGame()
	fire, wave := rpc.Server[int](s, "Fire", rpc.Reliable), rpc.Relay[int](s, "Wave", rpc.Reliable)
	ask := rpc.Request[int, int](s, "Ask")
	foreign := rpc.Message[int](schema.New("other"), "Foreign", rpc.Reliable)
	handler, answer := func(rpc.Call, int) error { return nil }, func(rpc.Call, int) (int, error) { return 0, nil }
	m := fixture.New(t, s, func(w *ecs.World) {
		wave.Handle(w, handler)
		ask.Handle(w, answer)
	})
	fire.Validate(m.World, handler)
	for want, mistake := range map[string]func(){
		`"Wave" has a handler in this world already: call both functions from one`: func() { wave.Handle(m.A.World, handler) },
		`"Ask" has a handler in this world already`:                                func() { ask.Handle(m.World, answer) },
		`"Fire" has a validator in this world already`:                             func() { fire.Validate(m.World, handler) },
		"handler of Fire belongs on the server: move it to Game.Server":            func() { fire.Handle(m.A.World, handler) },
		"validator of Fire belongs on the server: move it to Game.Server":          func() { fire.Validate(m.A.World, handler) },
		"veto of Wave belongs on the server: move it to Game.Server":               func() { wave.Veto(m.A.World, handler) },
		`"Foreign" was declared in another schema than this world's`:               func() { foreign.Handle(m.World, handler) },
		"use the World of a tickwire.Server or tickwire.Client":                    func() { wave.Handle(ecs.NewWorld(ecs.Config{}), handler) },
	} {
		assert.Contains(t, fixture.Panic(mistake), want)
	}
}
