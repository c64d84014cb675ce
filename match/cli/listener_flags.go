package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/base/defaults"
)

// listenerFlags adds serve's limits for each address. It also gives the listener the token secret, so
// that the clients of an earlier process learn of a restart at once.
func (a *app) listenerFlags(cmd *cobra.Command, c *serveOptions) {
	f, q := cmd.Flags(), &c.host.QUIC
	q.MaxAddressPending, q.MaxAddressDials = defaults.MaxAddressPending, defaults.MaxAddressDials
	countFlag(f, &q.MaxAddressPending, "max-address-pending", 1, math.MaxInt32, "refuse an address while so many of its connections are still joining")
	countFlag(f, &q.MaxAddressDials, "max-address-dials", 1, math.MaxInt32, "refuse an address that makes more connections a minute")
	a.onTokenSecret = func(secret []byte) { q.ResetSecret = secret }
}
