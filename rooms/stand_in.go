package rooms

import (
	"encoding/json"
	"maps"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
)

// description is what a recording of a room's inputs keeps of the room itself.
type description struct {
	Info Info   `json:"info"`
	Code string `json:"code"`
}

func (r *Room) describe() []byte {
	text, _ := json.Marshal(description{r.Info(), r.code}) // its settings have been checked
	return text
}

// standIn returns a room for the game of a match that was recorded in one and is being resimulated,
// and otherwise nil. It has no host to speak of, since what the host did is among the inputs.
func standIn(w *ecs.World) *Room {
	s := engine.Peek(w).Server
	var d description
	if s == nil || s.Playback() == nil || json.Unmarshal(s.Playback().Host, &d) != nil {
		return nil
	}
	r := &Room{
		host: &Host{}, recorded: &d, engine: s, id: d.Info.ID, code: d.Code,
		seed: s.Config().Seed, settings: s.Config().SettingsJSON, moving: map[components.PeerID]bool{},
	}
	r.properties = map[string]string{}
	maps.Copy(r.properties, d.Info.Properties)
	return r
}

// standInInfo knows nothing of reservations.
func (r *Room) standInInfo() Info {
	info, now := r.recorded.Info, r.count()
	info.Players, info.State, info.Properties = now.seated, now.state, maps.Clone(r.properties)
	info.Open = info.Open && !r.closed
	return info
}
