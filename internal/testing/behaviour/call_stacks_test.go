package behaviour_test

import (
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// enginePath lists the engine's packages on the caller's stack, outermost first.
func enginePath() string {
	const module = "github.com/tickwire/"
	pcs := make([]uintptr, 128)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	var packages []string
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, module) && !strings.HasSuffix(frame.File, "_test.go") {
			// A function that was inlined bears the name of its caller's package, so ask the file.
			packages = append(packages, path.Base(path.Dir(frame.File)))
		}
	}
	slices.Reverse(packages)
	// Above the scheduler lie only the test's rig and the facade, whose folder has the checkout's name.
	return strings.Join(slices.Compact(packages[slices.Index(packages, "ecs"):]), " → ")
}

// The paths are those that docs/architecture.md walks.
func TestAnRPCAndAChangeOfStateOnlyEverGoDeeper(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	e := crate.Spawn(w, components.OwnedBy(c.ID()), ecs.With(Health{1}), ecs.With(Dial{}))
	m.Step(5)

	paths := map[string]string{}
	c.Link.Up.Tap(func([]byte, [][]byte) { paths["client sends"] = enginePath() })
	c.Link.Down.Tap(func([]byte, [][]byte) { paths["server sends"] = enginePath() })
	diaryOf(w).onCall = func(rpc.Call, int32) { paths["server's handler"] = enginePath() }
	diaryOf(c.World).onCall = func(rpc.Call, int32) { paths["client's handler"] = enginePath() }
	health.OnChange(c.World, func(ecs.Entity, Health, Health) { paths["client's OnChange"] = enginePath() })
	dial.Validate(w, func(replica.Write[Dial]) error {
		paths["server's validator"] = enginePath()
		return nil
	})

	valueOf[Health](w, e).HP++
	seenBy[Dial](c, e).Setting++
	require.NoError(t, ring.Call(w, e, 1))
	require.NoError(t, poke.Call(c.World, c.Replica(e), 1))
	m.Step(3)
	assert.Equal(t, map[string]string{
		"client sends":       "ecs → systems → client → core → session → simnet",
		"server sends":       "ecs → systems → server → core → session → simnet",
		"server's handler":   "ecs → systems → server → core",
		"client's handler":   "ecs → systems → client → core",
		"client's OnChange":  "ecs → systems → client → core → replica",
		"server's validator": "ecs → systems → server → replica",
	}, paths)
}
