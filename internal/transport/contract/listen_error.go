package contract

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
)

// Windows's sockets have error numbers of their own, which match none of package syscall's names.
const wsaeacces, wsaeaddrinuse syscall.Errno = 10013, 10048

// ListenError explains why a listener could not bind addr. network is "udp" or "tcp".
func ListenError(network, addr string, err error) error {
	protocol := strings.ToUpper(network)
	switch errno, _ := errors.AsType[syscall.Errno](err); errno {
	case syscall.EADDRINUSE, wsaeaddrinuse:
		return fmt.Errorf("cannot listen on %s: %w; stop what uses that %s port, or choose another", addr, errno, protocol)
	case syscall.EACCES, wsaeacces:
		return fmt.Errorf("cannot listen on %s: %w; that %s port is reserved or needs privileges, so choose another", addr, errno, protocol)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("cannot listen on %q: %w; give a local address and a port, as in :4433", addr, e.Err)
	}
	return err
}
