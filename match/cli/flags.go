package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// checked is a flag's value that knows what it accepts. The helpers below take a flag's default
// from the variable that they are given.
type checked[T any] struct {
	target *T
	kind   string // stands for the value in the help
	wants  string // completes "--flag takes …"
	parse  func(string) (T, bool)
}

func (c checked[T]) Type() string    { return c.kind }
func (c checked[T]) accepts() string { return c.wants }

func (c checked[T]) String() string {
	if text := fmt.Sprint(*c.target); text != "0s" {
		return text
	}
	return "0" // which the help leaves out
}

func (c checked[T]) Set(text string) error {
	v, ok := c.parse(text)
	if !ok {
		return errors.New("want " + c.wants)
	}
	*c.target = v
	return nil
}

// countFlag takes a whole number from low to high.
func countFlag(f *pflag.FlagSet, p *int, name string, low, high int, usage string) {
	f.Var(checked[int]{p, "N", fmt.Sprintf("a whole number from %d to %d", low, high), func(s string) (int, bool) {
		n, err := strconv.Atoi(s)
		return n, err == nil && n >= low && n <= high
	}}, name, usage)
}

// rateFlag takes a share, as 0.05 or 5%.
func rateFlag(f *pflag.FlagSet, p *float64, name, usage string) {
	f.Var(checked[float64]{p, "RATE", "a rate from 0 to 1, such as 0.05 or 5%", func(s string) (float64, bool) {
		r, ok := parseRate(s)
		return r, ok && r >= 0 && r <= 1
	}}, name, usage)
}

func parseRate(s string) (float64, bool) {
	number, percent := strings.CutSuffix(s, "%")
	r, err := strconv.ParseFloat(number, 64)
	if percent {
		r /= 100
	}
	return r, err == nil
}

// timeFlag takes a time that is not negative, as 50ms.
func timeFlag(f *pflag.FlagSet, p *time.Duration, name, usage string) {
	f.Var(checked[time.Duration]{p, "TIME", "a time from 0 with its unit, such as 50ms or 2s", parseTime}, name, usage)
}

func parseTime(s string) (time.Duration, bool) {
	d, err := time.ParseDuration(s)
	return d, err == nil && d >= 0
}

// spanFlag takes a time from low to high.
func spanFlag(f *pflag.FlagSet, p *time.Duration, name string, low, high time.Duration, usage string) {
	f.Var(checked[time.Duration]{p, "TIME", fmt.Sprintf("a time with its unit, from %v to %v", low, high), func(s string) (time.Duration, bool) {
		d, err := time.ParseDuration(s)
		return d, err == nil && d >= low && d <= high
	}}, name, usage)
}

// sizeFlag takes a number of bytes from low, with or without a unit.
func sizeFlag(f *pflag.FlagSet, p *int, name string, low int, usage string) {
	wants := fmt.Sprintf("a number of bytes from %d and below 2GiB, such as 20000, 20kB or 1MiB", low)
	f.Var(checked[int]{p, "BYTES", wants, func(s string) (int, bool) {
		n, ok := parseSize(s)
		return n, ok && n >= low
	}}, name, usage)
}

func parseSize(s string) (int, bool) {
	number := strings.TrimRight(s, "kKMGiB")
	units := map[string]float64{"": 1, "B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30}
	unit, known := units[strings.ToUpper(s[len(number):])]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= unit
	return int(n), known && err == nil && (n == 0 || n >= 1) && n <= math.MaxInt32
}

// addressFlag takes a host, which may be left out, and a port.
func addressFlag(f *pflag.FlagSet, p *string, name, usage string) {
	f.Var(checked[string]{p, "ADDR", "a host and a port, such as 127.0.0.1:7777 or :7777", func(s string) (string, bool) {
		return s, isAddress(s)
	}}, name, usage)
}

func isAddress(s string) bool {
	_, port, err := net.SplitHostPort(s)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	return err == nil
}

// pathFlag refuses an empty path, which is a script's unset variable and must not pass for no flag.
func pathFlag(f *pflag.FlagSet, p *string, name, usage string) {
	f.Var(checked[string]{p, "FILE", "the path of a file", func(s string) (string, bool) { return s, s != "" }}, name, usage)
}

// dirFlag is pathFlag for a folder.
func dirFlag(f *pflag.FlagSet, p *string, name, usage string) {
	f.Var(checked[string]{p, "DIR", "the path of a folder", func(s string) (string, bool) { return s, s != "" }}, name, usage)
}

// choiceFlag takes one of a few words.
func choiceFlag[T ~string](f *pflag.FlagSet, p *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, c := range choices {
		words[i] = string(c)
	}
	f.Var(checked[T]{p, strings.Join(words, "|"), oneOf(words), func(s string) (T, bool) {
		return T(s), slices.Contains(words, s)
	}}, name, usage)
}

// oneOf lists words as "a, b or c".
func oneOf(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}

func jsonFlag(f *pflag.FlagSet, p *bool) {
	f.BoolVar(p, "json", false, "print the result as JSON alone")
}

const logLevelFlag = "log-level"

func levelFlag(f *pflag.FlagSet, level *slog.LevelVar) {
	name := "warn"
	f.Var(checked[string]{&name, "LEVEL", "debug, info, warn or error", func(s string) (string, bool) {
		return s, level.UnmarshalText([]byte(s)) == nil
	}}, logLevelFlag, "log from this level up: debug, info, warn or error")
}
