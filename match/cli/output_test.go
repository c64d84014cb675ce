package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// runTo runs a command line, split at its spaces, with the test's own outputs.
func runTo(t *testing.T, g *testgame.Game, stdout, stderr io.Writer, line string, more ...string) int {
	return cli.Run(t.Context(), g.Game, append(strings.Fields(line), more...), stdout, stderr, cli.Bots(g.Bots()...))
}

// chatty logs a line of 200 kB in every tick, and then calls after with the number of lines so far.
func chatty(after func(lines int) error) *testgame.Game {
	return withServer(testgame.New(), func(s *tickwire.Server) {
		lines := 0
		s.World.AddSystem("Chatter", func(w *ecs.World) error {
			inspect.Of(w).Log().Warn("chatter", "text", strings.Repeat("x", 200_000))
			lines++
			return after(lines)
		})
	})
}

func TestACommandEndsThoughNobodyReadsItsLogsOrProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, stderr := io.Pipe()
		defer unread.Close()
		var stdout bytes.Buffer
		assert.Zero(t, runTo(t, chatty(func(int) error { return nil }), &stdout, stderr, quickMatch))
		assert.Contains(t, stdout.String(), "played 40 ticks")
	})
}

func TestLinesThatFindNoRoomAreCountedAndTheErrorIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr bytes.Buffer
		reading := make(chan struct{})
		g := chatty(func(lines int) error {
			if lines < 40 {
				return nil
			}
			close(reading)
			return errors.New(strings.Repeat("long ", 50_000) + "out of lava")
		})
		late := writerFunc(func(p []byte) (int, error) {
			<-reading
			return stderr.Write(p)
		})
		assert.Equal(t, 1, runTo(t, g, io.Discard, late, quickMatch+"--json"))

		dropped := 0
		for _, found := range regexp.MustCompile(`dropped=(\d+)`).FindAllStringSubmatch(stderr.String(), -1) {
			n, _ := strconv.Atoi(found[1])
			dropped += n
		}
		assert.Positive(t, dropped)
		assert.Equal(t, 40, dropped+strings.Count(stderr.String(), "msg=chatter"))
		assert.True(t, strings.HasSuffix(stderr.String(), "out of lava\n"))
	})
}

func TestProgressComesBeforeTheResultOnOneTerminal(t *testing.T) {
	var both bytes.Buffer
	require.Zero(t, runTo(t, testgame.New(), &both, &both, quickMatch))
	assert.Contains(t, both.String(), "match: tick 40 of 40\nrunners on sim")
}

func TestAResultThatCannotBeWrittenFailsTheCommand(t *testing.T) {
	t.Setenv("TICKWIRE_TOKEN_SECRET", strings.Repeat("s3cret", 6))
	recording, _ := recorded(t)
	manifest := fileWith(t, call(t, "schema").stdout)
	full := writerFunc(func([]byte) (int, error) { return 0, errors.New("no space left") })
	for _, args := range [][]string{
		{quickMatch}, {quickMatch + "--json"}, {briefServe}, {"replay", recording}, {"schema"}, {"schema --check", manifest},
		{"tournament --matches 2 --ticks 5"}, {"token"}, {"completion bash"}, {"--version"}, {"--help"}, {"match --help"},
	} {
		var stderr bytes.Buffer
		assert.Equal(t, 1, runTo(t, testgame.New(), full, &stderr, args[0], args[1:]...), args[0])
		assert.Equal(t, 1, strings.Count(stderr.String(), "no space left"), "%s: %s", args[0], &stderr)
	}
}

func explode() error { panic("the floor is lava") }

func TestAPanicIsShownWithItsStack(t *testing.T) {
	const frame = `cli_test\.explode\(.*\n\t.*output_test\.go:\d+`
	for name, plant := range map[string]func(*ecs.World){
		"system": func(w *ecs.World) { w.AddSystem("Lava", func(*ecs.World) error { return explode() }, ecs.Every(20)) },
		"timer":  func(w *ecs.World) { w.After(ecs.Entity{}, 20, func() { _ = explode() }) },
	} {
		for _, line := range []string{quickMatch, briefServe + "--ticks 40 --tick-rate 240"} {
			e := callWith(t.Context(), withServer(testgame.New(), func(s *tickwire.Server) { plant(s.World) }), strings.Fields(line)...)
			assert.Equal(t, 1, e.status)
			assert.Regexp(t, frame, e.stderr, "the server's %s in %s", name, line)
		}

		// The spoiler comes first, and fails without a panic.
		g := testgame.New()
		bomber := g.Shouter("bomber", 0)
		bomber.Setup = func(c *tickwire.Client) error {
			c.OnJoin(func() error { plant(c.World); return nil })
			return nil
		}
		var stderr bytes.Buffer
		args := strings.Fields("match --net sim --bots 4 --ticks 40 --bot spoiler --bot bomber")
		assert.Equal(t, 1, cli.Run(t.Context(), g.Game, args, io.Discard, &stderr, cli.Bots(g.Spoiler(), bomber)))
		assert.Len(t, regexp.MustCompile(frame).FindAllString(stderr.String(), -1), 1, "the bots' %s: %s", name, &stderr)
	}
}

func scoresOf(t *testing.T, standings ...tickwire.Standing) string {
	g := withServer(testgame.New(), func(s *tickwire.Server) {
		s.Standings(func() []tickwire.Standing { return standings })
	})
	return callWith(t.Context(), g, strings.Fields(quickMatch)...).stdout
}

func TestAHeadingCannotSteerTheTerminal(t *testing.T) {
	out := scoresOf(t, tickwire.Standing{Name: "ada", Details: map[string]float64{"kills\x1b[2J\n": 1}})
	assert.Contains(t, out, "kills\uFFFD[2J\uFFFD\n")
}

func TestColumnsLineUpByDisplayWidth(t *testing.T) {
	kills := map[string]float64{"击杀": 7}
	assert.Contains(t, scoresOf(t,
		tickwire.Standing{Name: "坦克大师", Score: 3, Details: kills},
		tickwire.Standing{Name: "Zoe\u0308", Score: 2, Details: kills},
		tickwire.Standing{Name: "ada🎮", Score: 1, Details: kills},
	), ""+
		"#  player    score  击杀\n"+
		"1  坦克大师      3     7\n"+
		"2  Zoe\u0308           2     7\n"+
		"3  ada🎮         1     7\n")
}

func TestATableGrowsOnlyInProportionToItsScores(t *testing.T) {
	standings := make([]tickwire.Standing, 1000)
	for i := range standings {
		standings[i] = tickwire.Standing{Name: "ada", Details: map[string]float64{fmt.Sprint("medal", i): 1}}
	}
	standings[0].Name = strings.Repeat("long", 2500)
	out := scoresOf(t, standings...)
	assert.Less(t, len(out), 200_000)
	assert.True(t, strings.Contains(out, "968 more details"))
}
