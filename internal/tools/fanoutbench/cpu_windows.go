package fanoutbench

import (
	"syscall"
	"time"
)

// processCPU returns the user and system time of all this process's threads, without its children.
func processCPU() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // neither call can fail for the process's own handle
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	span := func(t syscall.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return span(kernel) + span(user)
}
