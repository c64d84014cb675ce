package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// weight is a float32 that refuses null, which is how some JSON writers spell NaN.
type weight float32

func (w *weight) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 32)
	if err != nil {
		return fmt.Errorf("a weight or a bias is %.64q, not a finite float32", text)
	}
	*w = weight(x)
	return nil
}

// layer is a dense layer. Weights has a row for each output.
type layer struct {
	Weights    [][]weight `json:"weights"`
	Biases     []weight   `json:"biases"`
	Activation string     `json:"activation"`
}

var activations = map[string]func(float32) float32{
	"linear": func(x float32) float32 { return x },
	"relu":   func(x float32) float32 { return max(x, 0) },
	"tanh":   func(x float32) float32 { return float32(math.Tanh(float64(x))) },
}

func (l layer) check(inputs int) error {
	if activations[l.Activation] == nil {
		return fmt.Errorf("its activation is %.64q, not linear, relu or tanh", l.Activation)
	}
	if len(l.Weights) == 0 || len(l.Weights) != len(l.Biases) {
		return fmt.Errorf("it has %d rows of weights and %d biases: it needs one of each for every output", len(l.Weights), len(l.Biases))
	}
	for i, row := range l.Weights {
		if len(row) != inputs {
			return fmt.Errorf("weights[%d] has %d numbers, and the layer has %d inputs", i, len(row), inputs)
		}
	}
	return nil
}

func (l layer) apply(in, out []float32) {
	activate := activations[l.Activation]
	for i, row := range l.Weights {
		sum := float32(l.Biases[i])
		for j, w := range row {
			sum += float32(w) * in[j]
		}
		out[i] = activate(sum)
	}
}

// network is one player's use of a policy, whose weights all players share.
type network struct {
	policy *policyFile
	// outputs has a buffer for each layer.
	outputs [][]float32
}

func newNetwork(policy *policyFile) network {
	n := network{policy: policy}
	for _, l := range policy.Layers {
		n.outputs = append(n.outputs, make([]float32, len(l.Biases)))
	}
	return n
}

func (n network) decide(observation, action []float32, random *rand.Rand) error {
	values := observation
	for i, l := range n.policy.Layers {
		l.apply(values, n.outputs[i])
		values = n.outputs[i]
	}
	if i := slices.IndexFunc(values, func(x float32) bool { return !finite(x) }); i >= 0 {
		return fmt.Errorf("the policy's output %d is %v: its weights are too large", i, values[i])
	}
	for i := range n.policy.Axes {
		action[i] = min(max(values[i], -1), 1)
	}
	if n.policy.Sample {
		// With Gumbel noise added, the greatest output is a draw from the softmax.
		for i := range values {
			values[i] -= float32(math.Log(random.ExpFloat64()))
		}
	}
	for i, options := range n.policy.Choices {
		action[i] = float32(slices.Index(values, slices.Max(values[:options])))
		values = values[options:]
	}
	return nil
}
