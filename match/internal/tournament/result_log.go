package tournament

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const (
	// maxLine holds any result many times over. A longer line is damage, and is refused.
	maxLine = 1 << 20
	// syncEvery spares the disk a flush for each short match. Matches that a power failure loses are
	// played again. A kill loses none, since each line is handed to the system at once.
	syncEvery = time.Second

	byteOrderMark = "\uFEFF"
)

// resultLog is results.jsonl, open at its end.
type resultLog struct {
	file   *os.File
	spec   Spec
	synced time.Time
}

// Line is where a result lies in the results.jsonl of an open folder.
type Line struct {
	log   *resultLog
	start int64
	size  int
}

func (l Line) read() (Result, error) {
	line := make([]byte, l.size)
	if _, err := l.log.file.ReadAt(line, l.start); err != nil {
		return Result{}, err
	}
	return l.log.spec.ParseResult(trimLine(line))
}

func openLog(path string, spec Spec, found func(Result, Line)) (_ *resultLog, torn bool, err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, false, err
	}
	l := &resultLog{file: file, spec: spec}
	torn, err = l.read(found)
	if err != nil {
		return nil, false, errors.Join(err, file.Close())
	}
	return l, torn, nil
}

// read leaves the file ready for a new line.
func (l *resultLog) read(found func(Result, Line)) (torn bool, err error) {
	lines := bufio.NewReaderSize(l.file, maxLine)
	for number, start := 1, int64(0); ; number++ {
		line, err := lines.ReadSlice('\n')
		last := errors.Is(err, io.EOF)
		if errors.Is(err, bufio.ErrBufferFull) {
			return false, fmt.Errorf("line %d of %s is over %d MiB, which no result is: delete the line", number, l.file.Name(), maxLine>>20)
		} else if err != nil && !last {
			return false, fmt.Errorf("reading line %d of %s: %w", number, l.file.Name(), err)
		}
		text := trimLine(line)
		if last && cutShort(text) {
			_, err := l.file.Seek(start, io.SeekStart)
			return len(text) > 0, errors.Join(err, l.file.Truncate(start))
		}
		if len(text) > 0 {
			r, err := l.spec.ParseResult(text)
			if err != nil {
				return false, fmt.Errorf("line %d of %s: %s; delete the line to have its match played again", number, l.file.Name(), brief(err))
			}
			found(r, Line{l, start, len(line)})
		}
		start += int64(len(line))
		if last {
			_, err := l.file.WriteString("\n")
			return false, err
		}
	}
}

func trimLine(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
}

// cutShort reports whether text is only the start of a line. A power failure may leave zeros in place
// of the rest, or of just the newline.
func cutShort(text []byte) bool {
	written := bytes.TrimRight(text, "\x00")
	err := json.NewDecoder(bytes.NewReader(written)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || len(written) < len(text) && json.Valid(written)
}

func (l *resultLog) append(r Result) error {
	err := json.NewEncoder(l.file).Encode(r)
	if err == nil && time.Since(l.synced) >= syncEvery {
		l.synced, err = time.Now(), l.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("keeping the result of match %d: %w", r.Index, err)
	}
	return nil
}

func (l *resultLog) close() error { return errors.Join(l.file.Sync(), l.file.Close()) }
