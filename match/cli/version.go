package cli

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// unstamped stands for the version of a build that has none, such as one by go run.
const unstamped = "(devel)"

func (a *app) printVersion() error {
	program, engine := unstamped, unstamped
	if build, ok := debug.ReadBuildInfo(); ok {
		program, engine = programVersion(build), engineVersion(build)
	}
	game := registry.Of(a.game.Schema)
	_, err := fmt.Fprintf(a.stdout, "%s %s\ngame      %s, version %s\nengine    Tickwire %s\nprotocol  %d\nbuilt     %s %s/%s\n",
		programName(), program, printable(game.Game), printable(cmp.Or(game.Version, "not set")),
		engine, wire.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// programVersion is the main module's version, or else the revision that it was built from.
func programVersion(build *debug.BuildInfo) string {
	if v := build.Main.Version; v != "" && v != unstamped {
		return v
	}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	return unstamped
}

// engineVersion differs from the program's for a game in a module of its own.
func engineVersion(build *debug.BuildInfo) string {
	for _, module := range build.Deps {
		if module.Path == reflect.TypeFor[tickwire.Game]().PkgPath() {
			return cmp.Or(cmp.Or(module.Replace, module).Version, unstamped)
		}
	}
	return programVersion(build)
}
