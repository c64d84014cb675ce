package cli

import (
	"cmp"
	"io"
	"time"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/netsys"
)

type botsReport struct {
	Bots        int                      `json:"bots"`
	Joined      int                      `json:"joined"`
	Converged   bool                     `json:"converged"`
	Interrupted bool                     `json:"interrupted"`
	Reason      string                   `json:"reason"`
	WallSeconds float64                  `json:"wall_seconds"`
	Disconnects map[netsys.Reason]uint64 `json:"disconnects"`
	Resumes     int                      `json:"resumes"`
	Lanes       map[player.Lane]uint64   `json:"lanes"`
	Rooms       int                      `json:"rooms"`

	PredictedTicks uint64 `json:"predicted_ticks"`
	Corrections    uint64 `json:"corrections"`
	Faults         uint64 `json:"faults"`
}

func newBotsReport(players []*player.Player, wall time.Duration, interrupted bool) botsReport {
	r := botsReport{
		Bots: len(players), Converged: true, Interrupted: interrupted,
		WallSeconds: rounded(wall.Seconds(), 4), Disconnects: map[netsys.Reason]uint64{},
		Lanes: map[player.Lane]uint64{player.LaneQUIC: 0, player.LaneUDP: 0, player.LaneTCP: 0},
	}
	played := map[string]bool{}
	for _, p := range players {
		for _, room := range p.Rooms {
			played[room] = true
		}
		r.Converged = r.Converged && p.Converged()
		r.Resumes += p.Resumes
		for _, reason := range p.Disconnects {
			r.Disconnects[reason]++
		}
		if !p.Joined() {
			continue
		}
		r.Joined++
		r.Lanes[p.Lane]++
		if p.Client == nil { // it hangs
			continue
		}
		if p.Err == nil {
			r.Reason = cmp.Or(r.Reason, p.Client.Disconnected().Detail)
		}
		stats := p.Client.Stats()
		r.PredictedTicks += stats.PredictedTicks
		r.Corrections += stats.Corrections
		r.Faults += stats.Faults
	}
	r.Rooms = len(played)
	return r
}

func (r botsReport) print(w io.Writer) {
	printFact(w, "bots", "%s of %s joined, for %.2f s", text.Grouped(r.Joined), text.Grouped(r.Bots), r.WallSeconds)
	if r.Rooms > 0 {
		printFact(w, "rooms", "%s", text.Grouped(r.Rooms))
	}
	if r.Reason != "" {
		printFact(w, "ended", "%s", r.Reason)
	}
	printFact(w, "disconnects", "%s", byReason(r.Disconnects))
	if r.Lanes[player.LaneQUIC] == 0 {
		printFact(w, "lanes", "%s", byReason(r.Lanes))
	}
	if r.Resumes > 0 {
		printFact(w, "resumes", "%s", text.Grouped(r.Resumes))
	}
	printPrediction(w, r.PredictedTicks, r.Corrections)
	printFaults(w, r.Faults)
	if r.Interrupted && !r.Converged {
		printFact(w, "converged", "not checked: the bots left before the end")
	} else {
		printFact(w, "converged", "%s", yesOrNo(r.Converged))
	}
}
