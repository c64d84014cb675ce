package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTextFile holds a manifest of 8,000 methods, indented as schema prints it. A longer file is a usage error.
const maxTextFile = 32 << 20

// readText reads the file that a flag names. It follows a byte-order mark, which is what Windows
// shells put before redirected output.
func readText(flag, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usagef("--%s takes a readable file: %w", flag, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextFile+1))
	if err != nil {
		return nil, usagef("--%s takes a readable file: %w", flag, err)
	}
	if len(text) > maxTextFile {
		return nil, usagef("--%s takes a file of up to %d MiB, and %s is longer", flag, maxTextFile>>20, path)
	}
	return text, nil
}

// writeWhole lets a reader that polls for a file find either nothing or all of it. A pipe, a link
// or a device is written in place, since renaming would replace it.
func writeWhole(path string, content []byte) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, 0o644)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// probeFile finds a bad path before the work starts. It never creates the file, which a script may
// be polling for, and never opens a pipe, whose reader would take the closing for the end.
func probeFile(path string) error {
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		draft, err := os.CreateTemp(filepath.Dir(path), ".tickwire-*")
		if err != nil {
			return &fs.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
		}
		return errors.Join(draft.Close(), os.Remove(draft.Name()))
	case err != nil || info.Mode()&fs.ModeNamedPipe != 0:
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}
