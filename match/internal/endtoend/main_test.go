//go:build linux

package endtoend_test

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// roleVariable makes the test binary stand in for one of the programs below.
const roleVariable = "ENDTOEND_ROLE"

type role string

const (
	ordinary role = "ordinary"
	// capped has 1 GiB of memory.
	capped role = "capped"
	// otherSchema and otherVersion are builds that may not join an ordinary one.
	otherSchema  role = "other schema"
	otherVersion role = "other version"
	// garbler joins and then sends frames that do not parse.
	garbler role = "garbler"
)

func TestMain(m *testing.M) {
	g := testgame.New()
	switch role(os.Getenv(roleVariable)) {
	case "":
		// These tests mostly wait, so more can run at once than there are cores.
		_ = flag.Set("test.parallel", "8")
		goleak.VerifyTestMain(m)
		return
	case capped:
		exitOn(capMemory(1 << 30))
	case otherSchema:
		replica.Declare[struct{ Litres int32 }](g.Schema, "Fuel")
	case otherVersion:
		g = testgame.New(schema.Version("2"))
	case garbler:
		exitOn(garble(os.Args[1], os.Args[2]))
		return
	}
	bomber := g.Bot("bomber", func(*ecs.World, ecs.Entity) error { panic("out of fuse") })
	cli.Main(g.Game, cli.Bots(g.Bots()...), cli.Bots(g.Shouter("flooder", 500), g.Spoiler(), bomber))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
}

// capMemory leaves a build with the race detector alone, which maps far more for itself.
func capMemory(bytes uint64) error {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return nil
	}
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
}

// slow marks a test that spends seconds of real time.
func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds of real time")
	}
}
