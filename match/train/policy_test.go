package train_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys"
)

// asProgram makes this binary an agent's program. Any further arguments replace its greeting and its answers.
const asProgram = "-agent"

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != asProgram {
		os.Exit(m.Run())
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var line struct{ Observation []float32 }
		_ = json.Unmarshal(lines.Bytes(), &line) // the first line has no observation
		switch {
		case len(os.Args) > 2:
			fmt.Println(os.Args[2+min(len(line.Observation), 1)])
		case line.Observation == nil:
			fmt.Println(`{"protocol":1,"repeat":2}`)
		default:
			answer, _ := json.Marshal(map[string][]float32{"action": likeTheSample(line.Observation)})
			fmt.Printf("%s\n", answer)
		}
	}
}

// likeTheSample is the policy of testdata/policy1.json: it paces about 5, and shouts until it has heard of 10 shouts.
func likeTheSample(observation []float32) []float32 {
	action := []float32{2, 0}
	if observation[0] > 5.5 {
		action[0] = 0
	}
	if observation[1] < 10 {
		action[1] = 1
	}
	return action
}

func sample(t *testing.T) string {
	text, err := os.ReadFile("testdata/policy1.json")
	require.NoError(t, err)
	return string(text)
}

// watched notes what an environment's agents observe.
func watched(env train.Env, seen *[][]float32) train.Env {
	newAgent := env.NewAgent
	env.NewAgent = func(w *ecs.World) train.Agent {
		agent := newAgent(w)
		return funcAgent{func(out []float32) { agent.Observe(out); *seen = append(*seen, slices.Clone(out)) }, agent.Act}
	}
	return env
}

func TestAPolicyObservesInAMatchWhatItDidInTraining(t *testing.T) {
	const seed, ticks = 3, 120
	for _, link := range []netsys.Conditions{{}, {Latency: 50 * time.Millisecond}, {Latency: 80 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1}} {
		g, links := testgame.New(), []match.Link{{Conditions: link}}
		var trained, fromFile, fromProgram [][]float32
		b := newBatch(t, g.Game, watched(g.Env(), &trained), train.Config{Bots: g.Bots(), Repeat: 2, Ticks: ticks, Links: links})
		require.NoError(t, b.Reset(map[int]uint64{0: seed}))
		for !finished(b.Results[0]) {
			require.NoError(t, b.Step(likeTheSample(b.Observations)))
		}
		require.Greater(t, len(trained), 40)
		require.GreaterOrEqual(t, b.Results[0].Score, 110.0)

		file, err := train.Policy("agent", g.Game, watched(g.Env(), &fromFile), strings.NewReader(sample(t)))
		require.NoError(t, err)
		program := train.Command("agent", g.Game, watched(g.Env(), &fromProgram), []string{os.Args[0], asProgram}, match.CommandConfig{})
		for _, bot := range []match.Bot{file, program} {
			r, err := match.Run(t.Context(), g.Game, match.Config{Net: match.Sim, Bots: append([]match.Bot{bot}, g.Bots()...), Seed: seed, Ticks: ticks, Links: links})
			require.NoError(t, err)
			require.NoError(t, r.Players[0].Err)
		}
		trained = trained[:len(trained)-1] // the last step may be short
		assert.Equal(t, trained, fromFile[:len(trained)], "%+v", link)
		assert.Equal(t, fromFile, fromProgram, "%+v", link)
	}
}

// actionsOf plays a policy of one layer, whose outputs are its biases.
func actionsOf(t *testing.T, env train.Env, more, activation, biases string) (actions [][]float32) {
	env.NewAgent = func(*ecs.World) train.Agent {
		return funcAgent{func([]float32) {}, func(action []float32) error { actions = append(actions, slices.Clone(action)); return nil }}
	}
	weights := strings.Repeat("[0],", strings.Count(biases, ",")) + "[0]"
	bot, err := train.Policy("p", climbing, env, strings.NewReader(`{"format":1,"game":"climbing","env":"climber-1","observations":1,"tick_rate":30,"repeat":1,`+
		more+`,"layers":[{"activation":"`+activation+`","weights":[`+weights+`],"biases":[`+biases+`]}]}`))
	require.NoError(t, err)
	_, err = match.Run(t.Context(), climbing, match.Config{Net: match.Sim, Bots: []match.Bot{bot}, Ticks: 2000})
	require.NoError(t, err)
	return actions
}

func TestAPolicysAxesAreActivatedAndClippedAndItsSamplesFollowTheSoftmax(t *testing.T) {
	env := climbingEnv
	env.Axes = 3
	assert.Equal(t, []float32{1, 0.25, -1}, actionsOf(t, env, `"axes":3`, "linear", "7,0.25,-7")[0])
	assert.Equal(t, []float32{1, 0.25, 0}, actionsOf(t, env, `"axes":3`, "relu", "7,0.25,-7")[0])
	assert.InDeltaSlice(t, []float32{0.7616, 0, -0.4621}, actionsOf(t, env, `"axes":3`, "tanh", "1,0,-0.5")[0], 1e-4)

	env.Axes, env.Choices = 0, []int{3}
	actions, shares := actionsOf(t, env, `"choices":[3],"sample":true`, "linear", "0,1.0986,1.7918"), make([]float64, 3)
	for _, action := range actions {
		shares[int(action[0])] += 1 / float64(len(actions))
	}
	assert.InDeltaSlice(t, []float64{0.1, 0.3, 0.6}, shares, 0.03)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAWrongPolicyIsRefusedWithItsCause(t *testing.T) {
	g := testgame.New()
	read := func(file io.Reader) error { _, err := train.Policy("p", g.Game, g.Env(), file); return err }
	for want, change := range map[string][2]string{
		"format 2":                     {`"format": 1`, `"format": 2, "layers": 3`},
		"no format":                    {`"format": 1,`, ``},
		"not a policy":                 {`}]}`, ``},
		`game "chess", not "runners"`:  {`runners`, `chess`},
		`environment "runner-0"`:       {`runner-1`, `runner-0`},
		"observes 4 numbers":           {`"observations": 3`, `"observations": 4`},
		"other actions":                {`[3, 2]`, `[2, 3]`},
		"repeat is 0":                  {`"repeat": 2,`, ``},
		"no layers":                    {`"layers"`, `"other"`},
		`layers[1]: its activation is`: {`relu`, `gelu`},
		"weights[0] has 2 numbers":     {`[1.0, 0.0, 0.0]`, `[1.0, 0.0]`},
		"2 rows of weights and 1":      {`[-5.0, 9.5]`, `[-5.0]`},
		`a bias is "null"`:             {`9.5`, `null`},
		`is "null", not a finite`:      {`[1.0, 0.0, 0.0]`, `[1.0, null, 0.0]`},
		"needs a tick_rate":            {`"tick_rate": 30,`, ``},
		"1e99":                         {`9.5`, `1e99`},
		`it starts with "PK`:           {`{`, "PK\x03\x04"},
		`has "NaN, `:                   {`-5.0`, `NaN`},
		`has "Infinity, `:              {`-5.0`, `-Infinity`},
		"line 2 is not valid JSON":     {`"repeat": 2,`, "\n,"},
		"repeat cannot be a JSON number 2.0: it takes a whole number": {`"repeat": 2`, `"repeat": 2.0`},
		": observations cannot be a JSON string":                      {`"observations": 3`, `"observations": "3"`},
		"weights cannot be a JSON number: it takes a list":            {`[[1.0, 0.0, 0.0], `, `[1.0, `},
		"has 4 outputs": {`, [0.0, 1.0]], "biases": [0.0, -1.0,`, `], "biases": [-1.0,`},
	} {
		assert.ErrorContains(t, read(strings.NewReader(strings.Replace(sample(t), change[0], change[1], 1))), want)
	}
	assert.ErrorContains(t, read(endless{}), "over 64 MiB")
	assert.NoError(t, read(strings.NewReader("\uFEFF"+sample(t))))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample(t))
	require.NoError(t, err)
	assert.NoError(t, read(strings.NewReader(wide)))
}

func TestAPolicyCutAnywhereSaysSo(t *testing.T) {
	g, whole := testgame.New(), strings.TrimSpace(sample(t))
	for n := range len(whole) {
		_, err := train.Policy("p", g.Game, g.Env(), strings.NewReader(whole[:n]))
		require.Regexp(t, "it is (empty|cut short)", err, whole[:n])
	}
}

func TestAPolicyOfTinyEntriesIsRefusedBeforeItIsDecoded(t *testing.T) {
	g := testgame.New()
	for _, file := range []string{
		`{"game":"\"[[[[[[","layers":[` + strings.Repeat("0,", 1<<21) + `0]}`,
		`{"layers":[{"weights":[` + strings.Repeat("[],", 1<<21) + `[]]}]}`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := train.Policy("p", g.Game, g.Env(), strings.NewReader(file))
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "more than 1048576 layers, rows and biases")
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10*len(file)))
	}
}

func TestAProgramThatAnswersWronglyForfeits(t *testing.T) {
	const greeting = `{"protocol":1,"repeat":1}`
	g := testgame.New()
	for want, lines := range map[string][]string{
		"its first answer was": {`hello`, ``},
		"repeat is 0":          {`{"protocol":1}`, ``},
		"its answer was":       {greeting, `{"action":[NaN,0]}`},
		"is not a number":      {greeting, `{"action":[null,0]}`},
		"has 1 numbers, not 2": {greeting, `{"action":[1]}`},
		"action[1] is 2":       {greeting, `{"action":[1,2]}`},
	} {
		bot := train.Command("p", g.Game, g.Env(), append([]string{os.Args[0], asProgram}, lines...), match.CommandConfig{})
		r, err := match.Run(t.Context(), g.Game, match.Config{Net: match.Sim, Bots: []match.Bot{bot}, Ticks: 10, Logger: quiet})
		require.NoError(t, err)
		require.NotNil(t, r.Players[0].Forfeit(), want)
		assert.Contains(t, r.Players[0].Forfeit().Cause, want)
	}
}

func TestAPolicyDoesNotPlayAtAnotherTickRate(t *testing.T) {
	g := testgame.New()
	bot, err := train.Policy("p", g.Game, g.Env(), strings.NewReader(sample(t)))
	require.NoError(t, err)
	r, err := match.Run(t.Context(), g.Game, match.Config{Net: match.Sim, Bots: []match.Bot{bot}, Ticks: 10, TickRate: 60, Logger: quiet})
	for _, p := range r.Players {
		err = errors.Join(err, p.Err)
	}
	assert.ErrorContains(t, err, "trained at 30 ticks a second, and this match has 60")
}
