package cli

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/match/internal/hosting"
)

type serveOptions struct {
	serverOptions
	record string
}

func (a *app) serveCommand() *cobra.Command {
	c := &serveOptions{serverOptions: newServerOptions()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a dedicated server",
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), c) },
	}
	f := cmd.Flags()
	addressFlag(f, &c.host.Addr, "listen", "the UDP address to serve on; port 0 picks a free one")
	countFlag(f, &c.host.Server.WaitFor, "wait-for", 0, math.MaxInt32, "start once so many clients are in")
	countFlag(f, &c.host.Server.Ticks, "ticks", 0, math.MaxInt32, "end after so many ticks (default when stopped)")
	seedFlag(f, &c.host.Server.Seed)
	recordFlag(f, &c.record)
	countFlag(f, &c.host.Server.Limits.Peers, "max-peers", 1, math.MaxInt32, "refuse further players as full")
	a.serverFlags(cmd, &c.serverOptions)
	return cmd
}

func (c *serveOptions) checkWaitFor() error {
	conns := c.host.QUIC.MaxConns
	if c.host.WebSocket.Addr != "" {
		conns += min(conns, math.MaxInt32-conns) // each listener admits as many
	}
	if room := min(c.host.Server.Limits.Peers, conns); c.host.Server.WaitFor > room {
		return usagef("--wait-for takes at most the %d that --max-peers and --max-conns admit, not %d", room, c.host.Server.WaitFor)
	}
	return nil
}

// checkFiles finds a bad path before any file is touched.
func (c *serveOptions) checkFiles() error {
	if c.record != "" && samePath(c.record, c.readyFile) {
		return usagef("--ready-file takes another file than the recording, not %s", c.readyFile)
	}
	if err := probeFile(c.record); err != nil {
		return usagef("--record takes a file that can be written: %w", err)
	}
	return c.checkReadyFile()
}

// startHost opens the recording only once the server listens, so that a failed start leaves an
// earlier recording alone.
func (a *app) startHost(ctx context.Context, c *serveOptions) (*hosting.Host, error) {
	if err := c.checkFiles(); err != nil {
		return nil, err
	}
	host, err := hosting.Start(ctx, a.game, c.host)
	if err != nil {
		return nil, explainListenError(err)
	}
	err = a.recordServer(host, c.record, c.recordInputs)
	if err == nil {
		err = a.announce(&c.serverOptions, &host.Site)
	}
	if err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return host, nil
}

func (a *app) serve(ctx context.Context, c *serveOptions) error {
	if err := cmp.Or(c.checkWaitFor(), checkRecordInputs(c.recordInputs, "--record FILE", c.record)); err != nil {
		return err
	}
	if err := a.prepareServer(&c.serverOptions); err != nil {
		return err
	}
	defer c.reloadAtHangup()()
	host, err := a.startHost(ctx, c)
	if err != nil {
		return err
	}
	bar := a.newProgress("serve", c.host.Server.Ticks, c.asJSON)
	result, err := host.Run(ctx, bar.set)
	bar.finish()
	err = errors.Join(err, host.Close()) // this ends the recording, before printing can fail or wait
	report := a.newServeReport(result)
	if c.asJSON {
		return errors.Join(err, a.printJSON(report))
	}
	report.print(a.stdout)
	return err
}
