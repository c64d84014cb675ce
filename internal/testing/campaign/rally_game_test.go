package campaign_test

import (
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The game of a rally, in which players ride on one another and fire rockets that split.

type (
	Pad struct {
		X, Turn int8
		// Fire spawns Salvo rockets, or a mine if that is 0. Guard adds a Shield.
		Fire, Guard replica.Press
		Salvo       uint8
		// Shot numbers the last press of Fire. Later inputs repeat it, since a late press may act with one of those.
		Shot uint16
		// Board attaches to the entity Ride, or detaches if that is 0.
		Board replica.Press
		Ride  components.NetID
	}
	// Shield and Fuse count down in steps.
	Shield struct{ Left uint8 }
	Fuse   struct{ Left uint8 }
	// Origin tells a predicted spawn from every other, in the same way on both sides. It names the
	// press and not the tick, since a late press acts in a later tick on the server than on its owner.
	Origin struct {
		Shooter    components.NetID
		Shot       uint16
		Nth, Stage uint8
	}
	// Hitch is the server's own note of an entity's parent. Moved is set once that or the pose has changed.
	Hitch struct {
		Parent components.NetID
		Moved  bool
	}
	// Tenure goes up whenever presses that are on their way may be lost.
	Tenure  struct{ N uint32 }
	Freight padded
)

var (
	rallySchema = schema.New("rally")

	pad    = replica.DeclareInput[Pad](rallySchema, "Pad")
	shield = replica.Declare[Shield](rallySchema, "Shield")
	fuse   = replica.Declare[Fuse](rallySchema, "Fuse")
	_      = replica.Declare[Origin](rallySchema, "Origin")
	_      = replica.Declare[Hitch](rallySchema, "Hitch")
	_      = replica.Declare[Tenure](rallySchema, "Tenure")
	_      = replica.Declare[Freight](rallySchema, "Freight", replica.SpawnOnly)

	trooper = replica.DeclareKind(rallySchema, "Trooper", replica.Predicted(shield), replica.SteppedBy(pad), replica.Interpolated, replica.Attachable)
	scout   = replica.DeclareKind(rallySchema, "Scout", replica.Predicted(shield), replica.Attachable, replica.OutlivesScene)
	truck   = replica.DeclareKind(rallySchema, "Truck", replica.Predicted(shield), replica.Interpolated, replica.OutlivesOwner)
	raft    = replica.DeclareKind(rallySchema, "Raft", replica.OwnerMoves, replica.Interpolated)
	parcel  = replica.DeclareKind(rallySchema, "Parcel", replica.Attachable, replica.OutlivesOwner)
	trailer = replica.DeclareKind(rallySchema, "Trailer", replica.Attachable, replica.Interpolated)
	flare   = replica.DeclareKind(rallySchema, "Flare", replica.Attachable, replica.Interpolated, replica.OnViewTime)
	mine    = replica.DeclareKind(rallySchema, "Mine", replica.PredictedSpawn)
	rocket  = replica.DeclareKind(rallySchema, "Rocket", replica.PredictedSpawn, replica.Predicted(fuse), replica.Interpolated, replica.OnViewTime)

	rallyKinds      = []*replica.Kind{trooper, scout, truck, raft, parcel, trailer, flare, mine, rocket}
	steeredKinds    = []*replica.Kind{trooper, scout, truck}
	attachableKinds = []*replica.Kind{trooper, scout, parcel, trailer, flare}
	viewTimeKinds   = []*replica.Kind{flare, rocket}

	// The argument of each call is a number that is used once.
	bang = rpc.Multicast[uint32](rallySchema, "Bang", rpc.Reliable)
	fizz = rpc.Multicast[uint32](rallySchema, "Fizz", rpc.Unreliable)
)

const (
	shieldTicks = 4
	fuseTicks   = 9
	// A rocket splits so early that its owner has often not had it confirmed.
	splitAt  = fuseTicks - 2
	maxSalvo = 3
)

func isAny(kinds []*replica.Kind, w *ecs.World, e ecs.Entity) bool {
	return slices.ContainsFunc(kinds, func(k *replica.Kind) bool { return k.Is(w, e) })
}

func allOf(kinds []*replica.Kind, w *ecs.World) (all []ecs.Entity) {
	for _, k := range kinds {
		all = slices.AppendSeq(all, k.All(w))
	}
	return all
}

// valueOf returns the zero value if the entity lacks the component.
func valueOf[T any](w *ecs.World, e ecs.Entity) (value T) {
	if v, ok := ecs.Get[T](w, e); ok {
		return *v
	}
	return value
}

func yaw(radians float64) components.Quat {
	return components.Quat{Y: float32(math.Sin(radians / 2)), W: float32(math.Cos(radians / 2))}
}

// stepPad returns the error of an attempt to board.
func stepPad(s replica.Step, in Pad) error {
	w, t := s.World, transformOf(s.World, s.Entity)
	t.Position.X += float32(in.X) * 0.13
	if in.Turn != 0 {
		t.Rotation = t.Rotation.Mul(yaw(float64(in.Turn) / 20)).Unit()
	}
	switch up, ok := ecs.Get[Shield](w, s.Entity); {
	case bool(in.Guard):
		ecs.Set(w, s.Entity, Shield{shieldTicks})
	case ok && up.Left > 1:
		up.Left--
	case ok:
		ecs.Remove[Shield](w, s.Entity)
	}
	if in.Fire {
		origin := Origin{Shooter: replica.IDOf(w, s.Entity), Shot: in.Shot}
		if in.Salvo == 0 {
			launch(s, mine, origin)
		}
		for origin.Nth = 1; origin.Nth <= min(in.Salvo, maxSalvo); origin.Nth++ {
			launch(s, rocket, origin)
		}
	}
	if !bool(in.Board) || !isAny(attachableKinds, w, s.Entity) {
		return nil
	}
	if parent, ok := replica.Resolve(w, in.Ride); ok {
		return replica.AttachInPlace(w, s.Entity, parent)
	}
	return replica.Detach(w, s.Entity)
}

func launch(s replica.Step, kind *replica.Kind, origin Origin) {
	w := s.World
	kind.Spawn(w, replica.OwnerOf(w, s.Entity), ecs.With(*transformOf(w, s.Entity)), ecs.With(origin), ecs.With(Fuse{fuseTicks}))
}

// stepRocket reports whether the rocket has burnt out.
func stepRocket(s replica.Step) bool {
	burning, ok := ecs.Get[Fuse](s.World, s.Entity)
	if !ok || burning.Left == 0 {
		return true
	}
	burning.Left--
	transformOf(s.World, s.Entity).Position.X += 0.7
	if origin := valueOf[Origin](s.World, s.Entity); burning.Left == splitAt && origin.Nth == 1 && origin.Stage < 2 {
		origin.Stage++
		launch(s, rocket, origin)
	}
	return false
}
