package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestSchemaCheckReadsItsOwnOutputHoweverAShellSavedIt(t *testing.T) {
	manifest := call(t, "schema").stdout
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(manifest, "\n", "\r\n"))
	require.NoError(t, err)
	for _, text := range []string{manifest, "\uFEFF" + manifest, wide} {
		e := call(t, "schema --json --check", fileWith(t, text))
		assert.Zero(t, e.status, e.stderr)
		assert.JSONEq(t, `{"compatible": true, "breaks": []}`, e.stdout)
	}
}

func TestSchemaCheckListsWhatWouldBreak(t *testing.T) {
	old := testgame.New()
	rpc.Message[int32](old.Schema, "Chat", rpc.Reliable)
	replica.Declare[struct{ Fuel int32 }](old.Schema, "Tank")
	e := call(t, "schema --check", fileWith(t, callWith(t.Context(), old, "schema").stdout))
	e.failsWith(t, 1, "would break clients")
	assert.Contains(t, e.stdout, "method Chat is gone")
	assert.Contains(t, e.stdout, "component Tank is missing")
}

func TestSchemaCheckRefusesAHugeFile(t *testing.T) {
	const start = `{"format":1,"game":"runners","components":[{}],`
	call(t, "schema --check", fileWith(t, start+`"methods":[`+strings.Repeat("{},", 2_000_000)+"{}]}")).failsWith(t, 2, "too large")
	call(t, "schema --check", fileWith(t, start+`"version":"`+strings.Repeat("x", 33<<20)+`"}`)).failsWith(t, 2, "up to 32 MiB")
}

func TestSchemaCheckRefusesOtherFiles(t *testing.T) {
	for _, text := range []string{"", "{}", "[1]", "\x00\xff"} {
		call(t, "schema --check", fileWith(t, text)).failsWith(t, 2, "--check", "not a manifest")
	}
}

func TestSchemaPrintsCSharpButNotAlongWithAnotherForm(t *testing.T) {
	e := call(t, "schema --csharp")
	assert.Zero(t, e.status, e.stderr)
	assert.Contains(t, e.stdout, "Client : NetworkClient<")
	call(t, "schema --csharp --json").failsWith(t, 2, "neither --check nor --json")
	call(t, "schema --csharp --check", fileWith(t, "{}")).failsWith(t, 2, "neither --check nor --json")
}
