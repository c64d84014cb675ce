package train

import "github.com/tickwire/tickwire/ecs"

// actionLoop plays an agent outside a batch: it observes at the end of a tick, and holds the action
// for the next few ticks. It counts the client's ticks and a batch counts the server's, so the two
// differ while the client's clock drifts or catches up.
type actionLoop struct {
	observation, action []float32
	repeat              int
	// acting is set once there is an action.
	acting bool
	// held counts the ticks since the last observation.
	held int
}

func newActionLoop(env Env, repeat int) *actionLoop {
	return &actionLoop{observation: make([]float32, env.Observations), action: make([]float32, env.actionSize()), repeat: repeat}
}

// start adds the loop's systems. The function observed runs after each observation.
func (l *actionLoop) start(w *ecs.World, agent Agent, observed func() error) {
	ticked := false
	w.AddSystem("train.Act", func(*ecs.World) error {
		ticked = true
		if !l.acting {
			return nil
		}
		return agent.Act(l.action)
	})
	w.AddSystem("train.Observe", func(*ecs.World) error {
		if !ticked { // this phase also runs while the game's systems wait
			return nil
		}
		ticked = false
		l.held++
		if l.acting && l.held < l.repeat {
			return nil
		}
		l.held = 0
		if err := observe(agent, l.observation); err != nil {
			return err
		}
		return observed()
	}, ecs.In(ecs.Send))
}
