package admission

import (
	"cmp"
	"fmt"

	"github.com/tickwire/tickwire/internal/base/defaults"
)

// Limits are a listener's limits, as each transport's ServerConfig describes them.
type Limits struct {
	MaxConns, MaxHandshakes, MaxAddressPending, MaxAddressDials, MaxBacklog int
}

// ApplyDefaults refuses a negative limit, and replaces each zero with its default.
func (l *Limits) ApplyDefaults() error {
	if min(l.MaxConns, l.MaxHandshakes, l.MaxBacklog) < 0 {
		return fmt.Errorf("a limit is negative (MaxConns %d, MaxHandshakes %d, MaxBacklog %d): use 0 for the default",
			l.MaxConns, l.MaxHandshakes, l.MaxBacklog)
	}
	if min(l.MaxAddressPending, l.MaxAddressDials) < 0 {
		return fmt.Errorf("a limit is negative (MaxAddressPending %d, MaxAddressDials %d): use 0 for the default",
			l.MaxAddressPending, l.MaxAddressDials)
	}
	l.MaxAddressPending = cmp.Or(l.MaxAddressPending, defaults.MaxAddressPending)
	l.MaxAddressDials = cmp.Or(l.MaxAddressDials, defaults.MaxAddressDials)
	l.MaxConns = cmp.Or(l.MaxConns, defaults.MaxConns)
	l.MaxHandshakes = cmp.Or(l.MaxHandshakes, defaults.MaxHandshakes)
	l.MaxBacklog = cmp.Or(l.MaxBacklog, defaults.MaxBacklog)
	return nil
}
