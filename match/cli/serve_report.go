package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/netsys"
)

// announce tells scripts and people how to reach the server.
func (a *app) announce(c *serverOptions, host *hosting.Site) error {
	where := host.Addresses()
	if c.readyFile != "" {
		if err := writeReadyFile(c.readyFile, where); err != nil {
			return err
		}
	}
	admits := "anyone"
	if c.host.Server.Auth != nil {
		admits = "holders of a join token"
	}
	printFact(a.stderr, "serving", "%s on %s (UDP), to %s", a.game.Schema.Game(), where.Addr, admits)
	if where.LobbyURL != "" {
		printFact(a.stderr, "lobby", "%s", where.LobbyURL)
	}
	if w := c.host.WebSocket; w.Addr != "" {
		printFact(a.stderr, "websocket", "%s", describeWebSocket(w, where.WebSocketAddr))
	}
	printFact(a.stderr, "fingerprint", "%s", where.Fingerprint)
	if c.host.Server.Spectators && c.host.Server.Auth != nil && !c.requireRole {
		printFact(a.stderr, "spectators", "a player's token can watch the whole world; --require-role prevents that")
	}
	if where.HTTPAddr != "" {
		printFact(a.stderr, "live page", "http://%s/", where.HTTPAddr)
		if c.host.Wasm != nil {
			printFact(a.stderr, "predicts", "with the game.wasm in %s", cmp.Or(c.wasmDir, "wasm"))
		}
		printFact(a.stderr, "metrics", "http://%s/metrics", where.HTTPAddr)
	}
	if c.host.Server.WaitFor > 0 {
		printFact(a.stderr, "waiting for", "%d to join", c.host.Server.WaitFor)
	}
	a.announceExpiry(host)
	return nil
}

func describeWebSocket(c hosting.WebSocketConfig, addr string) string {
	line := c.URL(addr) + " (TCP and UDP)"
	if c.NoUDP {
		line = c.URL(addr) + " (TCP)"
	}
	if c.Plain {
		line += ", without TLS: let only the proxy reach this TCP port"
	}
	return line
}

func writeReadyFile(path string, where hosting.Addresses) error {
	text, err := json.Marshal(where)
	if err == nil {
		err = writeWhole(path, append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot write --ready-file %s: %w", path, err)
	}
	return nil
}

type serveReport struct {
	Game         string    `json:"game"`
	Ticks        int       `json:"ticks"`
	SkippedTicks uint64    `json:"skipped_ticks"`
	WallSeconds  float64   `json:"wall_seconds"`
	Reason       string    `json:"reason"`
	StateHash    string    `json:"state_hash"`
	TickTimes    tickTimes `json:"tick_us"`
	Scores       scores    `json:"scores"`
	RPCs         rpcs      `json:"rpcs"`

	Joined         uint64                   `json:"joined"`
	Disconnects    map[netsys.Reason]uint64 `json:"disconnects"`
	Refusals       map[string]uint64        `json:"refusals"`
	IgnoredPackets map[string]uint64        `json:"ignored_packets,omitempty"`
	DatagramsSent  uint64                   `json:"datagrams_sent"`
	BytesSent      uint64                   `json:"bytes_sent"`
	Faults         uint64                   `json:"faults"`
}

func (a *app) newServeReport(result hosting.Result) serveReport {
	o, s := result.Outcome, result.Stats
	r := serveReport{
		Game: a.game.Schema.Game(), Ticks: o.Ticks, SkippedTicks: s.SkippedTicks, WallSeconds: rounded(result.Wall.Seconds(), 4),
		Reason: o.Reason, StateHash: o.StateHash, TickTimes: newTickTimes(s.TickTime),
		Scores: newScores(o.Standings, nil), RPCs: newRPCs(s.Calls),
		Joined: s.Joined, Disconnects: s.Disconnects,
		Refusals: result.Rejects.Refusals, IgnoredPackets: result.Rejects.IgnoredPackets,
		DatagramsSent: s.Traffic.DatagramsSent, BytesSent: s.Traffic.BytesSent, Faults: s.Faults,
	}
	// A server knows a bot's kind only from the name that the bots command gives it.
	r.Scores.guessKinds(a.botNames())
	return r
}

func (r serveReport) print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s in %.2f s (%s)\n", printable(r.Game), text.Count(r.Ticks, "tick", "ticks"), r.WallSeconds, printable(r.Reason))
	r.Scores.print(w)
	r.RPCs.print(w)
	if len(r.RPCs) > 0 {
		fmt.Fprintln(w, "These count what the server sent and ran, and not what its clients did.")
	}
	fmt.Fprintln(w)
	printFact(w, "tick time", "%v", r.TickTimes)
	if r.SkippedTicks > 0 {
		printFact(w, "overload", "%s skipped", text.Count(r.SkippedTicks, "tick", "ticks"))
	}
	printFact(w, "server sent", "%s in all, %s datagrams", byteSize(float64(r.BytesSent)), text.Grouped(r.DatagramsSent))
	printFact(w, "joined", "%s", text.Grouped(r.Joined))
	printFact(w, "disconnects", "%s", byReason(r.Disconnects))
	printFact(w, "turned away", "%s", byReason(r.Refusals))
	if r.IgnoredPackets != nil {
		printFact(w, "UDP ignored", "%s", byReason(r.IgnoredPackets))
	}
	printFaults(w, r.Faults)
}
