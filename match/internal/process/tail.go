package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
)

const (
	// maxTail holds the end of a stack trace. What came before is forgotten.
	maxTail = 2 << 10
	// maxStderrPerAnswer is far more standard error than one answer calls for. A program that writes more is killed.
	maxStderrPerAnswer = 16 << 20
)

var errFlood = fmt.Errorf("it wrote more than %d MiB to standard error between two answers", maxStderrPerAnswer>>20)

// tail is the end of a program's standard error.
type tail struct {
	mu   sync.Mutex
	last []byte
	// sinceAnswer is the bytes written since the program's last answer.
	sinceAnswer int
}

func (t *tail) follow(stderr io.Reader, log *slog.Logger, onFlood func()) {
	from, logs := bufio.NewReader(stderr), log.Enabled(context.Background(), slog.LevelInfo)
	for {
		line, err := from.ReadSlice('\n')
		if logs && len(line) > 0 {
			log.Info("stderr", slog.String("text", string(bytes.TrimRight(line, "\r\n"))))
		}
		if !t.add(line) {
			onFlood()
			return
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

func (t *tail) add(text []byte) (withinLimit bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, text...)
	t.last = t.last[max(0, len(t.last)-maxTail):]
	t.sinceAnswer += len(text)
	return t.sinceAnswer <= maxStderrPerAnswer
}

// flooded reports whether maxStderrPerAnswer was passed. If not, it starts the count for the next
// answer.
func (t *tail) flooded() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sinceAnswer <= maxStderrPerAnswer {
		t.sinceAnswer = 0
	}
	return t.sinceAnswer > 0
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(string(t.last), "?"), "\r\n", "\n"))
}
