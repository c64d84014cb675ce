//go:build unix

package fanoutbench

import (
	"syscall"
	"time"
)

// processCPU returns the user and system time of all this process's threads, without its children.
func processCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
