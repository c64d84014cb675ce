package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/match/internal/report"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys/schema"
)

func recordFlag(f *pflag.FlagSet, p *string) {
	pathFlag(f, p, "record", "write the match here as it goes, for the replay command")
}

// recordInputsFlag gives way to a game's setting of the same name, so it must be added after those.
func recordInputsFlag(f *pflag.FlagSet, p *bool) {
	own := &pflag.FlagSet{}
	own.BoolVar(p, "record-inputs", false, "add to the recording all that reached the server, for replay --resimulate")
	f.AddFlagSet(own)
}

func checkRecordInputs(inputs bool, flag, path string) error {
	if inputs && path == "" {
		return usagef("--record-inputs adds to a recording, so it needs %s", flag)
	}
	return nil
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

// matchFiles is the --record and --report of a match. A report is made from a recording, which
// without --record is a temporary one.
type matchFiles struct {
	record, report string
	levels         floorplan.Levels
	// out is nil unless the match is recorded.
	out *heldFile
	// existed is set if there was a file at the recording's path before.
	existed bool
}

func (m *matchFiles) flags(f *pflag.FlagSet) {
	recordFlag(f, &m.record)
	reportFlag(f, &m.report)
}

// open returns where to record, which is nil for nowhere.
func (m *matchFiles) open(s *schema.Schema) (_ io.Writer, err error) {
	m.levels = floorplan.Of(s)
	if err := checkReport(m.report, m.record); err != nil {
		return nil, err
	}
	if info, err := os.Stat(m.record); err == nil && m.report != "" && !info.Mode().IsRegular() {
		return nil, usagef("--record takes an ordinary file when --report is to be made from it, not %s", m.record)
	}
	var file *os.File
	switch {
	case m.record != "":
		_, missing := os.Lstat(m.record)
		m.existed = missing == nil
		file, err = os.OpenFile(m.record, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return nil, usagef("--record takes a file that can be written: %w", err)
		}
	case m.report != "":
		file, err = os.CreateTemp("", "tickwire-*.twr")
		if err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	m.out = &heldFile{file: file}
	return m.out, nil
}

// start lets the recording replace an earlier one.
func (m *matchFiles) start() {
	if m.out != nil {
		m.out.started.Store(true)
	}
}

// salvage finishes the files of a match that failed, unless it never started.
func (m *matchFiles) salvage() error {
	if m.out == nil || !m.out.started.Load() {
		return nil
	}
	return m.finish(nil)
}

// finish writes the report, if one is wanted, from as much as was recorded.
func (m *matchFiles) finish(recordErr error) error {
	if m.out == nil {
		return nil
	}
	if !m.out.started.Swap(true) { // the match was stopped before its first tick
		recordErr = errors.Join(recordErr, m.out.release())
	}
	err := errors.Join(recordErr, m.out.file.Close())
	if m.report == "" {
		return err
	}
	file, openErr := os.Open(m.out.file.Name())
	if openErr != nil {
		return errors.Join(err, openErr)
	}
	defer file.Close()
	_, survey, readErr := readSurvey(file)
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	return errors.Join(err, writeMatchReport(m.report, survey, m.levels))
}

// discard removes a recording that was temporary, or was created for a match that never started.
func (m *matchFiles) discard() {
	if m.out == nil {
		return
	}
	m.out.file.Close()
	if m.record == "" || !m.existed && !m.out.started.Load() {
		_ = os.Remove(m.out.file.Name()) // a file that stays does no harm
	}
}

// recordServer does nothing if path is empty.
func (a *app) recordServer(host *hosting.Host, path string, inputs bool) error {
	if path == "" {
		return nil
	}
	file, kept, err := createRecording(path)
	if kept != "" {
		printFact(a.stderr, "kept", "the earlier recording as %s", kept)
	}
	if err != nil {
		return err
	}
	return host.Record(file, replay.About{Note: "a dedicated server", Bots: a.botNames(), Inputs: inputs})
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

func writeMatchReport(path string, survey *report.Survey, levels floorplan.Levels) error {
	return writeReport(path, func() ([]byte, error) { return survey.Page(levels) })
}

func writeFanoutReport(path string, sweep []fanoutbench.Result) error {
	return writeReport(path, func() ([]byte, error) { return report.Fanout(sweep) })
}
