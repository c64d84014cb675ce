package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// createRecording opens the file of a server's recording. An earlier one is first renamed, since
// a server is often started again by a supervisor after a crash. Its new path is returned as kept.
func createRecording(path string) (file *os.File, kept string, err error) {
	mode := fs.FileMode(0o666)
	if earlier, err := os.Stat(path); err == nil && earlier.Mode().IsRegular() && earlier.Size() > 0 {
		mode = earlier.Mode().Perm()
		kept, err = setAside(path, earlier)
		if err != nil {
			return nil, "", fmt.Errorf("cannot keep the earlier --record %s under another name, so move or delete it: %w", path, err)
		}
	}
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return nil, kept, usagef("--record takes a file that can be written: %w", err)
	}
	return file, kept, nil
}

// setAside gives a file an unused name that tells when it was last written. A link to it stays.
func setAside(path string, info fs.FileInfo) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(filepath.Base(path), extension)
	aside, err := os.CreateTemp(filepath.Dir(path), stem+info.ModTime().UTC().Format(".20060102T150405Z-*")+extension)
	if err != nil {
		return "", err
	}
	aside.Close()
	if err := os.Rename(path, aside.Name()); err != nil {
		return "", errors.Join(err, os.Remove(aside.Name()))
	}
	return aside.Name(), nil
}

// heldFile leaves a file as it was until the match has started. What is written before that stays in
// memory, and is bounded by how long a match waits for its bots.
type heldFile struct {
	file *os.File
	// started may be set while another goroutine writes.
	started  atomic.Bool
	held     []byte
	released bool
}

func (h *heldFile) Write(p []byte) (int, error) {
	if !h.started.Load() {
		h.held = append(h.held, p...)
		return len(p), nil
	}
	if err := h.release(); err != nil {
		return 0, err
	}
	return h.file.Write(p)
}

// release replaces the file's content with what was held, unless it has done so already.
func (h *heldFile) release() error {
	if h.released {
		return nil
	}
	h.released = true
	if info, err := h.file.Stat(); err == nil && info.Mode().IsRegular() {
		if err := h.file.Truncate(0); err != nil {
			return err
		}
	}
	_, err := h.file.Write(h.held)
	return err
}
