package botline_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

// TestMain lets the test binary stand in for a bot, or for the command line.
func TestMain(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "bot":
		var s script
		if err := json.Unmarshal([]byte(args[1]), &s); err != nil {
			panic(err)
		}
		s.run()
	case len(args) > 0 && args[0] == "match":
		g := testgame.New()
		cli.Main(g.Game, cli.Bots(g.Bots()...))
	default:
		// The race detector would hold up each child's exit by a second.
		_ = os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
		goleak.VerifyTestMain(m)
	}
}

// script is a bot for the runners' game. In its texts $TICK and $ME stand for those numbers.
type script struct {
	// Greeting and Answer replace the proper first answer, and the one that walks and shouts.
	Greeting, Answer string
	// Shouts, if set, is how many calls that answer makes.
	Shouts int
	// Before and After go around each answer. After is by default a newline.
	Before, After string
	// Trick is played before the greeting if AtStart is set, and otherwise in the third tick with a runner.
	Trick   string
	AtStart bool
	// Transcript is a file for all that the bot reads.
	Transcript string
	// Family is a file to which the bot, once it has a child, writes both their process ids.
	Family string
}

const (
	walk  = `"inputs":[{"name":"Walk","entity":$ME,"value":{"X":1}}]`
	shout = `{"name":"Runner.Shout","entity":$ME,"args":{"N":$TICK}}`
	// forever outlasts every test, and yet ends a process that a failed test leaves behind.
	forever = 2 * time.Minute
)

type view struct {
	Tick     int
	Entities []struct {
		ID         int
		Kind       string
		Owner      json.RawMessage
		Transform  struct{ X float64 }
		Components map[string]json.RawMessage
	}
	Calls []struct {
		Name         string
		Entity, From int
		Args         json.RawMessage
	}
}

func (s script) argv() []string {
	text, _ := json.Marshal(s)
	return []string{os.Args[0], "bot", string(text)}
}

func (s script) bot() match.Bot { return match.Command("script", s.argv(), match.CommandConfig{}) }

func (s script) run() {
	if s.Family != "" {
		s.startChild()
	}
	if s.AtStart {
		s.playTrick()
	}
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<26)
	var hello struct{ Peer json.RawMessage }
	var transcript []byte
	for ticks := 0; in.Scan(); {
		transcript = append(append(transcript, in.Bytes()...), '\n')
		if hello.Peer == nil {
			_ = json.Unmarshal(in.Bytes(), &hello)
			s.say(cmp.Or(s.Greeting, `{"protocol":1}`))
			continue
		}
		var v view
		_ = json.Unmarshal(in.Bytes(), &v)
		answer, me := `{"tick":$TICK}`, 0
		for _, e := range v.Entities {
			if string(e.Owner) == string(hello.Peer) {
				answer, me = cmp.Or(s.Answer, `{"tick":$TICK,`+walk+`,"calls":[`+strings.Repeat(shout+",", max(0, s.Shouts-1))+shout+`]}`), e.ID
				ticks++
				if ticks == 3 && !s.AtStart {
					s.playTrick()
				}
			}
		}
		s.say(strings.NewReplacer("$TICK", fmt.Sprint(v.Tick), "$ME", fmt.Sprint(me)).Replace(answer))
	}
	if s.Transcript != "" {
		_ = os.WriteFile(s.Transcript, transcript, 0o600)
	}
	if s.Trick == "linger" {
		time.Sleep(forever)
	}
}

func (s script) say(answer string) { fmt.Print(s.Before, answer, cmp.Or(s.After, "\n")) }

func (s script) startChild() {
	argv := script{Trick: "hang", AtStart: true}.argv()
	child := exec.Command(argv[0], argv[1:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	if err := child.Start(); err != nil {
		panic(err)
	}
	_ = os.WriteFile(s.Family, fmt.Appendln(nil, os.Getpid(), child.Process.Pid), 0o600)
}

func (s script) playTrick() {
	flood := func(f *os.File, text string) {
		for range 32 {
			_, _ = f.WriteString(strings.Repeat(text, 1<<20))
		}
	}
	switch s.Trick {
	case "crash":
		fmt.Fprint(os.Stderr, "first words", strings.Repeat(".", 9000), "\n\x1b[31mlast words\r\n")
		os.Exit(3)
	case "quit":
		os.Exit(0)
	case "hang":
		fmt.Fprintln(os.Stderr, "thinking")
		time.Sleep(forever)
	case "dawdle":
		time.Sleep(200 * time.Millisecond)
	case "close":
		os.Stdout.Close()
		time.Sleep(forever)
	case "long line":
		flood(os.Stdout, "x")
	case "blank lines":
		flood(os.Stdout, "\n")
	case "chatter":
		flood(os.Stderr, "x")
	case "binary":
		fmt.Println("{\xff\xfe}")
	}
}

func config(net match.Net, bots ...match.Bot) match.Config {
	return match.Config{Bots: bots, Ticks: 30, TickRate: 120, Seed: 1, Net: net, Logger: slog.New(slog.DiscardHandler)}
}

func play(t *testing.T, g *testgame.Game, c match.Config) match.Result {
	t.Helper()
	r, err := match.Run(t.Context(), g.Game, c)
	require.NoError(t, err)
	return r
}

func shoutsOf(r match.Result, player int) int {
	for _, s := range r.Standings {
		if s.Peer == r.Players[player].Peer {
			return int(s.Details["shouts"])
		}
	}
	return 0
}
