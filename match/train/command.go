package train

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/player"
)

// linesVersion changes when a program that ignores unknown fields would break.
const linesVersion = 1

// Command is match.Command for a program that is sent an agent's observations and answers with its
// actions, as Python's tickwire.play does. It plays a policy that [Policy] cannot hold.
func Command(name string, game tickwire.Game, env Env, argv []string, c match.CommandConfig) match.Bot {
	program := match.Command(name, argv, c)
	return match.Bot{Name: name, Setup: func(client *tickwire.Client) error {
		if err := env.check(); err != nil {
			return err
		}
		w := client.World
		t := &talk{env: env, spaces: env.spaces(game), world: w, pilot: newPilot(env, 1)}
		ecs.Resource[player.External](w).Talk = t
		// The program's system comes first, so that an answer counts in the tick after its observation.
		err := program.Setup(client)
		t.pilot.start(w, env.NewAgent(w), func() error { t.unsent = true; return nil })
		return err
	}}
}

// talk is an agent's side of the lines that docs/training.md describes.
type talk struct {
	env    Env
	spaces spaces
	world  *ecs.World
	pilot  *pilot
	// unsent is set while the pilot has an observation that the program has not been sent.
	unsent bool
}

func (t *talk) Hello() ([]byte, error) {
	return asLine(struct {
		Protocol int `json:"protocol"`
		spaces
		Seed uint32 `json:"seed"`
	}{linesVersion, t.spaces, t.world.Rand().Uint32()})
}

func (t *talk) CheckGreeting(line []byte) error {
	var greeting struct{ Protocol, Repeat int }
	if err := parseLine(line, &greeting); err != nil || greeting.Protocol != linesVersion {
		return fmt.Errorf(`its first answer was %.200q, not {"protocol":%d,"repeat":TICKS}`, line, linesVersion)
	}
	t.pilot.repeat = greeting.Repeat
	return checkRepeat(greeting.Repeat)
}

func (t *talk) View() ([]byte, error) {
	if !t.unsent {
		return nil, nil
	}
	t.unsent = false
	return asLine(map[string][]float32{"observation": t.pilot.observation})
}

func (t *talk) Act(line []byte) error {
	var answer struct{ Action []*float32 } // pointers, or null would pass for 0
	err := parseLine(line, &answer)
	action := make([]float32, len(answer.Action))
	for i, x := range answer.Action {
		if x == nil {
			return fmt.Errorf("action[%d] is not a number in %.200q", i, line)
		}
		action[i] = *x
	}
	if err != nil {
		return fmt.Errorf(`its answer was %.200q, not {"action":[NUMBERS]}`, line)
	}
	if err := t.env.checkAction(action); err != nil {
		return err
	}
	t.pilot.action, t.pilot.acting = action, true
	return nil
}

func asLine[T any](value T) ([]byte, error) {
	line, err := json.Marshal(value)
	return append(line, '\n'), err
}

func parseLine[T any](line []byte, into *T) error {
	return json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), into)
}
