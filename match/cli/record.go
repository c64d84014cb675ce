package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/match/internal/report"
	"github.com/tickwire/tickwire/match/replay"
)

func recordFlag(f *pflag.FlagSet, p *string) {
	pathFlag(f, p, "record", "write the match here as it goes, for the replay command")
}

func reportFlag(f *pflag.FlagSet, p *string) {
	pathFlag(f, p, "report", "write a self-contained HTML report here")
}

// checkReport finds a bad --report path before the work starts. The recording's path is empty if there
// is none.
func checkReport(path, recording string) error {
	if path == "" {
		return nil
	}
	if recording != "" && samePath(path, recording) {
		return usagef("--report takes another file than the recording, not %s", path)
	}
	if err := probeFile(path); err != nil {
		return usagef("--report takes a file that can be written: %w", err)
	}
	return nil
}

func samePath(a, b string) bool {
	fileA, errA := os.Stat(a)
	fileB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(fileA, fileB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

func createRecording(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, usagef("--record takes a file that can be written: %w", err)
	}
	return file, nil
}

// matchFiles is the --record and --report of a match. A report is made from a recording, which
// without --record is a temporary one.
type matchFiles struct {
	record, report string
	file           *os.File
}

func (m *matchFiles) flags(f *pflag.FlagSet) {
	recordFlag(f, &m.record)
	reportFlag(f, &m.report)
}

// open returns where to record, which is nil for nowhere.
func (m *matchFiles) open() (_ io.Writer, err error) {
	if err := checkReport(m.report, m.record); err != nil {
		return nil, err
	}
	if info, err := os.Stat(m.record); err == nil && m.report != "" && !info.Mode().IsRegular() {
		return nil, usagef("--record takes an ordinary file when --report is to be made from it, not %s", m.record)
	}
	switch {
	case m.record != "":
		m.file, err = createRecording(m.record)
	case m.report != "":
		m.file, err = os.CreateTemp("", "tickwire-*.twr")
	default:
		return nil, nil
	}
	return m.file, err
}

// finish writes the report, if one is wanted, from as much as was recorded.
func (m *matchFiles) finish(recordErr error) error {
	if m.file == nil {
		return nil
	}
	err := errors.Join(recordErr, m.file.Close())
	if m.report == "" {
		return err
	}
	file, openErr := os.Open(m.file.Name())
	if openErr != nil {
		return errors.Join(err, openErr)
	}
	defer file.Close()
	_, survey, readErr := readSurvey(file)
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	return errors.Join(err, writeReport(m.report, survey.Page))
}

func (m *matchFiles) discard() {
	if m.file == nil {
		return
	}
	m.file.Close()
	if m.record == "" {
		_ = os.Remove(m.file.Name()) // a temporary file that stays does no harm
	}
}

// recordServer does nothing if path is empty.
func (a *app) recordServer(host *hosting.Host, path string) error {
	if path == "" {
		return nil
	}
	file, err := createRecording(path)
	if err != nil {
		return err
	}
	return host.Record(file, replay.About{Note: "a dedicated server", Bots: a.botNames()})
}

func writeReport(path string, page func() ([]byte, error)) error {
	if path == "" {
		return nil
	}
	html, err := page()
	if err == nil {
		err = writeWhole(path, html)
	}
	if err != nil {
		return fmt.Errorf("cannot write --report %s: %w", path, err)
	}
	return nil
}

func writeFanoutReport(path string, sweep []fanoutbench.Result) error {
	return writeReport(path, func() ([]byte, error) { return report.Fanout(sweep) })
}

// probeFile finds a bad path before the work starts, and leaves the path as it was.
func probeFile(path string) error {
	if path == "" {
		return nil
	}
	_, missing := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	err = file.Close()
	if missing != nil {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
