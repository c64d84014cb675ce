package campaign_test

import (
	"math"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The game of a drift, in which so many rocks move evenly that their poses travel as residuals.

type (
	// Course changes in every tick. Some rocks have none, so that a pose is all that they send.
	Course struct {
		Velocity components.Vec3 `net:"step=0.001"`
		Age      uint32
	}
	// Dents changes only together with a rock's course.
	Dents struct{ N uint16 }
)

const (
	rocks        = 40
	velocityStep = 0.001
)

type rockKind struct {
	*replica.Kind
	step         float64
	interpolated bool
}

var (
	driftSchema = schema.New("drift")

	_     = replica.Declare[Course](driftSchema, "Course")
	dents = replica.Declare[Dents](driftSchema, "Dents")

	rockKinds = []rockKind{
		{replica.DeclareKind(driftSchema, "Boulder", replica.Interpolated), 0.01, true},
		{replica.DeclareKind(driftSchema, "Pebble", replica.Precision(0.002, 0)), 0.002, false},
		{replica.DeclareKind(driftSchema, "Comet", replica.Precision(0.05, 5000)), 0.05, false},
	}
)

type rock struct {
	handle   ecs.Entity
	kind     rockKind
	velocity components.Vec3
	// spin is the turn of one tick, or zero while the rock has stopped.
	spin components.Quat
	// states is what the wire must make of it at the end of each tick, from bornAt.
	states []rockState
	bornAt components.Tick
}

type rockState struct {
	components.Transform
	Course
	Dents
}

func (d *drift) setUpServer(s *tickwire.Server) error {
	d.world = s.World
	s.World.AddSystem("drift", d.moveRocks)
	s.World.AddSystem("end of tick", d.noteStates, ecs.In(ecs.Send))
	return nil
}

func (d *drift) anyVector(reach float32) components.Vec3 {
	axis := func() float32 { return (2*d.rand.Float32() - 1) * reach }
	return components.Vec3{X: axis(), Y: axis(), Z: axis()}
}

func (d *drift) anyTurn(maxRadians float32) components.Quat {
	return components.AxisAngle(d.anyVector(1), d.rand.Float32()*maxRadians).Unit()
}

func (d *drift) anyPose() components.Transform {
	return components.Transform{Position: d.anyVector(pick(d, []float32{1, 100, 3000})), Rotation: d.anyTurn(2 * math.Pi)}
}

func (d *drift) spawn() *rock {
	k := &rock{kind: pick(d, rockKinds)}
	k.handle = k.kind.Spawn(d.world, components.Server(), ecs.With(d.anyPose()), ecs.With(Dents{}))
	if !d.chance(3) {
		ecs.Set(d.world, k.handle, Course{})
	}
	d.bounce(k)
	d.byID[replica.IDOf(d.world, k.handle)] = k
	return k
}

func (d *drift) bounce(k *rock) {
	k.velocity, k.spin = d.anyVector(pick(d, []float32{0.05, 0.5, 5})), d.anyTurn(pick(d, []float32{0, 0.03, 0.3}))
	ecs.Set(d.world, k.handle, Dents{valueOf[Dents](d.world, k.handle).N + 1})
}

func (d *drift) moveRocks(w *ecs.World) error {
	if d.healing {
		return nil
	}
	for range d.below(3) {
		d.disturbRock(d.below(rocks))
	}
	for _, k := range d.rocks {
		if t := transformOf(w, k.handle); k.spin != (components.Quat{}) {
			t.Position, t.Rotation = t.Position.Add(k.velocity), t.Rotation.Mul(k.spin).Unit()
		}
		if c, ok := ecs.Get[Course](w, k.handle); ok {
			// A slight drag changes the velocity in every tick.
			k.velocity = k.velocity.Scale(0.998)
			*c = Course{k.velocity, c.Age + 1}
		}
	}
	return nil
}

func (d *drift) disturbRock(i int) {
	w, k := d.world, d.rocks[i]
	id, what := replica.IDOf(w, k.handle), ""
	switch n := d.below(10); {
	case n < 4:
		what = "a bounce"
		d.bounce(k)
	case n < 6:
		what = "a teleport"
		d.must(replica.Teleport(w, k.handle, d.anyPose()))
	case n < 7:
		what = "a stop"
		k.velocity, k.spin = components.Vec3{}, components.Quat{}
	case n < 9:
		what = "a despawn and a respawn"
		k.noteState(w)
		w.Despawn(k.handle)
		d.rocks[i] = d.spawn()
	default:
		what = "a time out of view"
		d.hide(k, d.anyPeer())
	}
	d.tell("rock %d has %s", id, what)
	d.count(what)
}

func (d *drift) hide(k *rock, peer components.PeerID) {
	if peer == 0 {
		return
	}
	d.must(replica.Hide(d.world, k.handle, peer))
	d.after(12, func() {
		// The rock or the peer may be gone by now.
		_ = replica.ResetVisibility(d.world, k.handle, peer)
	})
}

func (d *drift) noteStates(w *ecs.World) error {
	for _, k := range d.rocks {
		k.noteState(w)
	}
	return nil
}

// noteState is for the end of a tick, or the rock's despawn.
func (k *rock) noteState(w *ecs.World) {
	if k.states == nil {
		k.bornAt = w.Tick()
	}
	t, c := transformOf(w, k.handle), valueOf[Course](w, k.handle)
	k.states = append(k.states, rockState{
		components.Transform{Position: quantise(t.Position, k.kind.step), Rotation: quantiseRotation(t.Rotation)},
		Course{quantise(c.Velocity, velocityStep), c.Age}, valueOf[Dents](w, k.handle),
	})
}

// The rounding follows docs/types.md, and shares no code with the engine.

func quantise(v components.Vec3, step float64) components.Vec3 {
	axis := func(x float32) float32 { return float32(math.Floor(float64(x)/step+0.5) * step) }
	return components.Vec3{X: axis(v.X), Y: axis(v.Y), Z: axis(v.Z)}
}

func quantiseRotation(rotation components.Quat) components.Quat {
	const norm, scale = 2 * 511 * 511, 511 * math.Sqrt2
	squared := func(v [4]float64) (squares [4]float64, sum float64) {
		for i, x := range v {
			squares[i] = x * x
			sum += squares[i]
		}
		return squares, sum
	}
	firstLargest := func(v [4]float64) int { return slices.Index(v[:], slices.Max(v[:])) }

	k := [4]float64{float64(rotation.X), float64(rotation.Y), float64(rotation.Z), float64(rotation.W)}
	squares, sum := squared(k)
	out := firstLargest(squares)
	factor := math.Copysign(scale, k[out]) / math.Sqrt(sum)
	for i := range k {
		k[i] = math.Floor(float64(k[i]*factor) + 0.5)
	}
	for {
		k[out] = 0
		squares, sum = squared(k)
		squares[out] = norm - sum
		k[out] = math.Sqrt(squares[out])
		rival := firstLargest(squares)
		switch sign := math.Copysign(1, k[rival]); {
		case rival == out:
			return components.Quat{X: float32(k[0] / scale), Y: float32(k[1] / scale), Z: float32(k[2] / scale), W: float32(k[3] / scale)}
		case squares[rival] > squares[out]:
			k[rival] -= sign
		default:
			k, out = [4]float64{k[0] * sign, k[1] * sign, k[2] * sign, k[3] * sign}, rival
		}
	}
}
