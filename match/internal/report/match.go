package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/topdown"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

// A table leaves out its further rows, and the scores their further details.
const maxRows, maxDetails = 1000, 8

type matchPage struct {
	layout
	*Survey
	Game, Note, Started, Length, Settings string
	Players, TickRate, Stride, Shown      int

	Details []string
	Scores  []scoreRow
	// MoreScores and MoreDetails count the rows and the columns that are left out.
	MoreScores, MoreDetails int
	Charts                  []chart
	Costs                   []cost
	// MissingLevels is the kinds whose levels are not drawn.
	MissingLevels []manifest.Kind
	// Playback is gzipped JSON in base64, which no text of a player's can break out of.
	Playback string
}

type scoreRow struct {
	Rank        int
	Peer        components.PeerID
	Name, Score string
	Details     []string
}

// Page returns the match's report, with those of its levels that are among the given ones. It goes through the recording again.
func (s *Survey) Page(levels floorplan.Levels) ([]byte, error) {
	f, err := s.samplePlayback()
	if err != nil {
		return nil, err
	}
	h := s.reader.Header
	p := matchPage{
		layout: newLayout(clip(h.Game)+": match report", topdown.PlanScript, topdown.CutawayScript, topdown.Script, unpack, player), Survey: s,
		Game: clip(h.Game + " " + h.Version), Note: clip(h.Note), Started: h.Started.Format("2006-01-02 15:04 MST"),
		Length: clock(s.Ticks, h.TickRate), Players: s.peakPlayers, TickRate: h.TickRate, Stride: f.stride,
		Charts: s.load.charts(h.TickRate), Costs: s.costs.rows(), MissingLevels: f.addPlans(levels),
	}
	if f.truncated {
		p.Shown = maxEntities
	}
	if settings, _ := (boundedValue{h.Settings}).MarshalJSON(); h.Settings.Size() > 0 {
		p.Settings = string(settings)
	}
	p.listScores()
	p.Playback, err = pack(f)
	if err != nil {
		return nil, err
	}
	return render("match.html", p)
}

func (p *matchPage) listScores() {
	standings, all := p.Standings[:min(len(p.Standings), maxRows)], map[string]float64{}
	for _, s := range standings {
		maps.Copy(all, s.Details)
	}
	p.Details = slices.Sorted(maps.Keys(all))[:min(len(all), maxDetails)]
	p.MoreScores, p.MoreDetails = len(p.Standings)-len(standings), len(all)-len(p.Details)
	for i, s := range standings {
		row := scoreRow{Rank: i + 1, Peer: s.Peer, Name: cmp.Or(s.Name, fmt.Sprint("peer ", uint64(s.Peer))), Score: rounded(s.Score, 2)}
		if i > 0 && s.Score == standings[i-1].Score {
			row.Rank = p.Scores[i-1].Rank
		}
		row.Details = make([]string, len(p.Details))
		for column, name := range p.Details {
			if value, has := s.Details[name]; has {
				row.Details[column] = rounded(value, 2)
			}
		}
		p.Scores = append(p.Scores, row)
	}
}

// pack returns gzipped JSON in base64, for unpack.js.
func pack[T any](value *T) (string, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zipper).Encode(value), zipper.Close())
	return base64.URLEncoding.EncodeToString(packed.Bytes()), err
}
