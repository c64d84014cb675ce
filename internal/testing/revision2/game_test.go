package revision2_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The game of the samples uses all that revision 2 added. Its schema and its step functions are as
// frozen as the samples. The step functions only add, so that every platform gets the same floats.

type (
	steer struct {
		X    float32 `net:"step=0.01,range=1"`
		Fire replica.Press
	}
	speed struct {
		X float32 `net:"step=0.1"`
	}
	gauges struct {
		Fuel  int32
		Heat  float32         `net:"step=0.01"`
		Drift components.Vec3 `net:"step=0.01"`
	}
	goods struct{ Count, Price uint32 }
	stall struct {
		Slots [24]uint16
		Log   []string
		Stock map[string]goods
	}
	ledger  struct{ Lines []uint32 }
	freight struct {
		Text string `net:"len=1000"`
	}
)

const (
	// playTicks is the length of the match. Its last second is quiet, so that a lossy client catches up.
	playTicks, busyTicks = 240, 200
	// crates is enough for a view to come in parts.
	crates = 400
)

var ground = level.Must(level.LoadFile("testdata/ground.gltf"))

type fair struct {
	schema *schema.Schema

	steer                                               *replica.Input[steer]
	ground, walker, rocket, drone, rider, booth, crates *replica.Kind
	ring                                                *rpc.ServerMethod[components.Tick]
	chime                                               *rpc.MulticastMethod[components.Tick]

	// events is what this side's handlers and callbacks saw.
	events []string
	// stepped is the walker's unrounded state after its last step.
	stepped string
	// steered has the ticks in which the walker had an input of its own, with that input.
	steered map[components.Tick]float32
}

func newFair() *fair {
	s := schema.New("fair")
	f := &fair{schema: s, steered: map[components.Tick]float32{}}
	f.steer = replica.DeclareInput[steer](s, "Steer")
	speed := replica.Declare[speed](s, "Speed")
	replica.Declare[gauges](s, "Gauges")
	replica.Declare[stall](s, "Stall")
	replica.Declare[ledger](s, "Ledger", replica.Streamed)
	replica.Declare[freight](s, "Freight", replica.SpawnOnly)
	f.ground = level.Declare(s, "Ground", ground, 1)
	f.walker = replica.DeclareKind(s, "Walker", replica.Predicted(speed), replica.SteppedBy(f.steer))
	f.rocket = replica.DeclareKind(s, "Rocket", replica.PredictedSpawn, replica.Predicted(), replica.Interpolated, replica.OnViewTime)
	f.drone = replica.DeclareKind(s, "Drone")
	f.rider = replica.DeclareKind(s, "Rider", replica.Interpolated, replica.Attachable)
	f.booth = replica.DeclareKind(s, "Booth", replica.UpdateRate(5))
	f.crates = replica.DeclareKind(s, "Crate")
	f.ring = rpc.Server[components.Tick](s, "Ring", rpc.Reliable, rpc.InInputTick)
	f.chime = rpc.Multicast[components.Tick](s, "Chime", rpc.Unreliable)
	return f
}

func (f *fair) game() tickwire.Game {
	return tickwire.Game{Schema: f.schema, Shared: f.share, Server: f.serve, Client: f.play}
}

func (f *fair) note(format string, args ...any) {
	f.events = append(f.events, fmt.Sprintf(format, args...))
}

func (f *fair) share(w *ecs.World) error {
	f.steer.Simulate(w, func(step replica.Step, in steer) {
		at, v := get[components.Transform](w, step.Entity), get[speed](w, step.Entity)
		at.Position.X += in.X
		at.Position.Z += v.X
		f.stepped = fmt.Sprint("x ", at.Position.X, " speed ", v.X)
		if !step.Guessed && in.X != 0 {
			f.steered[step.Tick] = in.X
		}
		if in.Fire {
			f.rocket.Spawn(w, replica.OwnerOf(w, step.Entity), ecs.With(components.At(at.Position)))
			if replica.Self(w) == components.Server() {
				f.note("fired in tick %d", step.Tick)
			}
		}
	})
	f.rocket.Simulate(w, func(step replica.Step) { get[components.Transform](w, step.Entity).Position.Y++ })
	return nil
}

// play gives inputs that depend on the tick alone.
func (f *fair) play(c *tickwire.Client) error {
	w := c.World
	f.chime.Handle(w, func(call rpc.Call, made components.Tick) error {
		f.note("chime of tick %d, made in %d", made, call.Tick)
		return nil
	})
	f.rocket.OnSpawn(w, func(ecs.Entity) { f.note("rocket") })
	f.rocket.OnDespawn(w, func(_ ecs.Entity, why replica.DespawnReason) { f.note("rocket %v", why) })
	w.AddSystem("Play", func(*ecs.World) (err error) {
		for e := range f.walker.Mine(w) {
			tick, in := w.Tick(), steer{}
			if tick < busyTicks {
				in = steer{X: float32(tick/3%7+1) / 8, Fire: tick%30 == 0}
			}
			err = errors.Join(err, f.steer.Set(w, e, in))
			if tick%70 == 0 {
				err = errors.Join(err, f.ring.Call(w, e, tick))
			}
		}
		return err
	})
	return nil
}

func (f *fair) serve(s *tickwire.Server) error {
	w := s.World
	f.ring.Handle(w, func(_ rpc.Call, made components.Tick) error {
		f.note("ring of tick %d, run in %d", made, w.Tick())
		return nil
	})
	f.ground.Spawn(w, components.Nobody())
	var drones []ecs.Entity
	for range 4 {
		drones = append(drones, f.drone.Spawn(w, components.Nobody(), ecs.With(gauges{})))
	}
	rider := f.rider.Spawn(w, components.Nobody())
	booth := f.booth.Spawn(w, components.Nobody(), ecs.With(ledger{make([]uint32, 40)}), ecs.With(stall{
		Log: strings.Fields("the fair is open to all comers"), Stock: map[string]goods{"apples": {9, 2}, "lanterns": {4, 30}, "rope": {7, 12}},
	}))
	for range crates {
		f.crates.Spawn(w, components.Nobody(), ecs.With(freight{strings.Repeat("x", 1000)}))
	}
	s.OnJoin(func(p tickwire.Peer) error {
		f.walker.Spawn(w, components.OwnedBy(p.ID), ecs.With(speed{}))
		return nil
	})
	w.AddSystem("Fair", func(*ecs.World) (err error) {
		tick := int(w.Tick())
		if tick >= busyTicks {
			return nil
		}
		fly(w, drones, tick)
		trade(w, booth, tick)
		for e := range f.walker.All(w) {
			if tick%60 == 45 { // a push that no client predicts, and that the wire's step cannot express
				get[speed](w, e).X += 0.123456
			}
		}
		for e := range f.rocket.All(w) {
			if get[components.Transform](w, e).Position.Y > 20 {
				w.Despawn(e)
			}
		}
		if tick%25 == 0 {
			err = f.chime.Call(w, booth, w.Tick())
		}
		zigzag := components.Vec3{X: float32(max(tick%20, 20-tick%20)), Y: 1}
		return errors.Join(err, replica.Attach(w, rider, drones[tick/120], components.At(zigzag)))
	})
	return nil
}

// fly has two drones tumble evenly and two steer, so that motion takes each of its forms.
func fly(w *ecs.World, drones []ecs.Entity, tick int) {
	t := float32(tick)
	for i, e := range drones {
		at := get[components.Transform](w, e)
		switch i {
		case 0, 1:
			at.Position = at.Position.Add(components.Vec3{X: 0.313, Y: -0.127, Z: float32(i) * 0.771})
			at.Rotation = components.AxisAngle(components.Vec3{X: 0.6, Y: 0.48, Z: 0.64}, t*0.03*float32(i+1))
		case 2:
			at.Rotation = components.Yaw(t*0.05 + float32(tick/9%3)*0.4)
			at.Position = at.Position.Add(at.Rotation.Rotate(components.Vec3{Z: 0.4}))
		default:
			at.Rotation = components.Yaw(float32(tick * tick % 17)).Mul(components.AxisAngle(components.Vec3{X: 1}, 0.3))
			at.Position = at.Position.Add(components.Vec3{X: float32(tick%5) / 9, Y: float32(tick%3) / 7, Z: -0.2})
		}
		if i%2 == 0 {
			*get[gauges](w, e) = gauges{Fuel: int32(90_000 - 7*tick), Heat: t * t / 300, Drift: components.Vec3{X: t / 3, Y: -t, Z: 500}}
		}
	}
}

// trade makes each kind of edit that a patch has.
func trade(w *ecs.World, booth ecs.Entity, tick int) {
	s := get[stall](w, booth)
	s.Slots[tick/3%len(s.Slots)] = uint16(tick)
	switch tick % 16 {
	case 1:
		s.Log = append(s.Log[1:], fmt.Sprint("sale ", tick))
	case 4:
		s.Stock["rope"] = goods{uint32(tick), 12}
	case 7:
		s.Stock[fmt.Sprint("kite ", tick/16)] = goods{1, 5}
	case 10:
		delete(s.Stock, fmt.Sprint("kite ", tick/16-2))
	case 13:
		l := get[ledger](w, booth)
		l.Lines = append(l.Lines[1:], uint32(tick))
	}
}

func get[T any](w *ecs.World, e ecs.Entity) *T {
	v, _ := ecs.Get[T](w, e)
	return v
}
