package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// python finds one that has Gymnasium: that of .ci/python, or else the one on PATH.
func python(t *testing.T) string {
	home, _ := os.UserHomeDir() // without one, the first path is not found
	for _, program := range []string{filepath.Join(home, ".cache/tickwire/python/bin/python"), "python3"} {
		if exec.Command(program, "-c", "from gymnasium.vector import AutoresetMode").Run() == nil {
			return program
		}
	}
	const why = "it needs Python with Gymnasium 1.2, which .ci/python installs"
	require.Empty(t, os.Getenv("TICKWIRE_REQUIRE_PYTHON"), why)
	t.Skip(why)
	return ""
}

func TestThePythonPackage(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds three games, and trains a policy")
	}
	program, games := python(t), t.TempDir()
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	build := exec.CommandContext(t.Context(), "go", "build", "-o", games, "./cmd/headless", "./examples/tag", "./internal/testing/python/faulty")
	build.Dir = root
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)

	source := filepath.Join(root, "clients/python")
	// Go's test cache knows only the files that this process opens.
	for _, dir := range []string{source, filepath.Join(root, "examples/training")} {
		require.NoError(t, os.CopyFS(t.TempDir(), os.DirFS(dir)))
	}
	for _, module := range []string{"test_envs", "test_failures", "test_policies"} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			run := exec.CommandContext(t.Context(), program, "-m", "unittest", module)
			run.Dir = filepath.Join(source, "tests")
			run.Env = append(os.Environ(), "TICKWIRE_GAMES="+games, "PYTHONPATH="+source, "PYTHONDONTWRITEBYTECODE=1")
			out, err := run.CombinedOutput()
			assert.NoError(t, err, "%s", out)
		})
	}
}
