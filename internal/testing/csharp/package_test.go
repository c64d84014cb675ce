package csharp_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var writeMeta = flag.Bool("write-meta", false, "write the .meta files that the Unity package lacks")

// newMeta derives a GUID from the path. A file that is moved keeps its .meta, and so its GUID.
func newMeta(path string, folder bool) []byte {
	sum := sha256.Sum256([]byte("tickwire/" + path))
	text := fmt.Sprintf("fileFormatVersion: 2\nguid: %x\n", sum[:16])
	if folder {
		text += "folderAsset: yes\n"
	}
	return []byte(text)
}

// Unity cannot write to a package that it has fetched by git, and ignores any file there that has no .meta.
func TestEachFileThatUnitySeesHasAMeta(t *testing.T) {
	guid, owners := regexp.MustCompile(`(?m)^guid: [0-9a-f]{32}$`), map[string]string{}
	require.NoError(t, walkLibrary(func(path string, entry fs.DirEntry) error {
		full := filepath.Join(library, path)
		if strings.Contains(path, "~") || strings.HasPrefix(path, ".") {
			return nil
		}
		if asset, isMeta := strings.CutSuffix(full, ".meta"); isMeta {
			_, err := os.Stat(asset)
			return err
		}
		if _, err := os.Stat(full + ".meta"); err != nil && *writeMeta {
			require.NoError(t, os.WriteFile(full+".meta", newMeta(path, entry.IsDir()), 0o644))
		}
		meta, err := os.ReadFile(full + ".meta")
		require.NoError(t, err, "run this test with -write-meta")
		id := string(guid.Find(meta))
		assert.NotEmpty(t, id, path)
		assert.Empty(t, owners[id], "%s has another file's GUID", path)
		owners[id] = path
		return nil
	}))
	assert.Greater(t, len(owners), 40)
}

// A block that does not quote the sample must say that it has not been run.
func TestThePageQuotesTheSample(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	source := squeeze(string(must(os.ReadFile(library+"/Samples~/Tag/TagPlayer.cs"))) + string(must(os.ReadFile(library+"/Samples~/Shared/ConsoleGame.cs"))))
	blocks := regexp.MustCompile("(?s)```csharp\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile(root+"/docs/unity.md"))), -1)
	require.Greater(t, len(blocks), 2)
	for _, block := range blocks {
		assert.True(t, strings.HasPrefix(block[1], "// Not run") || strings.Contains(source, squeeze(block[1])), "no sample has this block:\n%s", block[1])
	}
}
