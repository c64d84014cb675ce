package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// resultWriter is standard output. It keeps its first error, which fails the command, so the code
// that prints a result need not check each line.
type resultWriter struct {
	out io.Writer
	// logs is flushed first, so that on a terminal the result follows the progress.
	logs *logQueue
	err  error
}

func (w *resultWriter) Write(p []byte) (n int, _ error) {
	if w.err == nil {
		w.logs.flush()
		n, w.err = w.out.Write(p)
	}
	return n, w.err
}

// printJSON writes a result as one line.
func (a *app) printJSON(result any) error {
	if err := json.NewEncoder(a.stdout).Encode(result); err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	return nil
}

// printable keeps text from a peer or a file from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}

// byteSize writes a number of bytes as 12.3 kB.
func byteSize(n float64) string {
	if n < 1000 {
		return strconv.FormatFloat(n, 'f', 0, 64) + " B"
	}
	for _, unit := range []string{"kB", "MB"} {
		n /= 1000
		if n < 1000 {
			return fmt.Sprintf("%.1f %s", n, unit)
		}
	}
	return fmt.Sprintf("%.1f GB", n/1000)
}
