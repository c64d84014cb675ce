package main

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/systems"
)

const gateReach = 5 // metres from the gate's middle

// Bars is what a gate puts in the way while it is shut: a collider for characters, and a door for the pathfinder.
type Bars struct {
	collider systems.Collider
	door     *level.Door
}

// addGates spawns the gates, open. A player who stands near one can shut it.
func addGates(w *ecs.World, paths *level.Pathfinder) {
	for _, m := range keep.Named("gate") {
		bars := Bars{systems.Collider{HalfSize: m.HalfSize, Layers: walls}, paths.Door(m.Transform, m.HalfSize)}
		gate.Spawn(w, components.Server(), ecs.With(m.Transform), ecs.With(bars))
	}
	useGate.Handle(w, func(call rpc.Call, _ struct{}) error {
		for e := range gate.All(w) {
			if position(w, e).Distance(position(w, call.Entity)) < gateReach {
				toggleGate(w, e)
				return nil
			}
		}
		return rpc.Refuse("go to the gate first")
	})
}

func toggleGate(w *ecs.World, e ecs.Entity) {
	if bars := *get[Bars](w, e); bars.door.IsShut() {
		bars.door.Open()
		ecs.Remove[systems.Collider](w, e)
	} else {
		bars.door.Shut()
		ecs.Set(w, e, bars.collider)
	}
}

// addLifts spawns the lifts. The mover attaches whoever stands on one, so a lift only has to move.
func addLifts(w *ecs.World) error {
	for _, m := range keep.Named("lift") {
		trip, err := level.Extras[struct{ Rise, Seconds float64 }](m)
		if err != nil {
			return err
		}
		e := lift.Spawn(w, components.Server(), ecs.With(m.Transform), ecs.With(systems.Collider{HalfSize: m.HalfSize, Layers: lifts}))
		w.AddSystem(m.Name, func(w *ecs.World) error {
			// The wave's peaks are cut off, so the lift waits at each end.
			wave := 0.5 - 0.7*math.Cos(2*math.Pi*float64(w.Tick())/float64(w.TickRate())/trip.Seconds)
			get[components.Transform](w, e).Position.Y = m.Transform.Position.Y + float32(trip.Rise*min(max(wave, 0), 1))
			return nil
		})
	}
	return nil
}

// Healing is a well's extras, and a component of the well and of each player who stands in it.
type Healing struct {
	Heal int // points a second
}

func addWells(w *ecs.World) error {
	for _, m := range keep.Named("well") {
		healing, err := level.Extras[Healing](m)
		if err != nil {
			return err
		}
		well.Spawn(w, components.Server(), ecs.With(m.Transform), ecs.With(healing), ecs.With(systems.Trigger{HalfSize: m.HalfSize, Layers: players}))
	}
	systems.OnTrigger(w,
		func(trigger, e ecs.Entity) { ecs.Set(w, e, *get[Healing](w, trigger)) },
		func(_, e ecs.Entity) { ecs.Remove[Healing](w, e) })
	w.AddSystem("heal", heal, ecs.Every(w.TickRate()))
	return nil
}

func heal(w *ecs.World) error {
	for _, row := range ecs.Each2[Health, Healing](w) {
		row.A.Points = min(row.A.Points+row.B.Heal, fullHealth)
	}
	return nil
}
