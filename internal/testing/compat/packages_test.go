package compat_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/tickwire/tickwire"

// publicPackages maps each package that a game may import to what a template of go list says of it.
func publicPackages(t *testing.T, template string) map[string]string {
	list := exec.Command("go", "list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}} `+template+"{{end}}", module+"/...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	private := regexp.MustCompile(`/(internal|bench|examples)(/|$)`)
	packages := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if path, rest, _ := strings.Cut(line, " "); !private.MatchString(path) {
			packages[path] = strings.TrimSpace(rest)
		}
	}
	require.Contains(t, packages, module+"/match")
	require.Contains(t, packages, module+"/match/cli")
	return packages
}

func TestOnlyTheCommandLineAndTwoAdaptersLinkNATSCobraAndPrometheus(t *testing.T) {
	adapters := map[string]string{"github.com/nats-io/": "/rooms/natsdir", "github.com/spf13/": "/match/cli", "github.com/prometheus/": "/rooms/metrics"}
	for path, imports := range publicPackages(t, `{{join .Deps " "}}`) {
		for heavy, adapter := range adapters {
			assert.Equal(t, path == module+"/match/cli" || path == module+adapter, strings.Contains(imports, heavy), "whether %s links %s", path, heavy)
		}
	}
}

func TestEveryPublicPackageHasADocCommentAndAnExampleThatRuns(t *testing.T) {
	for path, about := range publicPackages(t, "{{.Dir}}|{{.Doc}}") {
		dir, doc, _ := strings.Cut(about, "|")
		assert.NotEmpty(t, doc, "%s has no doc comment", path)
		files, err := filepath.Glob(filepath.Join(dir, "example*_test.go"))
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(files, func(file string) bool {
			source, err := os.ReadFile(file)
			return err == nil && strings.Contains(string(source), "// Output:")
		}), "%s has no example with an output", path)
	}
}
