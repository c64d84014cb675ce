package cli

import (
	"fmt"
	"io"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match"
)

type matchReport struct {
	Game        string      `json:"game"`
	Net         match.Net   `json:"net"`
	Seed        uint64      `json:"seed"`
	Bots        int         `json:"bots"`
	Ticks       int         `json:"ticks"`
	WallSeconds float64     `json:"wall_seconds"`
	Reason      string      `json:"reason"`
	Interrupted bool        `json:"interrupted"`
	Converged   bool        `json:"converged"`
	StateHash   string      `json:"state_hash"`
	Scores      scores      `json:"scores"`
	Forfeits    forfeitList `json:"forfeits"`
	RPCs        rpcs        `json:"rpcs"`
	TickTimes   tickTimes   `json:"tick_us"`

	DatagramsSent uint64  `json:"datagrams_sent"`
	BytesSent     uint64  `json:"bytes_sent"`
	BytesDown     float64 `json:"bytes_down_per_client_second"`
	BytesUp       float64 `json:"bytes_up_per_client_second"`

	Inputs         uint64 `json:"inputs"`
	LateInputs     uint64 `json:"late_inputs"`
	PredictedTicks uint64 `json:"predicted_ticks"`
	Corrections    uint64 `json:"corrections"`
	Faults         uint64 `json:"faults"`
}

func newMatchReport(game string, c match.Config, r match.Result) matchReport {
	bots := map[components.PeerID]score{}
	for _, p := range r.Players {
		if p.Peer != 0 {
			bots[p.Peer] = score{Bot: p.Name, Kind: p.Kind}
		}
	}
	return matchReport{
		Game: game, Net: c.Net, Seed: c.Seed, Bots: len(r.Players), Ticks: r.Ticks, WallSeconds: rounded(r.Wall.Seconds(), 4),
		Reason: r.Reason, Interrupted: r.Interrupted, Converged: r.Converged, StateHash: r.StateHash,
		Scores: newScores(r.Standings, bots), RPCs: newRPCs(r.Calls), TickTimes: newTickTimes(r.Server.TickTime),
		DatagramsSent: r.Server.Traffic.DatagramsSent, BytesSent: r.Server.Traffic.BytesSent,
		BytesDown: rounded(r.BytesDown, 1), BytesUp: rounded(r.BytesUp, 1),
		Inputs: r.Server.Inputs, LateInputs: r.Server.LateInputs, PredictedTicks: r.PredictedTicks, Corrections: r.Corrections,
		Faults: r.Faults, Forfeits: newForfeitList(r.Players),
	}
}

func (r matchReport) print(w io.Writer) {
	fmt.Fprintf(w, "%s on %s, seed %d: %s played %s in %.2f s (%s)\n",
		printable(r.Game), r.Net, r.Seed, text.Count(r.Bots, "bot", "bots"), text.Count(r.Ticks, "tick", "ticks"), r.WallSeconds, printable(r.Reason))
	r.Scores.print(w)
	r.Forfeits.print(w)
	r.RPCs.print(w)
	fmt.Fprintln(w)
	printFact(w, "tick time", "%v", r.TickTimes)
	printFact(w, "server sent", "%s in all, %s datagrams", byteSize(float64(r.BytesSent)), text.Grouped(r.DatagramsSent))
	printFact(w, "per client", "%s/s down, %s/s up", byteSize(r.BytesDown), byteSize(r.BytesUp))
	if r.Inputs > 0 {
		printFact(w, "inputs", "%s, of which %s late", text.Grouped(r.Inputs), text.Grouped(r.LateInputs))
	}
	printPrediction(w, r.PredictedTicks, r.Corrections)
	printFaults(w, r.Faults)
	printFact(w, "state hash", "%s", r.StateHash)
	printFact(w, "converged", "%s", yesOrNo(r.Converged))
}
