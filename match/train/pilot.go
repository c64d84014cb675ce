package train

import "github.com/tickwire/tickwire/ecs"

// pilot plays an agent outside a batch, with a batch's timing: it observes at the end of a tick,
// and holds the action for the next few ticks.
type pilot struct {
	observation, action []float32
	repeat              int
	// acting is set once there is an action.
	acting bool
	// held counts the ticks since the last observation.
	held int
}

func newPilot(env Env, repeat int) *pilot {
	return &pilot{observation: make([]float32, env.Observations), action: make([]float32, env.actionSize()), repeat: repeat}
}

// start adds the pilot's systems. The function observed runs after each observation.
func (p *pilot) start(w *ecs.World, agent Agent, observed func() error) {
	ticked := false
	w.AddSystem("train.Act", func(*ecs.World) error {
		ticked = true
		if !p.acting {
			return nil
		}
		return agent.Act(p.action)
	})
	w.AddSystem("train.Observe", func(*ecs.World) error {
		if !ticked { // this phase also runs while the game's systems wait
			return nil
		}
		ticked = false
		p.held++
		if p.acting && p.held < p.repeat {
			return nil
		}
		p.held = 0
		if err := observe(agent, p.observation); err != nil {
			return err
		}
		return observed()
	}, ecs.In(ecs.Send))
}
