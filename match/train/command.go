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
		codec := &lineCodec{env: env, spaces: env.spaces(game), world: w, loop: newActionLoop(env, 1)}
		ecs.Resource[player.External](w).Talk = codec
		// The program's system comes first, so that an answer counts in the tick after its observation.
		err := program.Setup(client)
		codec.loop.start(w, env.NewAgent(w), func() error {
			codec.unsent = true
			return nil
		})
		return err
	}}
}

// lineCodec is an agent's side of the lines that docs/training.md describes.
type lineCodec struct {
	env    Env
	spaces spaces
	world  *ecs.World
	loop   *actionLoop
	// unsent is set while the loop has an observation that the program has not been sent.
	unsent bool
}

func (c *lineCodec) Hello() ([]byte, error) {
	return asLine(struct {
		Protocol int `json:"protocol"`
		spaces
		TickRate int    `json:"tick_rate"`
		Seed     uint32 `json:"seed"`
	}{linesVersion, c.spaces, c.world.TickRate(), c.world.Rand().Uint32()})
}

func (c *lineCodec) CheckGreeting(line []byte) error {
	var greeting struct{ Protocol, Repeat int }
	if err := parseLine(line, &greeting); err != nil || greeting.Protocol != linesVersion {
		return fmt.Errorf(`its first answer was %.200q, not {"protocol":%d,"repeat":TICKS}`, line, linesVersion)
	}
	c.loop.repeat = greeting.Repeat
	return checkRepeat(greeting.Repeat)
}

func (c *lineCodec) View() ([]byte, error) {
	if !c.unsent {
		return nil, nil
	}
	c.unsent = false
	return asLine(map[string][]float32{"observation": c.loop.observation})
}

func (c *lineCodec) Act(line []byte) error {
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
	if err := c.env.checkAction(action); err != nil {
		return err
	}
	c.loop.action, c.loop.acting = action, true
	return nil
}

func asLine[T any](value T) ([]byte, error) {
	line, err := json.Marshal(value)
	return append(line, '\n'), err
}

func parseLine[T any](line []byte, into *T) error {
	return json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), into)
}
