package contract

import (
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The errors are made by hand, as no one system gives them all.
func TestABusyOrReservedPortGetsItsAdviceOnEverySystem(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.EADDRINUSE: "stop what uses that UDP port", 10048: "stop what uses that UDP port",
		syscall.EACCES: "needs privileges", 10013: "needs privileges",
	} {
		err := ListenError("udp", ":443", &net.OpError{Op: "listen", Net: "udp", Err: os.NewSyscallError("bind", errno)})
		assert.ErrorContains(t, err, want)
		assert.ErrorIs(t, err, errno)
	}
}
