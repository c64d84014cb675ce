package bench_test

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The scene follows the published figures of KinematicSoup's open benchmark of networking engines.
const (
	asteroidCount            = 250
	fieldRadius              = 31.5
	minSpeed, maxSpeed       = 1, 4
	maxSpin                  = 45 * math.Pi / 180
	rockRadius, planetRadius = 1, 3
)

// flight is how an asteroid moves. Only the server has it.
type flight struct {
	velocity, axis components.Vec3
	spin           float32
}

// asteroid points to one asteroid's components on the server.
type asteroid struct {
	*components.Transform
	*flight
}

func declareAsteroids() (*schema.Schema, *replica.Kind) {
	s := schema.New("asteroids")
	return s, replica.DeclareKind(s, "Asteroid", replica.Precision(0.01, 100))
}

func randomDirection(w *ecs.World) components.Vec3 {
	r := w.Rand()
	return components.Vec3{X: float32(r.NormFloat64()), Y: float32(r.NormFloat64()), Z: float32(r.NormFloat64())}.Unit()
}

// spawnAsteroids fills a server's world, and moves the asteroids in each tick.
func spawnAsteroids(w *ecs.World, kind *replica.Kind, move func([]asteroid, *ecs.World)) {
	rocks, r := make([]asteroid, asteroidCount), w.Rand()
	for i := range rocks {
		at := randomDirection(w).Scale(fieldRadius * float32(math.Cbrt(r.Float64())))
		e := kind.Spawn(w, components.Nobody(),
			ecs.With(components.Transform{Position: at, Rotation: components.AxisAngle(randomDirection(w), 2*math.Pi*r.Float32())}),
			ecs.With(flight{randomDirection(w).Scale(minSpeed + (maxSpeed-minSpeed)*r.Float32()), randomDirection(w), maxSpin * r.Float32()}))
		rocks[i].Transform, _ = ecs.Get[components.Transform](w, e)
		rocks[i].flight, _ = ecs.Get[flight](w, e)
	}
	w.AddSystem("move", func(w *ecs.World) error { move(rocks, w); return nil })
}

func fly(rocks []asteroid, w *ecs.World) {
	for i, rock := range rocks {
		t, fl := rock.Transform, rock.flight
		t.Position = t.Position.Add(fl.velocity.Scale(w.Dt()))
		t.Rotation = components.AxisAngle(fl.axis, fl.spin*w.Dt()).Mul(t.Rotation)
		out, distance := t.Position.Unit(), t.Position.Len()
		if outwards := fl.velocity.Dot(out); distance > fieldRadius && outwards > 0 || distance < planetRadius+rockRadius && outwards < 0 {
			fl.velocity = fl.velocity.Sub(out.Scale(2 * outwards))
		}
		for _, other := range rocks[:i] {
			apart := t.Position.Sub(other.Position)
			if apart.Dot(apart) > 4*rockRadius*rockRadius {
				continue
			}
			if closing := fl.velocity.Sub(other.velocity).Dot(apart.Unit()); closing < 0 {
				push := apart.Unit().Scale(closing)
				fl.velocity, other.velocity = fl.velocity.Sub(push), other.velocity.Add(push)
				fl.axis, other.axis = randomDirection(w), randomDirection(w)
			}
		}
	}
}
