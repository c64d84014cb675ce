package csharp_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/protocol/csharpgen"
	"github.com/tickwire/tickwire/internal/testing/house"
)

const (
	root    = "../../.."
	library = root + "/clients/csharp"
	// requireVariable, if set, makes a missing runtime a failure.
	requireVariable = "TICKWIRE_REQUIRE_CSHARP"
	// patience is far more than a build or a run takes on a busy machine. Past it the test fails.
	patience = 3 * time.Minute
	// runtimeConfig lets .NET 8 run a program that was built for netstandard2.1.
	runtimeConfig = `{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}`
)

// runtime is what runs the program.
type runtime string

const dotnet, mono runtime = "dotnet", "mono"

var (
	workDir string
	// skipped is why each runtime's tests were skipped.
	skipped sync.Map
)

func TestMain(m *testing.M) {
	var err error
	workDir, err = os.MkdirTemp("", "tickwire-csharp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(workDir)
	m.Run()
	// go test hides what a package that passes prints, so this goes to the terminal if there is one.
	out := os.Stderr
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		out = terminal
	}
	for _, why := range skipped.Range {
		fmt.Fprintln(out, why)
	}
}

var findDotnet = sync.OnceValue(func() string {
	home, _ := os.UserHomeDir()
	for _, path := range []string{"dotnet", filepath.Join(home, ".cache/tickwire/dotnet/lib/dotnet/dotnet")} {
		if sdks, _ := exec.Command(path, "--list-sdks").Output(); strings.Contains("\n"+string(sdks), "\n8.") {
			return path
		}
	}
	return ""
})

func findMono() string {
	path, _ := exec.LookPath("mono")
	path, _ = filepath.EvalSymlinks(path)
	if _, err := os.Stat(filepath.Join(path, "../../lib/mono/4.5/Facades/netstandard.dll")); err != nil {
		return ""
	}
	return path
}

func lacking(t testing.TB, why string) {
	t.Helper()
	require.Empty(t, os.Getenv(requireVariable), why)
	skipped.Store(why, "skipped: "+why)
	t.Skip(why)
}

func dotnetEnv() []string {
	return append(os.Environ(), "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "DOTNET_EnableDiagnostics=0")
}

// build compiles a copy of the sources. Reading them here also lets go test's cache see when they change.
var build = sync.OnceValues(func() (program string, err error) {
	files := map[string][]byte{"out/Tickwire.Tests.runtimeconfig.json": []byte(runtimeConfig)}
	err = walkLibrary(func(path string, entry fs.DirEntry) (err error) {
		if !entry.IsDir() {
			files[path], err = os.ReadFile(filepath.Join(library, path))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	siege, err := buildSiege()
	if err != nil {
		return "", err
	}
	files["Tests~/Generated/Siege.g.cs"], err = exec.Command(siege, "schema", "--csharp").Output()
	if err != nil {
		return "", fmt.Errorf("generating Siege: %w", err)
	}
	for name, manifest := range map[string][]byte{
		"Trial": proto.Manifest(), "Parade": recordedManifest(), "Class": awkwardManifest(), "House": house.NewGame(10).Schema.Manifest(),
	} {
		files["Tests~/Generated/"+name+".g.cs"], err = csharpgen.Generate(manifest)
		if err != nil {
			return "", fmt.Errorf("generating %s: %w", name, err)
		}
	}
	for path, content := range files {
		path = filepath.Join(workDir, path)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // writing then fails
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, findDotnet(), "build", "Tests~", "-c", "Release", "-o", "out", "--disable-build-servers", "-m:1", "-p:RunAnalyzers=false")
	cmd.Dir, cmd.Env = workDir, dotnetEnv()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the C#: %w\n%s", err, out)
	}
	return filepath.Join(workDir, "out/Tickwire.Tests.dll"), nil
})

// walkLibrary visits the package's files and folders, but not what a build has left.
func walkLibrary(visit func(path string, entry fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(library), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case path == "Build~":
			return fs.SkipDir
		}
		return visit(path, entry)
	})
}

// command prepares a run of the program, which ends with the test. It skips the test if the runtime is missing.
func (r runtime) command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if testing.Short() {
		t.Skip("building the C# is slow")
	}
	host := findDotnet()
	if host == "" {
		lacking(t, "the tests of the C# client need the .NET 8 SDK")
	}
	if r == mono {
		host = findMono()
	}
	if host == "" {
		lacking(t, "the tests of the C# client on Mono need Debian's mono-devel, or its like")
	}
	program, err := build()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, host, append([]string{program}, args...)...)
	cmd.Env = dotnetEnv()
	return cmd
}

// run returns the lines that the program prints.
func (r runtime) run(t testing.TB, args ...string) []string {
	t.Helper()
	out, err := r.command(t, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func onBoth(t *testing.T, test func(*testing.T, runtime)) {
	for _, r := range []runtime{dotnet, mono} {
		t.Run(string(r), func(t *testing.T) { test(t, r) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
