package train

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match"
)

// policyFile is a policy as docs/training.md describes it.
type policyFile struct {
	Format int `json:"format"`
	spaces
	TickRate int `json:"tick_rate"`
	Repeat   int `json:"repeat"`
	// Sample draws each choice from the softmax of its outputs, instead of taking the greatest.
	Sample bool    `json:"sample"`
	Layers []layer `json:"layers"`
}

// Policy reads a file of dense layers, as Python's tickwire.save_policy writes it, and returns a bot
// that plays by it. A file that was made for another game or environment is an error. The bot
// refuses to play at another tick rate than the file's.
func Policy(name string, game tickwire.Game, env Env, file io.Reader) (match.Bot, error) {
	if err := env.check(); err != nil {
		return match.Bot{}, err
	}
	policy, err := readPolicy(file)
	if err == nil {
		err = policy.check(env.spaces(game))
	}
	if err != nil {
		return match.Bot{}, err
	}
	return match.Bot{Name: name, Setup: func(c *tickwire.Client) error {
		if rate := c.World.TickRate(); rate != policy.TickRate {
			return fmt.Errorf("the policy was trained at %d ticks a second, and this match has %d", policy.TickRate, rate)
		}
		loop, net := newActionLoop(env, policy.Repeat), newNetwork(policy)
		loop.start(c.World, env.NewAgent(c.World), func() error {
			loop.acting = true
			return net.decide(loop.observation, loop.action, c.World.Rand())
		})
		return nil
	}}, nil
}

func (p *policyFile) check(want spaces) error {
	switch {
	case p.Game != want.Game:
		return fmt.Errorf("the policy is for the game %.64q, not %q", p.Game, want.Game)
	case p.Env != want.Env:
		return fmt.Errorf("the policy is for the environment %.64q, and this build has %q: train it again", p.Env, want.Env)
	case p.Observations != want.Observations:
		return fmt.Errorf("the policy observes %d numbers, and this build gives %d: train it again", p.Observations, want.Observations)
	case p.Axes != want.Axes || !slices.Equal(p.Choices, want.Choices):
		return fmt.Errorf("the policy has other actions than this build's choices %v and %d axes: train it again", want.Choices, want.Axes)
	case p.TickRate < 1:
		return errors.New("the policy needs a tick_rate: the ticks a second at which it was trained")
	case p.Sample && p.Axes > 0:
		return errors.New("the policy has sample set, which is only for choices")
	case len(p.Layers) == 0:
		return errors.New("the policy has no layers")
	}
	width, outputs := p.Observations, p.Axes
	for i, l := range p.Layers {
		if err := l.check(width); err != nil {
			return fmt.Errorf("the policy's layers[%d]: %w", i, err)
		}
		width = len(l.Biases)
	}
	for _, options := range p.Choices {
		outputs += options
	}
	if width != outputs {
		return fmt.Errorf("the policy's last layer has %d outputs, and the actions need %d", width, outputs)
	}
	return checkRepeat(p.Repeat)
}
