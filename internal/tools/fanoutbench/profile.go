package fanoutbench

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
)

// profiler writes one CPU profile at a time.
type profiler struct{ file *os.File }

// switchTo ends the profile in progress and, unless path is empty, starts another.
func (p *profiler) switchTo(path string) (err error) {
	if p.file != nil {
		pprof.StopCPUProfile()
		err, p.file = p.file.Close(), nil
	}
	if path == "" || err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("cannot write a profile: %w", err)
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return errors.Join(err, file.Close())
	}
	p.file = file
	return nil
}
