package csharp_test

import (
	"errors"
	"math"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/systems"
)

// The game that uses every feature. Its C# side is clients/csharp/Tests~/Player.cs.

type (
	vec    = components.Vec3
	Rules  struct{ Laps int }
	Health struct{ HP int32 }
	Secret struct{ Word string }
	Badge  struct{ Number uint8 }
	Stance bool
	Heat   float32
	Item   struct{ Count, Price uint32 }
	Ground struct{ Cells []uint16 }
	Fuel   struct {
		Used  float32 `net:"step=0.01"`
		Jumps int
	}
	// Zeal is predicted, comes and goes, and is listed after the engine's own components.
	Zeal struct {
		Level float32 `net:"step=0.5"`
	}
	Emote struct {
		Face uint8
		Note string `net:"len=4000"`
	}
	Bag struct {
		Slots [12]uint16
		Log   []string
		Stock map[string]Item
	}
	// Gauges has the types that can travel as a Motion item's numbers, and some that cannot.
	Gauges struct {
		Small  int8
		Wide   uint32
		Signed int64 `net:"varint"`
		Huge   uint64
		Plain  float32
		Fine   float64 `net:"step=0.25,range=100000"`
		Speed  vec     `net:"step=0.25"`
		Aim    vec     `net:"unit"`
	}
	Move struct {
		X, Z    float32 `net:"step=0.01,range=1"`
		Fire    replica.Press
		Ride    bool
		Buttons struct{ Duck, Jump replica.Press }
	}
	Hit struct {
		Power int `net:"min=0,max=100"`
		At    vec
	}
	Blob struct {
		Bytes []byte `net:"len=250000"`
	}
)

var (
	proto = schema.New("trial")
	_     = replica.DeclareSettings(proto, Rules{Laps: 3})

	_      = replica.Declare[Health](proto, "Health")
	_      = replica.Declare[Secret](proto, "Secret", replica.OwnerOnly)
	_      = replica.Declare[Badge](proto, "Badge", replica.SpawnOnly)
	_      = replica.Declare[Stance](proto, "Stance")
	_      = replica.Declare[Heat](proto, "Heat")
	_      = replica.Declare[Bag](proto, "Bag")
	_      = replica.Declare[Gauges](proto, "Gauges")
	_      = replica.Declare[Ground](proto, "Ground", replica.Streamed)
	fuel   = replica.Declare[Fuel](proto, "Fuel")
	zeal   = replica.Declare[Zeal](proto, "zeal")
	emote  = replica.Declare[Emote](proto, "Emote", replica.OwnerWrites)
	move   = replica.DeclareInput[Move](proto, "Move")
	smooth = replica.Interpolated

	pawn     = replica.DeclareKind(proto, "Pawn", replica.Predicted(zeal, fuel), smooth, replica.Attachable, replica.OutlivesScene)
	rocket   = replica.DeclareKind(proto, "Rocket", replica.PredictedSpawn, replica.Predicted(), smooth, replica.OnViewTime)
	drone    = replica.DeclareKind(proto, "Drone", smooth)
	platform = replica.DeclareKind(proto, "Platform", smooth)
	hat      = replica.DeclareKind(proto, "Hat", smooth, replica.Attachable)
	cloud    = replica.DeclareKind(proto, "Cloud", smooth, replica.UpdateRate(5), replica.Precision(0.05, 5000))
	crate    = replica.DeclareKind(proto, "Crate", replica.Shared(0), replica.FreeToTake)
	cursor   = replica.DeclareKind(proto, "Cursor", replica.OwnerMoves)

	hit     = rpc.Server[Hit](proto, "Pawn.Hit", rpc.Reliable)
	aim     = rpc.Server[bool](proto, "Pawn.Aim", rpc.Reliable)
	nudge   = rpc.Server[struct{}](proto, "Pawn.Nudge", rpc.Unreliable)
	boom    = rpc.Multicast[int](proto, "Boom", rpc.Reliable, rpc.Buffered)
	ping    = rpc.Multicast[struct{}](proto, "Ping", rpc.Unreliable)
	whisper = rpc.Client[string](proto, "Whisper", rpc.Reliable)
	_       = rpc.Relay[string](proto, "Wave", rpc.Reliable)
	chat    = rpc.Message[string](proto, "Chat", rpc.Reliable)
	price   = rpc.Request[string, int](proto, "Price")
	echo    = rpc.Request[Blob, Blob](proto, "Echo")

	game = tickwire.Game{Schema: proto, Shared: shared, Server: serve}
)

// tally is what the server has seen, and what the test has told it.
type tally struct {
	hits []Hit
	// traced counts the hits whose point was in a collider, as their caller saw the world.
	traced          int
	nudges, rockets int
	jammed, refuses bool
}

func tallyOf(w *ecs.World) *tally { return ecs.Resource[tally](w) }

func get[T any](w *ecs.World, e ecs.Entity) *T {
	value, _ := ecs.Get[T](w, e)
	return value
}

func place(w *ecs.World, e ecs.Entity) *components.Transform { return get[components.Transform](w, e) }

func shared(w *ecs.World) error {
	move.Simulate(w, walk)
	rocket.Simulate(w, func(s replica.Step) { place(w, s.Entity).Position.Z += 20 * w.Dt() })
	return nil
}

func walk(s replica.Step, in Move) {
	w, e := s.World, s.Entity
	_, _, riding := replica.Parent(w, e)
	if deck, found := platform.One(w); found && in.Ride && !riding {
		must(0, replica.AttachInPlace(w, e, deck))
	} else if riding && !in.Ride {
		must(0, replica.Detach(w, e))
	}
	at := place(w, e)
	at.Position = at.Position.Add(vec{X: in.X, Z: in.Z}.Scale(4 * w.Dt()))
	get[Fuel](w, e).Used += float32(math.Abs(float64(in.X))) * w.Dt()
	if in.Buttons.Jump {
		get[Fuel](w, e).Jumps++
		ecs.Remove[Zeal](w, e)
	}
	if in.Buttons.Duck {
		ecs.Set(w, e, Zeal{Level: 1})
	} else if z, has := ecs.Get[Zeal](w, e); has {
		z.Level += 0.1
	}
	if bool(in.Fire) && !tallyOf(w).jammed {
		rocket.Spawn(w, replica.OwnerOf(w, e), ecs.With(components.At(at.Position)))
	}
}

func serve(s *tickwire.Server) error {
	w, seen := s.World, tallyOf(s.World)
	s.OnJoin(func(p tickwire.Peer) error {
		pawn.Spawn(w, components.OwnedBy(p.ID), ecs.With(Fuel{}), ecs.With(Emote{}), ecs.With(Stance(false)),
			ecs.With(Secret{Word: "naïve"}), ecs.With(Badge{Number: 7}))
		return nil
	})
	rocket.OnSpawn(w, func(e ecs.Entity) {
		seen.rockets++
		w.After(e, 30, func() { w.Despawn(e) })
	})
	replica.AllowGroups(w, func(components.PeerID, replica.Group) bool { return true })
	emote.Validate(w, func(write replica.Write[Emote]) error {
		if write.Now.Face > 9 {
			return errors.New("no such face")
		}
		return nil
	})
	hit.Handle(w, func(call rpc.Call, h Hit) error {
		seen.hits = append(seen.hits, h)
		if _, struck := systems.TraceAs(w, call.From, systems.Line{From: h.At.Add(vec{Y: 1}), To: h.At}); struck {
			seen.traced++
		}
		return boom.Call(w, call.Entity, h.Power)
	})
	aim.Handle(w, func(call rpc.Call, on bool) error {
		if seen.refuses {
			return rpc.Refuse("not now")
		}
		*get[Stance](w, call.Entity) = Stance(on)
		return nil
	})
	nudge.Handle(w, func(call rpc.Call, _ struct{}) error {
		seen.nudges++
		return ping.Call(w, call.Entity, struct{}{})
	})
	chat.Handle(w, func(call rpc.Call, text string) error {
		if room, found := rooms.Of(w); found {
			room.Move([]components.PeerID{call.From}, rooms.Request{Create: true, Seats: 1}, func(err error) { panic(err) })
			return nil
		}
		return chat.Broadcast(w, text)
	})
	price.HandleLater(w, func(_ rpc.Call, item string, reply func(int, error)) error {
		switch item {
		case "rope":
			reply(12, nil)
		case "moon":
			reply(0, rpc.Refuse("not for sale"))
		}
		return nil
	})
	echo.Handle(w, func(_ rpc.Call, b Blob) (Blob, error) { return b, nil })
	return nil
}

// flight is how a drone moves, which decides the form of its Motion items.
type flight struct{ style, phase int }

// addDrones spawns entities that move in every tick. With gauges, their other state changes too.
func addDrones(w *ecs.World, count int, gauges bool) {
	for i := range count {
		drone.Spawn(w, components.Server(), ecs.With(flight{style: i % 6, phase: i}), ecs.With(Gauges{}))
	}
	w.AddSystem("fly", func(w *ecs.World) error {
		for e, f := range ecs.Each[flight](w) {
			n := int(w.Tick()) + 7*f.phase
			fly(w, place(w, e), f.style, float32(n)/30)
			if gauges {
				*get[Gauges](w, e) = Gauges{
					Small: int8(n), Wide: 1<<31 - 90 + uint32(n), Signed: int64(-n * n * n), Huge: 1<<31 - 90 + uint64(n)<<(f.phase%3*12),
					Plain: float32(n) / 7, Fine: float64(n%900) / -4, Speed: vec{X: float32(n) / 4, Z: -1}, Aim: components.Yaw(float32(n) / 9).Rotate(vec{Z: 1}),
				}
			}
		}
		return nil
	})
}

func fly(w *ecs.World, t *components.Transform, style int, time float32) {
	jolt := func() float32 { return w.Rand().Float32() - 0.5 }
	switch style {
	case 0: // drifts and tumbles
		*t = components.Transform{Position: vec{X: 3 * time, Y: -time, Z: 50}, Rotation: components.AxisAngle(vec{X: 1, Y: 2, Z: 3}.Unit(), time)}
	case 1: // drives in a circle
		t.Rotation = components.Yaw(2 * time)
		t.Position = t.Rotation.Rotate(vec{X: 10})
	case 2: // swerves on the ground
		t.Rotation = components.Yaw(t.Rotation.Yaw() + 3*jolt()*jolt())
		t.Position = t.Position.Add(t.Forward().Scale(0.3))
	case 3: // swerves in the air
		t.Rotation = t.Rotation.Mul(components.AxisAngle(vec{X: jolt(), Y: jolt(), Z: 1}.Unit(), jolt())).Unit()
		t.Position = t.Position.Add(vec{X: jolt(), Y: jolt(), Z: jolt()})
	case 4: // rolls on a wall
		t.Rotation = components.AxisAngle(vec{Z: 1}, -time+jolt())
		t.Position = t.Position.Add(vec{X: jolt(), Y: jolt()})
	default: // stands, and leaps
		if jolt() > 0.3 {
			t.Position = vec{X: 9000 * jolt(), Z: -9000 * jolt()}
		}
	}
}

// glide spawns an entity that moves along X by 0.1 in each tick.
func glide(w *ecs.World, kind *replica.Kind) ecs.Entity {
	e := kind.Spawn(w, components.Server())
	w.AddSystem("glide "+e.String(), func(w *ecs.World) error {
		if w.Alive(e) {
			place(w, e).Position.X += 0.1
		}
		return nil
	})
	return e
}
