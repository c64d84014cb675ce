package browsertest

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// BuildWasm runs web/build on a main package, by its path within the module, and returns the folder. It skips the test under -short.
func BuildWasm(t testing.TB, pkg string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("building WebAssembly is too slow for -short")
	}
	const module = "github.com/tickwire/tickwire/"
	dir := t.TempDir()
	out, err := exec.CommandContext(t.Context(), "go", "run", module+"web/build", "-o", dir, module+pkg).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return dir
}
