package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/rooms/natsdir"
)

func (a *app) host(ctx context.Context, c *hostOptions) error {
	stopping, stop := a.secondSignal()
	defer stop()
	if err := cmp.Or(c.check(), checkRecordInputs(c.recordInputs, "--record-dir DIR", c.rooms.RecordDir), a.chooseFillers(c)); err != nil {
		return err
	}
	if err := a.prepareServer(&c.serverOptions); err != nil {
		return err
	}
	config := &c.rooms.Rooms
	config.Server, c.rooms.About = c.host.Server, replay.About{Note: "a room", Bots: a.botNames(), Inputs: c.recordInputs}
	if c.rooms.RecordDir != "" {
		if err := makeRecordDir(c.rooms.RecordDir); err != nil {
			return err
		}
	}
	if c.outcomes != "" {
		file, err := os.OpenFile(c.outcomes, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return usagef("--outcomes takes a file that can be written: %w", err)
		}
		defer file.Close()
		config.Outcomes = file
	}
	if c.nats.URL != "" {
		conn, err := a.connectNATS(ctx, c.nats)
		if err != nil {
			return err
		}
		defer conn.Close()
		config.Directory, err = natsdir.New(conn.NATS(), a.game.Schema.Game())
		if err != nil {
			return err
		}
	}
	for _, configure := range a.configureRooms {
		configure(config)
	}
	c.host.Server = config.Server
	defer c.reloadAtHangup()()
	return a.runHost(ctx, stopping, c)
}

// runHost drains once the context draining ends, and stops the rooms once stopping does.
func (a *app) runHost(draining, stopping context.Context, c *hostOptions) error {
	host, err := hosting.StartRooms(a.game, c.host, c.rooms)
	if err != nil {
		return explainListenError(err)
	}
	running, stop := context.WithCancel(stopping)
	defer stop()
	announceErr := a.announce(&c.serverOptions, &host.Site)
	if announceErr != nil {
		stop()
	}
	defer context.AfterFunc(draining, func() {
		host.Drain()
		if s := host.Stats(); s.Waiting+s.Playing > 0 {
			printFact(a.stderr, "draining", "for up to %v, with %d playing and %d waiting; a second signal stops these rooms", c.drainFor, s.Playing, s.Waiting)
		}
		select {
		case <-time.After(c.drainFor):
			stop()
		case <-running.Done():
		}
	})()
	stats, rejects, err := host.Run(running)
	if announceErr != nil {
		return announceErr
	}
	report := a.newHostReport(stats, rejects)
	if c.asJSON {
		return errors.Join(err, a.printJSON(report))
	}
	report.print(a.stdout)
	return err
}

// secondSignal returns a context that ends at the second Ctrl-C or SIGTERM. A third then ends the process.
func (a *app) secondSignal() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	if !a.ownsSignals {
		return ctx, cancel
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer cancel()
		defer signal.Stop(signals)
		for range 2 {
			select {
			case <-signals:
			case <-ctx.Done():
			}
		}
	}()
	return ctx, cancel
}

type hostReport struct {
	Game         string                   `json:"game"`
	Rooms        uint64                   `json:"rooms"`
	RoomsFailed  uint64                   `json:"rooms_failed"`
	Joined       uint64                   `json:"joined"`
	Ticks        uint64                   `json:"ticks"`
	SkippedTicks uint64                   `json:"skipped_ticks"`
	TickTimes    tickTimes                `json:"tick_us"`
	Disconnects  map[netsys.Reason]uint64 `json:"disconnects"`
	Refusals     map[string]uint64        `json:"refusals"`
	BytesSent    uint64                   `json:"bytes_sent"`
	Faults       uint64                   `json:"faults"`
}

func (a *app) newHostReport(s rooms.Stats, rejects monitor.Rejects) hostReport {
	return hostReport{
		Game: a.game.Schema.Game(), Rooms: s.Started, RoomsFailed: s.Failed, Joined: s.Joined, Ticks: s.Ticks, SkippedTicks: s.SkippedTicks,
		TickTimes: newTickTimes(s.TickTime), Disconnects: s.Disconnects, Refusals: rejects.Refusals, BytesSent: s.BytesSent, Faults: s.Faults,
	}
}

func (r hostReport) print(w io.Writer) {
	printFact(w, "rooms", "%s started, %s failed", text.Grouped(r.Rooms), text.Grouped(r.RoomsFailed))
	printFact(w, "joined", "%s", text.Grouped(r.Joined))
	printFact(w, "ticks", "%s played, %s skipped", text.Grouped(r.Ticks), text.Grouped(r.SkippedTicks))
	printFact(w, "tick time", "%v", r.TickTimes)
	printFact(w, "host sent", "%s", byteSize(float64(r.BytesSent)))
	printFact(w, "disconnects", "%s", byReason(r.Disconnects))
	printFact(w, "turned away", "%s", byReason(r.Refusals))
	printFaults(w, r.Faults)
}
