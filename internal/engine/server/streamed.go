package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// At revision 2 an entity's streamed components have records of their own, which go only in commits.
// Their baseline is the last commit that had them, and the entity's other records never wait for it.

// gatherStreamed finds the changes of an entity's streamed components that a peer lacks. It reports
// whether some may be left for a later tick, so that the entity must stay pending.
func (s *Server) gatherStreamed(p *peer, e *entity, track *view.Track) (waits bool) {
	base, needed := p.streamedAt[e.Slot], p.commitNeeds(e)
	if p.revision < 2 || e.Tick <= base {
		return false
	}
	// One record is on its way at a time, so that they cannot pile up on the stream.
	if !needed && p.session.Seen() < base {
		return true
	}
	r := record{Record: wire.Record{ID: e.ID, Body: s.delta(e, base, e.OwnedBy(p.id), streamed)}, entity: e, track: track}
	switch {
	case len(r.Body) == 0:
		return false
	case !needed:
		s.sender.large = append(s.sender.large, r)
		return true
	case len(r.Body) <= maxRecordBody:
		s.chargeCarried(e.Slot, len(r.Body))
	}
	s.commitRecord(p, r)
	return false
}

// sentStreamed notes that this tick's commit brings a peer up to date on an entity's streamed components.
func (p *peer) sentStreamed(e *entity, now components.Tick) {
	if e.streamed == nil {
		return
	}
	if p.streamedAt == nil {
		p.streamedAt = map[int]components.Tick{}
	}
	p.streamedAt[e.Slot] = now
}

// lastSent returns when a peer was last sent the components that a record is for.
func (p *peer) lastSent(r *record) components.Tick {
	if patch.IsStreamed(r.Body) {
		return p.streamedAt[r.entity.Slot]
	}
	return r.track.Sent
}
